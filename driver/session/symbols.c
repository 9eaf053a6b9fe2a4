#include "driver/session/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/process.h"
#include "driver/subject/compiler_jail.h"
#include "driver/subject/elf_symbols.h"
#include "driver/worker/protocol.h"

enum { TOOL_SECONDS = 10, TOOL_OUTPUT = 1 << 20, LONGEST_NAME = 80 };

/* Empty if the tool is missing: a diagnosis then has no names, and stands without them. */
static char *output_of(const char *const *argv, const struct subject *subject, struct arena *arena)
{
    struct jail jail = {.compiler = argv[0], .scratch = "/dev/null"};
    struct command command = {.argv = argv};
    if (subject->untrusted) {
        if (!jail_plan(&jail, arena, &(struct error){0}))
            return arena_allocate(arena, 1, 1);
        words_add(&jail.readable, "%s", subject->library);
        command.prepare = jail_enter;
        command.context = &jail;
    }
    struct captured captured;
    if (!process_run(&command, TOOL_SECONDS, TOOL_OUTPUT, &captured))
        return arena_allocate(arena, 1, 1);
    free(captured.err);
    return arena_adopt(arena, captured.out);
}

/* Without the suffix that the compiler gives a clone or a local static. */
static const char *plain_name(char *name)
{
    size_t length = strcspn(name, ".");
    name[length < LONGEST_NAME ? length : LONGEST_NAME] = '\0';
    return name;
}

size_t symbols_positions(const struct subject *subject, const uint64_t *offsets, size_t count,
                         struct arena *arena, struct source_position *positions, size_t most)
{
    enum { FIXED_WORDS = 4 };
    const char *argv[FIXED_WORDS + MOST_FRAMES + 1] = {"addr2line", "-fis", "-e", subject->library};
    for (size_t i = 0; i < count && i < MOST_FRAMES; i++)
        argv[FIXED_WORDS + i] = arena_format(arena, "%" PRIx64, offsets[i]);

    size_t found = 0;
    char *rest = count ? output_of(argv, subject, arena) : NULL, *function, *place;
    while (found < most && (function = strsep(&rest, "\n")) && (place = strsep(&rest, "\n"))) {
        char *colon = strrchr(place, ':');
        if (!colon || *function == '?' || strncmp(function, "mdriver_", strlen("mdriver_")) == 0 ||
            strncmp(function, "__wrap_", strlen("__wrap_")) == 0)
            continue;
        unsigned long line = strtoul(colon + 1, NULL, 10);
        place[colon - place < LONGEST_NAME ? colon - place : LONGEST_NAME] = '\0';
        positions[found++] =
            (struct source_position){plain_name(function), line ? place : NULL, line};
    }
    return found;
}

/* The largest variable among those that lie partly in [from, to]. */
static struct variable largest_variable(const char *library, uint64_t from, uint64_t to,
                                        struct arena *arena)
{
    struct variable largest = {0};
    struct elf_symbols table = {0};
    elf_symbols_read(library, arena, &table, &(struct error){0});
    for (size_t i = 0; i < table.count; i++) {
        const struct elf_symbol *symbol = &table.symbols[i];
        if (symbol->is_variable && symbol->size > largest.size && symbol->address <= to &&
            from < symbol->address + symbol->size)
            largest = (struct variable){plain_name(arena_format(arena, "%s", symbol->name)),
                                        symbol->address, symbol->size};
    }
    return largest;
}

struct variable symbols_variable_at(const char *library, uint64_t offset, struct arena *arena)
{
    return largest_variable(library, offset, offset, arena);
}

struct variable symbols_largest_variable(const char *library, struct arena *arena)
{
    return largest_variable(library, 0, UINT64_MAX, arena);
}
