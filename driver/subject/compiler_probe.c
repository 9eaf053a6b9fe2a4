#include "driver/subject/compiler_probe.h"

#include <string.h>

#include "driver/base/hash.h"
#include "driver/base/input.h"
#include "driver/base/scratch.h"
#include "driver/subject/compiler.h"

enum { MOST_BYTES = 1 << 20 };

/* Gives the macros that the compiler defines by itself, or "". */
static bool probe(struct compilation *run, const char **macros, struct error *error)
{
    struct arena *arena = run->arguments.arena;
    run->scratch = arena_adopt(arena, scratch_folder(error));
    if (!run->scratch)
        return false;
    const char *path = arena_format(arena, "%s/macros", run->scratch);
    words_add_each(&run->arguments, "-w -E -dM -x c /dev/null");
    words_add(&run->arguments, "-o%s", path);
    if (!compiler_run(run, error))
        return false;
    size_t length;
    char *text = input_read_file(path, MOST_BYTES, &length);
    *macros = text ? arena_adopt(arena, text) : "";
    return true;
}

bool compiler_identify(uint64_t *identity, struct error *error)
{
    struct arena arena = {0};
    const char *macros = "";
    bool ran = probe(&(struct compilation){.arguments.arena = &arena}, &macros, error);
    *identity = HASH_START;
    /* The other macros change with a distribution's settings, and with its libc. */
    static const char *const names[] = {"#define __VERSION__ ", "#define __x86_64__ ",
                                        "#define __aarch64__ "};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *line = strstr(macros, names[i]);
        *identity = hash_bytes(*identity, line, line ? strcspn(line, "\n") : 0);
    }
    arena_release(&arena);
    return ran;
}

bool compiler_takes_flags(const char *cflags, bool m32, struct error *error)
{
    if (!cflags)
        return true;
    struct arena arena = {0};
    struct compilation run = {.arguments.arena = &arena};
    const char *macros;
    words_add_each(&run.arguments, m32 ? "-m32" : "");
    bool taken = words_add_quoted(&run.arguments, cflags, "the compiler flags", error) &&
                 probe(&run, &macros, error);
    /* A flag such as -include may name a file that each submission brings. */
    if (taken && !run.succeeded && !strcasestr(run.messages, "no such file") &&
        !strstr(run.messages, "file not found"))
        taken = fail(error, STATUS_BAD_INPUT, "the compiler refuses the flags %s\n%.*s", cflags,
                     (int)strcspn(run.messages, "\n"), run.messages);
    arena_release(&arena);
    return taken;
}
