#include "reports/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/columns.h"
#include "reports/facts.h"
#include "reports/schema.h"

#define UNRANKED_START "it ran only "

/* Each allocator gets a row for each trace, so small files could make a huge one. */
enum { MOST_ROWS = 1000000 };

struct merger {
    const struct result *parts;
    const char *const *files;
    size_t count;
    struct arena *arena;
    struct trace_result *traces; /* of all parts, each once */
    const char **trace_names;    /* the same, made unique */
    bool *was_run;               /* the same: by any allocator */
    size_t trace_count;
    size_t **places; /* places[part][i] is where that part's trace i is in `traces` */
};

bool same_trace(const struct trace_result *a, const struct trace_result *b)
{
    return a->ops == b->ops && a->peak_payload == b->peak_payload && strcmp(a->name, b->name) == 0;
}

static bool unlike(const struct merger *merger, size_t part, const char *what, struct error *error)
{
    return fail(error, STATUS_BAD_INPUT, "cannot merge %s: %s, so the scores would not compare",
                merger->files[part], what);
}

static bool any_ran(const struct result *part, size_t trace)
{
    for (size_t i = 0; i < part->allocator_count; i++)
        if (part->allocators[i].traces[trace].status != RUN_SKIPPED)
            return true;
    return false;
}

static bool place_traces(struct merger *merger, size_t part, struct error *error)
{
    const struct allocator_result *first = merger->parts[part].allocators;
    size_t known = merger->trace_count;
    bool *used = arena_allocate(merger->arena, known, sizeof *used);
    merger->places[part] = arena_allocate(merger->arena, first->trace_count, sizeof(size_t));
    for (size_t i = 0; i < first->trace_count; i++) {
        const struct trace_result *trace = &first->traces[i];
        const char *name = trace->name;
        size_t place = 0;
        for (; place < known && (used[place] || !same_trace(&merger->traces[place], trace));
             place++)
            if (strcmp(merger->traces[place].name, trace->name) == 0)
                name = arena_format(merger->arena, "%s (%s)", trace->name, merger->files[part]);
        if (place == known) {
            place = merger->trace_count++;
            merger->traces[place] = *trace;
            merger->trace_names[place] = name;
        } else if (merger->traces[place].weight == trace->weight) {
            used[place] = true;
        } else {
            return unlike(merger, part,
                          arena_format(merger->arena, "%s has another weight there", trace->name),
                          error);
        }
        merger->places[part][i] = place;
        merger->was_run[place] |= any_ran(&merger->parts[part], i);
        if (trace->summary)
            merger->traces[place].summary = trace->summary;
    }
    return true;
}

static bool ran_every_trace(const struct merger *merger, size_t part)
{
    size_t missing = 0;
    for (size_t i = 0; i < merger->trace_count; i++)
        missing += merger->was_run[i];
    for (size_t i = 0; i < result_trace_count(&merger->parts[part]); i++)
        missing -= any_ran(&merger->parts[part], i);
    return missing == 0;
}

/* An earlier merge may have left it. Returns the number of notes if there is none. */
static size_t find_note(const struct allocator_result *allocator, const char *start)
{
    size_t at = 0;
    while (at < allocator->note_count && strncmp(allocator->notes[at], start, strlen(start)) != 0)
        at++;
    return at;
}

static struct trace_result not_run(const struct trace_result *trace, const char *why)
{
    const struct timing untimed = {.seconds = NAN, .spread = NAN};
    struct trace_result run = *trace;
    run.status = RUN_SKIPPED;
    run.error = (struct diagnosis){.message = why};
    run.peak_heap = 0;
    run.utilization = run.ceiling = run.ops_per_sec = run.libc_ops_per_sec = NAN;
    run.work = run.reference_work = NAN;
    run.timing = run.libc_timing = untimed;
    run.latency = NULL;
    run.collector = NULL;
    run.anatomy = NULL;
    return run;
}

static void withdraw_totals(const struct merger *merger, struct allocator_result *allocator)
{
    size_t ran = 0, at = find_note(allocator, UNRANKED_START);
    for (size_t i = 0; i < allocator->trace_count; i++)
        ran += allocator->traces[i].status != RUN_SKIPPED;
    if (at == allocator->note_count)
        allocator_put_note(merger->arena, allocator, at,
                           arena_format(merger->arena,
                                        UNRANKED_START
                                        "%zu of these traces, so it is not ranked; on those it "
                                        "had a score of %s and a utilization of %s",
                                        ran, format_number(AS_POINTS, allocator->score).text,
                                        format_number(AS_SHARE, allocator->utilization).text));
    allocator->marks = NULL;
    allocator->utilization = allocator->ceiling = allocator->spread = NAN;
    allocator->ops_per_sec = allocator->libc_ops_per_sec = allocator->relative_speed = NAN;
    if (allocator->valid)
        allocator->score = allocator->utilization_term = allocator->throughput_term = NAN;
}

