#include "driver/bench/subject.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/text.h"
#include "driver/bench/c_lexer.h"
#include "driver/bench/catalog.h"
#include "driver/bench/elf_symbols.h"
#include "driver/bench/own_build.h"
#include "driver/bench/source_build.h"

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

struct request {
    const char *target; /* the spec without its settings */
    struct setting *settings;
    size_t setting_count;
    const struct build_options *options;
    struct arena *arena;
    struct subject *subject;
    struct error *error;
};

/* A colon in a file's name is told from the one before the settings by what exists. */
static bool split_spec(const char *spec, struct request *request)
{
    char *target = arena_format(request->arena, "%s", spec);
    char *colon = strstr(target, ".c:") ? strstr(target, ".c:") + 2 : strrchr(target, ':');
    request->target = target;
    if (!colon || access(spec, F_OK) == 0 || text_ends_with(spec, ".c"))
        return true;
    *colon = '\0';
    request->settings = arena_allocate(request->arena, strlen(spec), sizeof *request->settings);
    for (char *rest = colon + 1, *value; (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        if (!*name || !value || !*value)
            return fail(request->error, STATUS_BAD_INPUT,
                        "in %s, write each setting as NAME=VALUE, with commas between them", spec);
        for (size_t i = 0; i < request->setting_count; i++)
            if (strcmp(request->settings[i].name, name) == 0)
                return fail(request->error, STATUS_BAD_INPUT, "%s sets %s twice", spec, name);
        request->settings[request->setting_count++] = (struct setting){name, value};
    }
    return true;
}

static bool refuse_settings(const struct request *request)
{
    return request->setting_count == 0 ||
           fail(request->error, STATUS_BAD_INPUT, "%s has no parameters", request->target);
}

static bool use_32_bits(const struct request *request)
{
    request->subject->m32 = true;
    request->subject->worker = own_build_worker32(request->arena, request->error);
    return request->subject->worker != NULL;
}

static bool prepare_builtin(const struct request *request, const struct builtin *builtin)
{
    const struct build_options *options = request->options;
    struct arena *arena = request->arena;
    struct words defines = {.arena = arena};
    for (size_t i = 0; i < request->setting_count; i++) {
        const struct setting *setting = &request->settings[i];
        const char *flag =
            builtin_define(builtin, setting->name, setting->value, arena, request->error);
        if (!flag)
            return false;
        words_add(&defines, "%s", flag);
    }
    if (defines.count || options->m32 || options->for_debugger || options->count_work)
        request->subject->library =
            own_build_allocator(builtin->name, &defines, options, request->error);
    else
        request->subject->library =
            arena_adopt(arena, built_path(arena_format(arena, "allocators/%s.so", builtin->name)));
    return request->subject->library != NULL;
}

static bool prepare_peer(const struct request *request, const struct peer *peer)
{
    struct subject *subject = request->subject;
    if (request->options->m32 && peer->library)
        return fail(request->error, STATUS_BAD_INPUT, "%s cannot run as 32-bit code", peer->name);
    subject->kind = peer->kind;
    subject->library = peer->kind == SUBJECT_BOEHM
                           ? arena_adopt(request->arena, built_path(peer->library))
                           : peer->library;
    if (peer->kind == SUBJECT_BOEHM && access(subject->library, R_OK) != 0)
        return fail(request->error, STATUS_LACKING,
                    "boehm was not built: install the package libgc-dev, and run make again");
    return refuse_settings(request);
}

static bool prepare_library(const struct request *request)
{
    struct subject *subject = request->subject;
    struct arena contents = {0};
    struct elf_symbols table = {0};
    bool read = elf_symbols_read(request->target, &contents, &table, request->error);
    const struct elf_symbol *init = elf_symbols_find(&table, "mm_init");
    subject->confined = init && init->is_exported;
    arena_release(&contents);
    if (!read)
        return false;
    if (!table.is_library)
        return fail(request->error, STATUS_BAD_INPUT,
                    "%s is not a shared library; link it with -shared", request->target);
    if (request->options->m32 && !table.is_32_bit)
        return fail(request->error, STATUS_BAD_INPUT, "%s is 64-bit code; leave out --m32",
                    request->target);
    subject->kind = subject->confined ? SUBJECT_MEMLIB : SUBJECT_MALLOC;
    subject->library = arena_adopt(request->arena, must(realpath(request->target, NULL)));
    return refuse_settings(request) && (!table.is_32_bit || use_32_bits(request));
}

static bool prepare_source(const struct request *request)
{
    const struct build_options *options = request->options;
    for (size_t i = 0; i < request->setting_count; i++)
        if (!c_is_identifier(request->settings[i].name))
            return fail(request->error, STATUS_BAD_INPUT, "%s cannot be the name of a macro",
                        request->settings[i].name);
    for (size_t i = 0; i <= options->extra_source_count && !options->untrusted; i++) {
        const char *path = i ? options->extra_sources[i - 1] : request->target;
        if (access(path, R_OK) != 0)
            return fail(request->error, STATUS_BAD_INPUT, "cannot read %s: %s", path,
                        strerror(errno));
    }
    request->subject->source = request->target;
    request->subject->confined = true;
    struct arena work = {0};
    struct stage stage = {.source = request->target,
                          .options = options,
                          .macros = request->settings,
                          .macro_count = request->setting_count,
                          .arena = &work};
    struct subject *subject = request->subject;
    bool done = source_build(&stage, subject, request->error);
    const char **kept[] = {&subject->library, &subject->build_error, &subject->build_warnings};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        *kept[i] = *kept[i] ? arena_format(request->arena, "%s", *kept[i]) : NULL;
    arena_release(&work);
    return done;
}

static bool refuse_name(const struct request *request)
{
    const char *names = "";
    for (const struct builtin *builtin = builtins; builtin->name; builtin++)
        names = arena_format(request->arena, "%s%s, ", names, builtin->name);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        names = arena_format(request->arena, "%s%s, ", names, peers[i].name);
    return fail(request->error, STATUS_BAD_INPUT,
                "there is no allocator '%s'\nChoose from %sor name a FILE.c or FILE.so.",
                request->target, names);
}

bool subject_prepare(const char *spec, const struct build_options *options, struct arena *arena,
                     struct subject *subject, struct error *error)
{
    spec = arena_format(arena, "%s", spec);
    *subject = (struct subject){.name = spec, .spec = spec, .kind = SUBJECT_MEMLIB};
    subject->worker = arena_adopt(arena, built_path("worker"));
    struct request request = {
        .options = options, .arena = arena, .subject = subject, .error = error};
    if (!split_spec(spec, &request) || (options->m32 && !use_32_bits(&request)))
        return false;

    const char *target = request.target;
    if (text_ends_with(target, ".c"))
        return prepare_source(&request);
    if (text_ends_with(target, ".so") || strstr(target, ".so."))
        return prepare_library(&request);
    for (const struct builtin *builtin = builtins; builtin->name; builtin++)
        if (strcasecmp(target, builtin->name) == 0)
            return prepare_builtin(&request, builtin);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        if (strcasecmp(target, peers[i].name) == 0)
            return prepare_peer(&request, &peers[i]);
    return refuse_name(&request);
}
