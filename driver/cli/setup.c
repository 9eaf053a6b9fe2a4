#include "driver/cli/setup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/parallel.h"
#include "driver/base/text.h"
#include "driver/bench/run.h"
#include "driver/cli/outputs.h"
#include "driver/cli/progress.h"
#include "memlib_control.h"

enum { USUAL_TIMEOUT = 60, MOST_TIMEOUT = 1000000 };

const struct flag_group allocator_flags = {
    "Allocators (`mdriver list` shows them)",
    (const struct flag[]){
        {'m', "allocator", "A", "NAME[:PARAM=VALUE,...], FILE.c[:MACRO=VALUE,...], FILE.so",
         FLAG_REPEATED, "allocators"},
        {0},
    },
};

const struct flag_group setting_flags = {
    "Traces and settings",
    (const struct flag[]){
        {'f', "trace", "FILE", "a trace to run; may be repeated", FLAG_REPEATED, "traces"},
        {'t', "trace-folder", "DIR", .help = "the listed traces are here; with no list, run all"},
        {0, "config", "FILE", .help = "read settings from a YAML file"},
        {0, "profile", "NAME", .help = "a course's limits and scoring, by name or path"},
        {0, "alignment", "N", .help = "bytes (default: what the allocator declares, or 8)"},
        {0, "heap-limit", "SIZE", .help = "such as 20M (default 4GiB)"},
        {'s', "timeout", "SECONDS", .help = "for one replay (default 60; 0 for none)"},
        {'d', "check-level", "N", .help = "0: placement; 1: and payloads (default); 2: as -D"},
        {'D', "check-every-op", .help = "check all payloads and call the heap checker each op"},
        {0},
    },
};

const struct flag_group build_flags = {
    "Compiling (with $CC)",
    (const struct flag[]){
        {0, "cflags", "FLAGS", .help = "more flags for the compiler"},
        {0, "source", "FILE", "another file to compile; may be repeated", FLAG_REPEATED, "sources"},
        {0, "headers", "DIR", .help = "use the headers here in place of the source's own"},
        {0, "m32", .help = "build and run 32-bit code"},
        {0},
    },
};

/* Notes a setting, and has `mdriver debug` get it too if it is not the default. */
static void note(struct setup *setup, const char *key, const char *shown, const char *flag,
                 const char *value)
{
    struct arena *arena = &setup->arena;
    if (shown)
        settings_note(&setup->settings, key, shown);
    if (!settings_get(&setup->settings, key))
        return;
    const char *so_far = setup->plan.debug_flags;
    setup->plan.debug_flags =
        arena_format(arena, "%s%s%s%s%s", so_far, *so_far ? " " : "", flag, value ? " " : "",
                     value ? (char *)arena_adopt(arena, text_shell_word(value)) : "");
}

static bool read_build(struct setup *setup, struct error *error)
{
    struct settings *settings = &setup->settings;
    struct build_options *build = &setup->plan.build;
    const struct node *cflags = settings_get(settings, "cflags");
    const struct node *headers = settings_get(settings, "headers");
    bool no_cflags = cflags && cflags->text && !*cflags->text; /* as from --cflags "$CFLAGS" */
    if (!node_text(no_cflags ? NULL : cflags, &build->cflags, error) ||
        !settings_path(&setup->arena, headers, &build->headers, error) ||
        !node_flag(settings_get(settings, "m32"), &build->m32, error))
        return false;
    if (headers && access(arena_format(&setup->arena, "%s/", build->headers), X_OK) != 0)
        return node_fail(headers, error, "%s: %s is not a folder", headers->key, build->headers);
    if (build->cflags)
        note(setup, "cflags", build->cflags, "--cflags", build->cflags);
    if (build->headers)
        note(setup, "headers", build->headers, "--headers", build->headers);
    if (build->m32)
        note(setup, "m32", "true", "--m32", NULL);

    size_t count;
    const struct node *sources = settings_items(settings_get(settings, "sources"), &count);
    build->extra_sources = arena_allocate(&setup->arena, count, sizeof *build->extra_sources);
    build->extra_source_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!settings_path(&setup->arena, &sources[i], &build->extra_sources[i], error))
            return false;
        note(setup, "sources", NULL, "--source", build->extra_sources[i]);
    }
    return true;
}

