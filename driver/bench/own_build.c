#include "driver/bench/own_build.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/home.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/base/scratch.h"
#include "driver/base/text.h"

static void add_path(struct words *words, const char *prefix, const char *relative)
{
    words_add(words, "%s%s", prefix, (char *)arena_adopt(words->arena, home_path(relative)));
}

/* Adds the Makefile's flags, and runs. */
static const char *build(struct compilation *compilation, const char *name, struct error *error)
{
    struct words *arguments = &compilation->arguments;
    compilation->scratch = arena_adopt(arguments->arena, scratch_folder(error));
    if (!compilation->scratch)
        return NULL;
    words_add_each(arguments, "-std=c11 -D_GNU_SOURCE -g -pipe");
    add_path(arguments, "-I", ".");
    add_path(arguments, "-I", "memlib");
    add_path(arguments, "-I", "allocators");
    const char *product = arena_format(arguments->arena, "%s/%s", compilation->scratch, name);
    words_add(arguments, "-o%s", product);
    if (!compiler_run(compilation, error))
        return NULL;
    if (!compilation->succeeded)
        fail(error, STATUS_LACKING, "cannot build %s:\n%s", name, compilation->messages);
    return compilation->succeeded ? product : NULL;
}

const char *own_build_allocator(const char *name, const struct words *defines,
                                const struct build_options *options, struct error *error)
{
    struct arena *arena = defines->arena;
    struct compilation compilation = {.arguments.arena = arena};
    struct words *arguments = &compilation.arguments;
    words_add(arguments, options->for_debugger ? "-O0" : "-O2");
    if (options->m32)
        words_add(arguments, "-m32");
    compiler_add_library_flags(arguments, options->count_work);
    for (size_t i = 0; i < defines->count; i++)
        words_add(arguments, "%s", defines->list[i]);
    add_path(arguments, "", arena_format(arena, "allocators/%s.c", name));
    return build(&compilation, arena_format(arena, "%s.so", name), error);
}

static const char *compile_worker32(struct arena *arena, struct error *error)
{
    struct compilation compilation = {.arguments.arena = arena};
    struct words *arguments = &compilation.arguments;
    words_add_each(arguments, "-O2 -m32 -Wl,-z,now");
    add_path(arguments, "-Wl,--dynamic-list=", "driver/worker/exports.list");
    add_path(arguments, "", "memlib/memlib.c");
    glob_t sources;
    glob(arena_adopt(arena, home_path("driver/worker/*.c")), 0, NULL, &sources);
    for (size_t i = 0; i < sources.gl_pathc; i++)
        words_add(arguments, "%s", sources.gl_pathv[i]);
    globfree(&sources);

    const char *worker = build(&compilation, "worker32", error);
    if (!worker && compilation.messages)
        fail(error, STATUS_LACKING,
             "cannot build 32-bit code: it needs an x86 machine with the package gcc-multilib\n"
             "The compiler said: %.*s",
             (int)strcspn(compilation.messages, "\n"), compilation.messages);
    return worker;
}

/* A kept copy has the time of the worker that it matches. */
static const char *find_or_compile_worker32(struct arena *arena, struct error *error)
{
    const char *kept = arena_adopt(arena, built_path("worker32"));
    struct stat model = {0}, copy;
    stat(arena_adopt(arena, built_path("worker")), &model);
    if (stat(kept, &copy) == 0 && copy.st_mtim.tv_sec == model.st_mtim.tv_sec &&
        copy.st_mtim.tv_nsec == model.st_mtim.tv_nsec)
        return kept;

    const char *worker = compile_worker32(arena, error);
    size_t length;
    const char *bytes =
        worker ? arena_adopt(arena, input_read_file(worker, SIZE_MAX, &length)) : NULL;
    if (bytes && output_write_file(kept, bytes, length, &(struct error){0}) &&
        chmod(kept, model.st_mode & 0777) == 0)
        utimensat(AT_FDCWD, kept, (struct timespec[]){model.st_mtim, model.st_mtim}, 0);
    return worker;
}

const char *own_build_worker32(struct arena *arena, struct error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *path;
    static struct error failure;
    pthread_mutex_lock(&lock);
    if (!path && failure.status == STATUS_OK) {
        const char *worker = find_or_compile_worker32(arena, &failure);
        path = worker ? must(strdup(worker)) : NULL;
    }
    pthread_mutex_unlock(&lock);
    if (!path)
        *error = failure;
    return path;
}
