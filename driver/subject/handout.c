/* adapter/settings.c turns each macro into a variable, whose bytes are read from the object file.
 */
#include "driver/subject/handout.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "adapter/settings.h"
#include "driver/base/home.h"
#include "driver/base/scratch.h"
#include "driver/subject/compiler_messages.h"
#include "driver/subject/elf_symbols.h"
#include "driver/subject/source_stage.h"

static const char *config_in(const char *folder, struct arena *arena)
{
    const char *path =
        strcmp(folder, ".") ? arena_format(arena, "%s/config.h", folder) : "config.h";
    return access(path, F_OK) == 0 ? path : NULL;
}

static bool compile_config(const char *path, const struct build_options *options,
                           struct arena *arena, struct elf_symbols *table, struct error *error)
{
    struct compilation compilation = {.arguments.arena = arena};
    struct words *arguments = &compilation.arguments;
    compilation.scratch = arena_adopt(arena, scratch_folder(error));
    if (!compilation.scratch ||
        !words_add_quoted(arguments, options->cflags, "the compiler flags", error))
        return false;
    const char *object = arena_format(arena, "%s/settings.o", compilation.scratch);
    words_add_each(arguments, "-DDRIVER -c -w -pipe -fno-lto -fno-sanitize=all -include stdint.h "
                              "-include stddef.h -include");
    words_add(arguments, "%s", path);
    words_add(arguments, "%s", (char *)arena_adopt(arena, home_path("adapter/settings.c")));
    words_add(arguments, "-o%s", object);
    if (!compiler_run(&compilation, error))
        return false;
    if (!compilation.succeeded)
        return fail(error, STATUS_BAD_INPUT, "cannot read the settings in %s:\n%s", path,
                    messages_errors(compilation.messages, path, arena));
    return elf_symbols_read(object, arena, table, error);
}

static double number(const struct elf_symbols *table, const char *name)
{
    const struct elf_symbol *symbol = elf_symbols_find(table, name);
    double value = NAN;
    if (symbol && symbol->value && symbol->size == sizeof value)
        memcpy(&value, symbol->value, sizeof value);
    return value;
}

static const char **texts(const struct elf_symbols *table, const char *name, struct arena *arena,
                          size_t *count)
{
    const struct elf_symbol *symbol = elf_symbols_find(table, name);
    struct words found = {.arena = arena};
    for (uint64_t at = 0; symbol && symbol->value && symbol->size - at >= SETTING_TEXT_BYTES;
         at += SETTING_TEXT_BYTES)
        words_add(&found, "%.*s", SETTING_TEXT_BYTES, (const char *)symbol->value + at);
    *count = found.count;
    return found.list;
}

static bool read_numbers(const struct elf_symbols *table, struct handout *handout,
                         struct error *error)
{
    double alignment = number(table, "setting_alignment");
    double heap_limit = number(table, "setting_heap_limit");
    handout->weight = number(table, "setting_weight");
    handout->full_ops_per_sec = number(table, "setting_full_ops_per_sec");
    handout->alignment = alignment >= 1 && alignment <= 4096 ? (size_t)alignment : 0;
    handout->heap_limit = heap_limit >= 1 && heap_limit < 0x1p63 ? (uint64_t)heap_limit : 0;

    const char *problem = NULL;
    if (!isnan(alignment) && __builtin_popcountl(handout->alignment) != 1)
        problem = "ALIGNMENT must be a power of two up to 4096";
    else if (!isnan(heap_limit) && !handout->heap_limit)
        problem = "the heap's size must be positive (does an int overflow?)";
    else if (handout->weight < 0 || handout->weight > 1)
        problem = "UTIL_WEIGHT must be from 0 to 1";
    else if (handout->full_ops_per_sec <= 0)
        problem = "AVG_LIBC_THRUPUT must be positive";
    return !problem || fail(error, STATUS_BAD_INPUT, "in %s, %s", handout->path, problem);
}

bool handout_read(const char *source, const struct build_options *options, struct arena *arena,
                  struct handout *handout, struct error *error)
{
    *handout = (struct handout){.weight = NAN, .full_ops_per_sec = NAN};
    handout->path = options->headers ? config_in(options->headers, arena) : NULL;
    if (!handout->path && !options->untrusted)
        handout->path = config_in(folder_of(source, arena), arena);
    if (!handout->path)
        return true;

    struct elf_symbols table = {0};
    if (!compile_config(handout->path, options, arena, &table, error))
        return false;
    size_t count;
    const char **folders = texts(&table, "setting_trace_folder", arena, &count);
    handout->trace_folder = count ? folders[0] : NULL;
    handout->traces = texts(&table, "setting_traces", arena, &handout->trace_count);
    return read_numbers(&table, handout, error);
}