/* The instructor's headers if there are any, and otherwise those of the first source. */
static const char *find_handout(struct setup *setup)
{
    if (setup->plan.build.headers)
        return arena_format(&setup->arena, "%s/mm.c", setup->plan.build.headers);
    for (size_t i = 0; i < setup->sweep.count; i++) {
        const char *spec = setup->sweep.allocators[i].spec, *macros = strstr(spec, ".c:");
        if (text_ends_with(spec, ".c") && !macros)
            return spec;
        if (macros)
            return arena_format(&setup->arena, "%.*s.c", (int)(macros - spec), spec);
    }
    return NULL;
}

static bool read_handout(struct setup *setup, struct error *error)
{
    const char *source = find_handout(setup);
    struct handout handout = {0};
    if (source && !handout_read(source, &setup->plan.build, &setup->arena, &handout, error))
        return false;
    if (handout.path)
        settings_add_handout(&setup->settings, &handout);
    return true;
}

static bool read_limits(struct setup *setup, struct error *error)
{
    struct settings *settings = &setup->settings;
    struct arena *arena = &setup->arena;
    struct plan *plan = &setup->plan;
    const struct node *heap_node = settings_get(settings, "heap_limit");
    uint64_t alignment = 0, level = CHECK_PAYLOADS;
    if (!settings_alignment(settings_get(settings, "alignment"), &alignment, error) ||
        !node_size(heap_node, &plan->heap_limit, error) ||
        !node_number(settings_get(settings, "timeout"), 0, MOST_TIMEOUT, &plan->timeout, error) ||
        !node_integer(settings_get(settings, "check_level"), 0, CHECK_EVERY_OP, &level, error))
        return false;
    if (!plan->heap_limit)
        return node_fail(heap_node, error, "%s: expected a size above 0", heap_node->key);
    plan->alignment = plan->build.alignment = alignment;
    plan->build.heap_limit = heap_node ? plan->heap_limit : 0;
    plan->check_level = arguments_get(&setup->arguments, "check-every-op")
                            ? CHECK_EVERY_OP
                            : (enum check_level)level;

    const char *bytes = arena_format(arena, "%zu", plan->alignment);
    note(setup, "alignment", alignment ? bytes : "each allocator's own", "--alignment", bytes);
    note(setup, "heap_limit", arena_format(arena, "%s", size_text(plan->heap_limit).text),
         "--heap-limit", arena_format(arena, "%" PRIu64, plan->heap_limit));
    settings_note(settings, "timeout",
                  plan->timeout > 0 ? arena_format(arena, "%g s", plan->timeout) : "none");
    if (plan->check_level != CHECK_PAYLOADS) {
        const char *digit = arena_format(arena, "%d", plan->check_level);
        note(setup, level == plan->check_level ? "check_level" : "check_every_op", digit, "-d",
             digit);
    }
    return true;
}

static bool takes_allocators(const struct usage *usage)
{
    const struct flag_group *const *group = usage->groups;
    while (*group && *group != &allocator_flags)
        group++;
    return *group;
}

bool setup_open(struct setup *setup, const struct usage *usage, int argc, char **argv,
                struct error *error)
{
    *setup = (struct setup){.plan = {.heap_limit = MEM_DEFAULT_LIMIT,
                                     .timeout = USUAL_TIMEOUT,
                                     .debug_flags = "",
                                     .progress = progress_show}};
    if (!arguments_parse(usage, argc, argv, &setup->arena, &setup->arguments, error) ||
        !settings_open(&setup->settings, &setup->arguments, &setup->arena, error) ||
        (takes_allocators(usage) && !sweep_read(&setup->sweep, &setup->settings, error)) ||
        !read_build(setup, error) || !read_handout(setup, error) || !read_limits(setup, error) ||
        !rubric_read(&setup->rubric, &setup->settings, error))
        return false;
    setup->plan.work_reference = setup->rubric.work_reference;
    setup->plan.build.count_work = setup->rubric.scoring.by_work;
    return true;
}