static void widen(const struct merger *merger, size_t part, struct allocator_result *allocator)
{
    struct trace_result *traces =
        arena_allocate(merger->arena, merger->trace_count, sizeof *traces);
    const char *why = arena_format(merger->arena, "not in %s", merger->files[part]);
    for (size_t i = 0; i < merger->trace_count; i++)
        traces[i] = not_run(&merger->traces[i], why);
    for (size_t i = 0; i < allocator->trace_count; i++)
        traces[merger->places[part][i]] = allocator->traces[i];
    for (size_t i = 0; i < merger->trace_count; i++) {
        traces[i].name = merger->trace_names[i];
        traces[i].summary = merger->traces[i].summary;
    }
    allocator->traces = traces;
    allocator->trace_count = merger->trace_count;
}

static bool named_elsewhere(const struct merger *merger, size_t part, const char *name)
{
    for (size_t other = 0; other < merger->count; other++)
        if (other != part && allocator_named(&merger->parts[other], name))
            return true;
    return false;
}

/* A file may be given twice, or have been merged before. */
static const char *name_with_file(const struct merger *merger, size_t part,
                                  const struct result *merged, const char *name)
{
    const char *file = merger->files[part];
    const char *longer = arena_format(merger->arena, "%s (%s)", name, file);
    for (size_t copy = 2;
         allocator_named(merged, longer) || named_elsewhere(merger, SIZE_MAX, longer); copy++)
        longer = arena_format(merger->arena, "%s (%s, %zu)", name, file, copy);
    return longer;
}

static void gather(const struct merger *merger, struct result *merged)
{
    facts_merge(merger->parts, merger->files, merger->count, merged);
    const char *caveat = facts_caveat(merger->arena, merged);
    for (size_t part = 0; part < merger->count; part++) {
        bool is_ranked = ran_every_trace(merger, part);
        for (size_t i = 0; i < merger->parts[part].allocator_count; i++) {
            struct allocator_result allocator = merger->parts[part].allocators[i];
            if (named_elsewhere(merger, part, allocator.name))
                allocator.name = name_with_file(merger, part, merged, allocator.name);
            widen(merger, part, &allocator);
            if (!is_ranked)
                withdraw_totals(merger, &allocator);
            if (caveat)
                allocator_put_note(merger->arena, &allocator, find_note(&allocator, CAVEAT_START),
                                   caveat);
            APPEND(merged->allocators, merged->allocator_count, allocator);
        }
    }
    arena_adopt(merger->arena, merged->allocators);
    merged->weight = merger->parts->weight;
}

static bool has_speed(const struct result *result)
{
    for (size_t i = 0; i < result->allocator_count; i++)
        if (isfinite(result->allocators[i].relative_speed))
            return true;
    return false;
}

bool merge_results(const struct result *parts, const char *const *files, size_t count,
                   struct result *merged, struct error *error)
{
    struct merger merger = {
        .parts = parts, .files = files, .count = count, .arena = &merged->arena};
    size_t most_traces = 0, allocators = 0;
    bool counted = false;
    for (size_t part = 0; part < count; part++) {
        most_traces += result_trace_count(&parts[part]);
        allocators += parts[part].allocator_count;
        counted = counted || counts_work(&parts[part]);
    }
    merger.traces = arena_allocate(merger.arena, most_traces, sizeof *merger.traces);
    merger.trace_names = arena_allocate(merger.arena, most_traces, sizeof *merger.trace_names);
    merger.was_run = arena_allocate(merger.arena, most_traces, sizeof *merger.was_run);
    merger.places = arena_allocate(merger.arena, count, sizeof *merger.places);
    for (size_t part = 0; part < count; part++) {
        if (parts[part].weight != parts->weight)
            return unlike(&merger, part,
                          arena_format(merger.arena, "its weight is %g and that of %s is %g",
                                       parts[part].weight, files[0], parts->weight),
                          error);
        if (counted && has_speed(&parts[part]) && !counts_work(&parts[part]))
            return unlike(&merger, part, "its speed was timed and another file's was counted",
                          error);
        if (!place_traces(&merger, part, error))
            return false;
        if (allocators > RESULT_MOST_ALLOCATORS || merger.trace_count > RESULT_MOST_TRACES ||
            allocators * merger.trace_count > MOST_ROWS)
            return fail(error, STATUS_BAD_INPUT,
                        "cannot merge: a result may have at most %d allocators, %d traces, and %d "
                        "pairs of them",
                        RESULT_MOST_ALLOCATORS, RESULT_MOST_TRACES, MOST_ROWS);
    }
    gather(&merger, merged);
    return true;
}
