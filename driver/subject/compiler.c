#include "driver/subject/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#include "driver/base/process.h"
#include "driver/base/text.h"
#include "driver/subject/compiler_jail.h"
#include "driver/subject/compiler_shortage.h"

enum { OPEN_SECONDS = 300, JAILED_SECONDS = 30, KEPT_BYTES = 1 << 20 };

void words_add(struct words *words, const char *format, ...)
{
    if ((words->count & (words->count + 1)) == 0) {
        const char **longer = arena_allocate(words->arena, 2 * words->count + 2, sizeof *longer);
        for (size_t i = 0; i < words->count; i++)
            longer[i] = words->list[i];
        words->list = longer;
    }
    va_list arguments;
    va_start(arguments, format);
    words->list[words->count++] = arena_adopt(words->arena, text_vformat(format, arguments));
    va_end(arguments);
}

void words_add_each(struct words *words, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " ");
        words_add(words, "%.*s", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

bool words_add_quoted(struct words *words, const char *text, const char *origin,
                      struct error *error)
{
    static pthread_mutex_t wordexp_lock = PTHREAD_MUTEX_INITIALIZER;
    wordexp_t split;
    pthread_mutex_lock(&wordexp_lock);
    int problem = wordexp(text ? text : "", &split, WRDE_NOCMD);
    pthread_mutex_unlock(&wordexp_lock);
    if (problem)
        return fail(
            error, STATUS_BAD_INPUT,
            "cannot split %s into words: %s\nClose every quote, and quote any of ()<>{}|&;`",
            origin, text);
    for (size_t i = 0; i < split.we_wordc; i++)
        words_add(words, "%s", split.we_wordv[i]);
    wordfree(&split);
    return true;
}

void compiler_add_library_flags(struct words *words, bool count_work)
{
    words_add_each(words, "-fPIC -fno-semantic-interposition -fno-strict-aliasing -shared "
                          "-Wl,-Bsymbolic,-z,now");
    if (count_work)
        words_add_each(words, "-fsanitize-coverage=trace-pc -U_FORTIFY_SOURCE "
                              "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset "
                              "-Wl,--wrap=mem_memcpy,--wrap=mem_memset");
}

/* Messages are in English, and temporary files go away with the scratch folder. */
static const char *const *make_environment(const struct compilation *compilation)
{
    struct words variables = {.arena = compilation->arguments.arena};
    words_add(&variables, "LC_ALL=C");
    words_add(&variables, "TMPDIR=%s", compilation->scratch);
    for (char **variable = environ; *variable; variable++) {
        bool replaced = !strncmp(*variable, "LC_ALL=", 7) || !strncmp(*variable, "TMPDIR=", 7);
        if (compilation->jail ? strncmp(*variable, "PATH=", 5) == 0 : !replaced)
            words_add(&variables, "%s", *variable);
    }
    return variables.list;
}

bool compiler_run(struct compilation *compilation, struct error *error)
{
    struct words argv = {.arena = compilation->arguments.arena};
    const char *compiler = compilation->compiler ? compilation->compiler : getenv("CC");
    if (!words_add_quoted(&argv, compiler, "CC", error))
        return false;
    if (argv.count == 0)
        words_add(&argv, "cc");
    for (size_t i = 0; i < compilation->arguments.count; i++)
        words_add(&argv, "%s", compilation->arguments.list[i]);

    struct command command = {.argv = argv.list, .environment = make_environment(compilation)};
    struct jail jail = {.compiler = argv.list[0], .scratch = compilation->scratch};
    if (compilation->jail) {
        if (!jail_plan(&jail, argv.arena, error))
            return false;
        command.folder = compilation->jail;
        command.prepare = jail_enter;
        command.context = &jail;
    }
    struct captured captured;
    if (!process_run(&command, compilation->jail ? JAILED_SECONDS : OPEN_SECONDS, KEPT_BYTES,
                     &captured))
        return fail(error, STATUS_LACKING,
                    "cannot run the C compiler, %s: %s\nInstall the package gcc, or name a "
                    "compiler in CC.",
                    argv.list[0], strerror(errno));
    compilation->succeeded = captured.status == 0 && !captured.timed_out;
    compilation->messages = arena_format(
        argv.arena, "%s%s",
        captured.timed_out ? "error: the compiler took too long, and was stopped\n" : "",
        captured.err);
    captured_release(&captured);
    return compilation->succeeded ||
           compiler_had_enough(compilation->messages, compilation->scratch, error);
}