bool setup_load_traces(struct setup *setup, struct error *error)
{
    if (!trace_list_load(&setup->traces, &setup->settings, error))
        return false;
    setup->plan.traces = setup->traces.traces;
    setup->plan.trace_count = setup->traces.count;
    return true;
}

struct preparation {
    struct setup *setup;
    struct subject *subjects;
    struct error *errors; /* STATUS_OK for each that is ready */
};

static void prepare_subject(void *context, size_t index)
{
    struct preparation *preparation = context;
    struct setup *setup = preparation->setup;
    const struct wanted_allocator *wanted = &setup->sweep.allocators[index];
    struct error error;
    if (subject_prepare(wanted->spec, &setup->plan.build, &setup->arena,
                        &preparation->subjects[index], &error))
        return;
    static const char program[] = "mdriver: ";
    if (wanted->node && error.status == STATUS_BAD_INPUT &&
        strncmp(error.message, program, strlen(program)) == 0)
        node_fail(wanted->node, &preparation->errors[index], "%s", error.message + strlen(program));
    else
        preparation->errors[index] = error;
}

static bool prepare_subjects(struct setup *setup, struct error *error)
{
    size_t count = setup->sweep.count;
    struct preparation preparation = {
        setup, arena_allocate(&setup->arena, count, sizeof *preparation.subjects),
        arena_allocate(&setup->arena, count, sizeof *preparation.errors)};
    parallel_for(count, prepare_subject, &preparation);
    for (size_t i = 0; i < count; i++)
        if (preparation.errors[i].status != STATUS_OK) {
            *error = preparation.errors[i];
            return false;
        }
    setup->plan.subjects = preparation.subjects;
    setup->plan.subject_count = count;
    return true;
}

bool setup_prepare(struct setup *setup, struct error *error)
{
    return setup_load_traces(setup, error) && prepare_subjects(setup, error);
}

bool setup_prepare_one(struct setup *setup, struct error *error)
{
    if (setup->sweep.count != 1)
        return fail(error, STATUS_BAD_INPUT, "name one allocator with -m");
    if (!setup_prepare(setup, error))
        return false;
    if (setup->plan.trace_count != 1)
        return fail(error, STATUS_BAD_INPUT, "name one trace with -f");
    const struct subject *subject = setup->plan.subjects;
    if (subject->build_error)
        text_print_lines(stderr, "", subject->build_error);
    return !subject->build_error || fail(error, STATUS_FAILED, "%s did not build", subject->name);
}

bool setup_spares_inputs(const struct setup *setup, const char *output, struct error *error)
{
    const struct plan *plan = &setup->plan;
    const char **inputs = NULL;
    size_t count = 0;
    for (enum layer layer = LAYER_CONFIG; layer < LAYER_DEFAULT; layer++)
        if (setup->settings.files[layer])
            APPEND(inputs, count, setup->settings.files[layer]->file);
    for (size_t i = 0; i < plan->trace_count; i++)
        APPEND(inputs, count, plan->traces[i].trace->path);
    for (size_t i = 0; i < plan->subject_count; i++) {
        APPEND(inputs, count, plan->subjects[i].source);
        APPEND(inputs, count, plan->subjects[i].library);
    }
    for (size_t i = 0; i < plan->build.extra_source_count; i++)
        APPEND(inputs, count, plan->build.extra_sources[i]);
    bool spared = output_spares(output, inputs, count, error);
    free(inputs);
    return spared;
}

bool setup_run(struct setup *setup, struct result *result, struct error *error)
{
    *result = (struct result){0};
    bool ran = plan_run(&setup->plan, result, error);
    progress_clear();
    if (!ran)
        return false;
    score_result(&setup->rubric.scoring, result);
    result->settings = setup->settings.facts;
    result->setting_count = setup->settings.fact_count;
    return true;
}

void setup_close(struct setup *setup)
{
    trace_list_release(&setup->traces);
    arena_release(&setup->arena);
}
