#include "driver/subject/subject.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/scratch.h"
#include "driver/base/text.h"
#include "driver/subject/c_lexer.h"
#include "driver/subject/catalog.h"
#include "driver/subject/elf_symbols.h"
#include "driver/subject/source_build.h"

static const struct peer {
    const char *name;
    enum subject_kind kind;
    const char *library;
} peers[] = {
    {"libc", SUBJECT_MALLOC, NULL},
    {"mimalloc", SUBJECT_MALLOC, "libmimalloc.so.2"},
    {"jemalloc", SUBJECT_MALLOC, "libjemalloc.so.2"},
    {"tcmalloc", SUBJECT_MALLOC, "libtcmalloc_minimal.so.4"},
    {"boehm", SUBJECT_BOEHM, "peers/boehm.so"},
};

struct preparation {
    const char *target; /* the spec without its settings */
    struct setting *settings;
    size_t setting_count;
    const struct build_options *options;
    struct arena *arena;
    struct subject *subject;
    struct error *error;
};

/* A colon in a file's name is told from the one before the settings by what exists. */
static bool split_spec(const char *spec, struct preparation *job)
{
    char *target = arena_format(job->arena, "%s", spec);
    char *colon = strstr(target, ".c:") ? strstr(target, ".c:") + 2 : strrchr(target, ':');
    job->target = target;
    if (!colon || access(spec, F_OK) == 0 || text_ends_with(spec, ".c"))
        return true;
    *colon = '\0';
    job->settings = arena_allocate(job->arena, strlen(spec), sizeof *job->settings);
    for (char *rest = colon + 1, *value; (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        if (!*name || !value || !*value)
            return fail(job->error, STATUS_BAD_INPUT,
                        "in %s, write each setting as NAME=VALUE, with commas between them", spec);
        for (size_t i = 0; i < job->setting_count; i++)
            if (strcmp(job->settings[i].name, name) == 0)
                return fail(job->error, STATUS_BAD_INPUT, "%s sets %s twice", spec, name);
        job->settings[job->setting_count++] = (struct setting){name, value};
    }
    return true;
}

static bool refuse_settings(const struct preparation *job)
{
    return job->setting_count == 0 ||
           fail(job->error, STATUS_BAD_INPUT, "%s has no parameters", job->target);
}

static bool lack_32_bits(const struct preparation *job)
{
    return fail(job->error, STATUS_LACKING,
                "cannot build 32-bit code: on an x86 machine, install the package gcc-multilib and "
                "run make again");
}

static bool use_32_bits(const struct preparation *job)
{
    job->subject->m32 = true;
    job->subject->worker = arena_adopt(job->arena, built_path("worker32"));
    return access(job->subject->worker, X_OK) == 0 || lack_32_bits(job);
}

/* After a build has failed: a compiler that fails on an empty file is to blame, not the source. */
static bool check_compiler(const struct preparation *job, bool jailed)
{
    struct compilation probe = {.arguments.arena = job->arena};
    if (!job->options->m32 && !jailed)
        return true;
    probe.scratch = arena_adopt(job->arena, scratch_folder(job->error));
    if (!probe.scratch)
        return false;
    probe.jail = jailed ? probe.scratch : NULL;
    words_add_each(&probe.arguments, "-shared -include errno.h -x c /dev/null");
    words_add_each(&probe.arguments, job->options->m32 ? "-m32" : "");
    words_add(&probe.arguments, "-o%s/probe", probe.scratch);
    if (!compiler_run(&probe, job->error))
        return false;
    if (!probe.succeeded && job->options->m32)
        return lack_32_bits(job);
    return probe.succeeded ||
           fail(
               job->error, STATUS_LACKING,
               "the compiler does not work when it is confined; set CC to a plain gcc or clang\n%s",
               probe.messages);
}

/* With the Makefile's flags, not the user's. */
static bool compile_builtin(const struct preparation *job, const char *name, struct words defines)
{
    const struct build_options *options = job->options;
    struct arena *arena = job->arena;
    struct compilation compilation = {.arguments = defines};
    struct words *arguments = &compilation.arguments;
    compilation.scratch = arena_adopt(arena, scratch_folder(job->error));
    if (!compilation.scratch)
        return false;
    const char *home = arena_adopt(arena, home_path(""));
    job->subject->library = arena_format(arena, "%s/%s.so", compilation.scratch, name);
    words_add_each(arguments, "-std=c11 -D_GNU_SOURCE -g -pipe");
    words_add(arguments, options->for_debugger ? "-O0" : "-O2");
    if (options->m32)
        words_add(arguments, "-m32");
    compiler_add_library_flags(arguments, options->count_work);
    words_add(arguments, "-I%smemlib", home);
    words_add(arguments, "-I%sallocators", home);
    words_add(arguments, "%sallocators/%s.c", home, name);
    words_add(arguments, "-o%s", job->subject->library);
    if (!compiler_run(&compilation, job->error))
        return false;
    return compilation.succeeded ||
           (check_compiler(job, false) &&
            fail(job->error, STATUS_LACKING, "cannot build %s:\n%s", name, compilation.messages));
}

static bool prepare_builtin(const struct preparation *job, const struct builtin *builtin)
{
    const struct build_options *options = job->options;
    struct arena *arena = job->arena;
    struct words defines = {.arena = arena};
    job->subject->largest_heap = builtin->largest_heap;
    for (size_t i = 0; i < job->setting_count; i++) {
        const struct setting *setting = &job->settings[i];
        const char *flag =
            builtin_define(builtin, setting->name, setting->value, arena, job->error);
        if (!flag)
            return false;
        words_add(&defines, "%s", flag);
    }
    if (defines.count || options->m32 || options->for_debugger || options->count_work)
        return compile_builtin(job, builtin->name, defines);
    job->subject->library =
        arena_adopt(arena, built_path(arena_format(arena, "allocators/%s.so", builtin->name)));
    return true;
}

static bool prepare_peer(const struct preparation *job, const struct peer *peer)
{
    struct subject *subject = job->subject;
    if (job->options->m32 && peer->library)
        return fail(job->error, STATUS_BAD_INPUT, "%s cannot run as 32-bit code", peer->name);
    subject->kind = peer->kind;
    subject->library = peer->kind == SUBJECT_BOEHM
                           ? arena_adopt(job->arena, built_path(peer->library))
                           : peer->library;
    return refuse_settings(job);
}

static bool prepare_library(const struct preparation *job)
{
    struct subject *subject = job->subject;
    struct arena contents = {0};
    struct elf_symbols table = {0};
    bool read = elf_symbols_read(job->target, &contents, &table, job->error);
    const struct elf_symbol *init = elf_symbols_find(&table, "mm_init");
    subject->confined = init && init->is_exported;
    arena_release(&contents);
    if (!read)
        return false;
    if (!table.is_library)
        return fail(job->error, STATUS_BAD_INPUT,
                    "%s is not a shared library; link it with -shared", job->target);
    /* The loader would say that there is no such file. */
    if (table.is_foreign)
        return fail(job->error, STATUS_BAD_INPUT,
                    "%s was compiled for another kind of processor; build it on this machine",
                    job->target);
    if (job->options->m32 && !table.is_32_bit)
        return fail(job->error, STATUS_BAD_INPUT, "%s is 64-bit code; leave out --m32",
                    job->target);
    if (job->options->count_work)
        return fail(job->error, STATUS_BAD_INPUT,
                    "work cannot be counted in %s, which is compiled already; name its source",
                    job->target);
    subject->kind = subject->confined ? SUBJECT_MEMLIB : SUBJECT_MALLOC;
    subject->library = arena_adopt(job->arena, must(realpath(job->target, NULL)));
    return refuse_settings(job) && (!table.is_32_bit || use_32_bits(job));
}

static bool compile_source(const struct preparation *job)
{
    struct arena work = {0};
    struct stage stage = {.source = job->target,
                          .options = job->options,
                          .macros = job->settings,
                          .macro_count = job->setting_count,
                          .arena = &work};
    struct subject *subject = job->subject;
    bool done = source_build(&stage, subject, job->error);
    const char **kept[] = {&subject->library, &subject->build_error, &subject->build_warnings};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        *kept[i] = *kept[i] ? arena_format(job->arena, "%s", *kept[i]) : NULL;
    arena_release(&work);
    return done;
}

static bool prepare_source(const struct preparation *job)
{
    const struct build_options *options = job->options;
    for (size_t i = 0; i < job->setting_count; i++)
        if (!c_is_identifier(job->settings[i].name))
            return fail(job->error, STATUS_BAD_INPUT, "%s cannot be the name of a macro",
                        job->settings[i].name);
    for (size_t i = 0; i <= options->extra_source_count && !options->untrusted; i++) {
        const char *path = i ? options->extra_sources[i - 1] : job->target;
        if (access(path, R_OK) != 0)
            return fail(job->error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    job->subject->source = job->target;
    job->subject->confined = true;
    job->subject->untrusted = job->options->untrusted;
    return compile_source(job) &&
           (!job->subject->build_error || check_compiler(job, options->untrusted));
}

static bool refuse_name(const struct preparation *job)
{
    const char *names = "";
    for (const struct builtin *builtin = builtins; builtin->name; builtin++)
        names = arena_format(job->arena, "%s%s, ", names, builtin->name);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        names = arena_format(job->arena, "%s%s, ", names, peers[i].name);
    return fail(job->error, STATUS_BAD_INPUT,
                "there is no allocator '%s'\nChoose from %sor name a FILE.c or FILE.so.",
                job->target, names);
}

bool subject_prepare(const char *spec, const struct build_options *options, struct arena *arena,
                     struct subject *subject, struct error *error)
{
    spec = arena_format(arena, "%s", spec);
    *subject = (struct subject){
        .name = spec, .spec = spec, .kind = SUBJECT_MEMLIB, .functions = {{MM_NAMES}}};
    subject->worker = arena_adopt(arena, built_path("worker"));
    struct preparation job = {
        .options = options, .arena = arena, .subject = subject, .error = error};
    if (!split_spec(spec, &job) || (options->m32 && !use_32_bits(&job)))
        return false;

    const char *target = job.target;
    if (text_ends_with(target, ".c"))
        return prepare_source(&job);
    if (text_ends_with(target, ".so") || strstr(target, ".so."))
        return prepare_library(&job);
    const struct builtin *builtin = builtin_find(target);
    if (builtin)
        return prepare_builtin(&job, builtin);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        if (strcasecmp(target, peers[i].name) == 0)
            return prepare_peer(&job, &peers[i]);
    return refuse_name(&job);
}
