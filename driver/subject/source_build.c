/*
 * The compiler runs twice. The preprocessor's output shows which functions the source has; then the
 * source is compiled as one unit with the adapter, which so sees their types, static or not.
 */
#include "driver/subject/source_build.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/input.h"
#include "driver/subject/c_lexer.h"
#include "driver/subject/compiler_messages.h"
#include "driver/subject/source_binding.h"

#define LARGEST_EXPANSION ((size_t)16 << 20)
/* A block's layout may count on this much, even if less is checked. */
#define LEAST_SET_ALIGNMENT 8

/* Course code was written for older compilers, whose warnings newer ones have made errors. */
static const char dialect[] =
    "-std=gnu17 -fgnu89-inline -fcommon -fsigned-char -DDRIVER -DSHUSH -g -pipe "
    "-fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free -Wreturn-type "
    "-Wparentheses -Wuninitialized -Wno-error=implicit-function-declaration "
    "-Wno-error=implicit-int -Wno-error=int-conversion -Wno-error=incompatible-pointer-types "
    "-Wno-error=return-type";

/*
 * Some count on globals lying in the order written; unused ones still go, and so are not heap.
 * Diagnoses need lines but not variables, which are slow to track.
 */
static const char gcc_only[] = "-fno-toplevel-reorder -fdata-sections -Wl,--gc-sections "
                               "-fno-var-tracking -fno-var-tracking-assignments";

struct build {
    struct stage *stage;
    struct subject *subject;
    struct error *error;
    const char *compiler; /* NULL: the usual one */
    const char *shown;    /* the source's name in messages */
    struct c_outline outline;
    bool is_clang, without_assertions, rejected_by_compiler;
};

static const char *ours(const struct build *build, const char *relative)
{
    return arena_adopt(build->stage->arena, home_path(relative));
}

static bool begin(const struct build *build, struct compilation *compilation)
{
    const struct stage *stage = build->stage;
    const struct build_options *options = stage->options;
    *compilation = (struct compilation){.arguments.arena = stage->arena,
                                        .compiler = build->compiler,
                                        .scratch = stage->scratch,
                                        .jail = stage->jail};
    struct words *arguments = &compilation->arguments;
    words_add_each(arguments, dialect);
    words_add_each(arguments, options->m32 ? "-O2 -m32" : "-O2");
    if (build->without_assertions)
        words_add(arguments, "-DNDEBUG");
    if (options->count_work)
        words_add(arguments, "-DMDRIVER_COUNTS_WORK");
    if (options->alignment > LEAST_SET_ALIGNMENT)
        words_add(arguments, "-DMDRIVER_SET_ALIGNMENT=%" PRIu64, options->alignment);
    if (options->heap_limit)
        words_add(arguments, "-DMDRIVER_SET_HEAP_LIMIT=%" PRIu64, options->heap_limit);
    for (size_t i = 0; i < stage->macro_count; i++)
        words_add(arguments, "-D%s=%s", stage->macros[i].name, stage->macros[i].value);
    if (!words_add_quoted(arguments, options->cflags, "the compiler flags", build->error))
        return false;
    if (options->for_debugger)
        words_add(arguments, "-O0");
    for (size_t i = 0; i < stage->search.count; i++)
        words_add(arguments, "%s", stage->search.list[i]);
    return true;
}

/* Sets the build error if the compiler refuses. */
static bool run(struct build *build, struct compilation *compilation)
{
    struct arena *arena = build->stage->arena;
    if (!compiler_run(compilation, build->error))
        return false;
    compilation->messages = stage_without_paths(build->stage, compilation->messages);
    build->subject->build_warnings = messages_warnings(compilation->messages, arena);
    if (!compilation->succeeded) {
        build->subject->build_error = messages_errors(compilation->messages, build->shown, arena);
        build->rejected_by_compiler = !strstr(compilation->messages, "undefined reference");
    }
    return true;
}

static bool write_generated(const struct build *build, const struct binding *binding, bool adapter)
{
    return stage_write(build->stage, "mdriver_binding.h", binding->macros, build->error) &&
           stage_write(build->stage, "mdriver_prototypes.h", binding->prototypes, build->error) &&
           stage_write(build->stage, "mdriver_ending.h", adapter ? "#include <../adapter.h>\n" : "",
                       build->error);
}

static bool read_outline(struct build *build)
{
    const struct stage *stage = build->stage;
    const char *expanded = arena_format(stage->arena, "%s/expanded.i", stage->scratch);
    if (!write_generated(build, &(struct binding){.macros = "", .prototypes = ""}, false))
        return false;
    for (size_t i = 0; i < stage->units.count && !build->subject->build_error; i++) {
        struct compilation compilation;
        if (!begin(build, &compilation))
            return false;
        words_add_each(&compilation.arguments, "-E -dD -w -o");
        words_add(&compilation.arguments, "%s", expanded);
        words_add(&compilation.arguments, "%s", stage->units.list[i]);
        if (!run(build, &compilation))
            return false;
        size_t length;
        char *text = input_read_file(expanded, LARGEST_EXPANSION, &length);
        build->is_clang = text && strstr(text, "\n#define __clang__ ");
        if (text && compilation.succeeded)
            c_outline_add(&build->outline, text, stage->arena);
        else if (compilation.succeeded)
            build->subject->build_error = "with its macros expanded, the source is over 16 MiB";
        free(text);
        unlink(expanded);
    }
    return true;
}

