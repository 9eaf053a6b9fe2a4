#include "driver/subject/compiler_probe.h"

#include <string.h>

#include "driver/base/hash.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/base/scratch.h"
#include "driver/subject/compiler.h"

enum { MOST_BYTES = 1 << 20 };

/* Gives what the preprocessor makes of the macros that name the compiler, or "". */
static bool probe(struct compilation *run, const char **answer, struct error *error)
{
    static const char question[] = "__VERSION__ __x86_64__ __aarch64__\n";
    struct arena *arena = run->arguments.arena;
    run->scratch = arena_adopt(arena, scratch_folder(error));
    if (!run->scratch)
        return false;
    const char *in = arena_format(arena, "%s/question.c", run->scratch);
    const char *out = arena_format(arena, "%s/answer", run->scratch);
    words_add_each(&run->arguments, "-w -E -P");
    words_add(&run->arguments, "%s", in);
    words_add(&run->arguments, "-o%s", out);
    if (!output_write_file(in, question, strlen(question), error) || !compiler_run(run, error))
        return false;
    size_t length;
    char *text = input_read_file(out, MOST_BYTES, &length);
    *answer = text ? arena_adopt(arena, text) : "";
    return true;
}

bool compiler_identify(uint64_t *identity, struct error *error)
{
    struct arena arena = {0};
    const char *answer = "";
    bool ran = probe(&(struct compilation){.arguments.arena = &arena}, &answer, error);
    *identity = hash_bytes(HASH_START, answer, strlen(answer));
    arena_release(&arena);
    return ran;
}

bool compiler_takes_flags(const char *cflags, bool m32, struct error *error)
{
    if (!cflags)
        return true;
    struct arena arena = {0};
    struct compilation run = {.arguments.arena = &arena};
    const char *answer;
    words_add_each(&run.arguments, m32 ? "-m32" : "");
    bool taken = words_add_quoted(&run.arguments, cflags, "the compiler flags", error) &&
                 probe(&run, &answer, error);
    /* A flag such as -include may name a file that each submission brings. */
    if (taken && !run.succeeded && !strcasestr(run.messages, "no such file") &&
        !strstr(run.messages, "file not found"))
        taken = fail(error, STATUS_BAD_INPUT, "the compiler refuses the flags %s\n%.*s", cflags,
                     (int)strcspn(run.messages, "\n"), run.messages);
    arena_release(&arena);
    return taken;
}