/* `macro` may be any token. */
static bool file_uses(const char *path, const char *macro)
{
    size_t length;
    char *text = input_read_file(path, LARGEST_SOURCE, &length);
    struct c_token token = c_first_token(text ? text : ""), before = token;
    while (token.kind != C_END && (!c_token_is(token, macro) || c_token_is(before, "define"))) {
        before = token;
        token = c_next_token(token);
    }
    free(text);
    return token.kind != C_END;
}

/*
 * One course's contracts.h is on unless NDEBUG is set, and that course scores with it set. Its
 * students leave whole-heap checks and dumps behind #ifndef NDEBUG.
 */
static bool expects_ndebug(const struct stage *stage)
{
    const char *headers = stage->options->headers;
    const char *folder = stage->jail ? stage->jail
                         : headers   ? headers
                                     : folder_of(stage->source, stage->arena);
    for (size_t i = 0; i < stage->macro_count; i++)
        if (strcmp(stage->macros[i].name, "NDEBUG") == 0)
            return false;
    return file_uses(stage->units.list[0], "\"contracts.h\"") &&
           (file_uses(stage->units.list[0], "NDEBUG") ||
            file_uses(arena_format(stage->arena, "%s/contracts.h", folder), "NDEBUG"));
}

/* An override that changes nothing would pass for an experiment that showed no difference. */
static bool check_overrides(const struct build *build)
{
    const struct stage *stage = build->stage;
    for (size_t i = 0; i < stage->macro_count; i++) {
        const char *macro = stage->macros[i].name;
        bool used = strcmp(macro, "NDEBUG") == 0;
        for (size_t file = 0; file < build->outline.file_count && !used; file++)
            used = file_uses(build->outline.files[file], macro);
        if (!used)
            return fail(build->error, STATUS_BAD_INPUT, "%s never uses a macro %s", stage->source,
                        macro);
        if (c_outline_find(&build->outline, macro)->macro_definitions > 1)
            return fail(build->error, STATUS_BAD_INPUT,
                        "cannot set %s: it takes parameters, is set twice, or is defined outside "
                        "%s and the headers beside it",
                        macro, stage->source);
    }
    return true;
}

/* A source with no interface is still compiled: a syntax error may be what hides it. */
static bool compile(struct build *build)
{
    const struct stage *stage = build->stage;
    struct binding binding = binding_choose(&build->outline, build->shown, stage->arena);
    bool adapted = !binding.problem && build->outline.is_balanced;
    const char *library = arena_format(stage->arena, "%s/allocator.so", stage->scratch);
    struct compilation compilation;
    if (!write_generated(build, &binding, adapted) || !begin(build, &compilation))
        return false;
    struct words *arguments = &compilation.arguments;
    words_add(arguments, "-include");
    words_add(arguments, "%s", ours(build, "adapter/prelude.h"));
    for (size_t i = 0; i < stage->units.count; i++)
        words_add(arguments, "%s", stage->units.list[i]);
    if (adapted) {
        words_add_each(arguments, build->is_clang ? "" : gcc_only);
        compiler_add_library_flags(arguments, stage->options->count_work);
        for (size_t i = 0; i < binding.flags.count; i++)
            words_add(arguments, "%s", binding.flags.list[i]);
        words_add_each(arguments, "-Wl,-z,defs,--as-needed -lm -o");
        words_add(arguments, "%s", library);
    } else {
        words_add(arguments, "-fsyntax-only");
    }
    if (stage->jail)
        words_add(arguments, "-fdebug-prefix-map=%s=.", stage->jail);
    if (!run(build, &compilation))
        return false;
    build->subject->functions = binding.functions;
    if (compilation.succeeded && adapted)
        build->subject->library = library;
    else if (compilation.succeeded)
        build->subject->build_error =
            binding.problem ? binding.problem : "its brackets do not match";
    return true;
}

static bool attempt(struct build *build)
{
    const struct subject *subject = build->subject;
    bool done =
        read_outline(build) && (subject->build_error ||
                                ((build->stage->jail || check_overrides(build)) && compile(build)));
    c_outline_release(&build->outline);
    return done;
}

/* Some courses build with clang, which accepts a little more. A grade never depends on this. */
static void try_clang(const struct build *failed)
{
    struct subject second = *failed->subject;
    struct build build = *failed;
    second.build_error = NULL;
    build.subject = &second;
    build.error = &(struct error){0};
    build.compiler = "clang";
    if (!attempt(&build) || second.build_error)
        return;
    const char *refusal = failed->subject->build_error;
    second.build_warnings =
        arena_format(build.stage->arena, "%s was built with clang, because cc said: %.*s",
                     build.shown, (int)strcspn(refusal, "\n"), refusal);
    *failed->subject = second;
}

bool source_build(struct stage *stage, struct subject *subject, struct error *error)
{
    if (!stage_fill(stage, error))
        return false;
    subject->build_error = stage->rejected;
    if (stage->rejected)
        return true;
    struct build build = {.stage = stage, .subject = subject, .error = error};
    build.shown = stage->jail ? strrchr(stage->units.list[0], '/') + 1 : stage->source;
    build.without_assertions = expects_ndebug(stage);
    if (!attempt(&build))
        return false;
    if (build.rejected_by_compiler && !stage->jail && !getenv("CC"))
        try_clang(&build);
    return true;
}
