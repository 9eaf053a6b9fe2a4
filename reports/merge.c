#include "reports/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/columns.h"

struct merger {
    const struct result *parts;
    const char *const *files;
    size_t count;
    struct arena *arena;
    struct trace_result *traces; /* of all parts, each once */
    const char **trace_names;    /* the same, made unique */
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
    }
    return true;
}

static void add_note(struct arena *arena, struct allocator_result *allocator, const char *note)
{
    const char **notes = arena_allocate(arena, allocator->note_count + 1, sizeof *notes);
    for (size_t i = 0; i < allocator->note_count; i++)
        notes[i] = allocator->notes[i];
    notes[allocator->note_count++] = note;
    allocator->notes = notes;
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
    allocator->marks = NULL;
    add_note(merger->arena, allocator,
             arena_format(merger->arena,
                          "it ran only %zu of these %zu traces, so it is not ranked; on those it "
                          "had a score of %s and a utilization of %s",
                          allocator->trace_count, merger->trace_count,
                          format_number(AS_POINTS, allocator->score).text,
                          format_number(AS_SHARE, allocator->utilization).text));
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
    for (size_t i = 0; i < merger->trace_count; i++)
        traces[i].name = merger->trace_names[i];
    if (allocator->trace_count < merger->trace_count)
        withdraw_totals(merger, allocator);
    allocator->traces = traces;
    allocator->trace_count = merger->trace_count;
}

static bool named_elsewhere(const struct merger *merger, size_t part, const char *name)
{
    for (size_t other = 0; other < merger->count; other++)
        for (size_t i = 0; other != part && i < merger->parts[other].allocator_count; i++)
            if (strcmp(merger->parts[other].allocators[i].name, name) == 0)
                return true;
    return false;
}

struct facts {
    struct fact *items;
    size_t count;
};

static struct facts facts_of(const struct result *result, bool machine)
{
    return machine ? (struct facts){result->machine, result->machine_count}
                   : (struct facts){result->settings, result->setting_count};
}

static bool has_fact(struct facts facts, const struct fact *fact)
{
    for (size_t i = 0; i < facts.count; i++)
        if (strcmp(facts.items[i].name, fact->name) == 0 &&
            strcmp(facts.items[i].value, fact->value) == 0)
            return true;
    return false;
}

/* Each fact once. One that is not true of every part names the first file that has it. */
static struct facts merge_facts(const struct merger *merger, bool machine)
{
    struct facts merged = {0};
    for (size_t part = 0; part < merger->count; part++) {
        struct facts facts = facts_of(&merger->parts[part], machine);
        for (size_t i = 0; i < facts.count; i++) {
            struct fact fact = facts.items[i];
            if (has_fact(merged, &fact))
                continue;
            for (size_t other = 0; other < merger->count; other++)
                if (!has_fact(facts_of(&merger->parts[other], machine), &fact))
                    fact.origin = arena_format(merger->arena, "in %s", merger->files[part]);
            APPEND(merged.items, merged.count, fact);
        }
    }
    arena_adopt(merger->arena, merged.items);
    return merged;
}

static size_t count_named(const struct fact *facts, size_t count, const char *name)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += strcmp(facts[i].name, name) == 0;
    return found;
}

/* A warning that names what else could explain a difference between the parts, or NULL. */
static const char *caveat(struct arena *arena, struct facts machine, struct facts settings)
{
    const char *names =
        count_named(machine.items, machine.count, "processor") > 1 ? ", processor" : "";
    for (size_t i = 0; i < settings.count; i++)
        if (count_named(settings.items, i, settings.items[i].name) == 1)
            names = arena_format(arena, "%s, %s", names, settings.items[i].name);
    return *names ? arena_format(arena, "compare with care, as the runs differ in:%s", names + 1)
                  : NULL;
}

static void gather(const struct merger *merger, struct result *merged)
{
    struct facts machine = merge_facts(merger, true), settings = merge_facts(merger, false);
    const char *warning = caveat(merger->arena, machine, settings);
    for (size_t part = 0; part < merger->count; part++) {
        for (size_t i = 0; i < merger->parts[part].allocator_count; i++) {
            struct allocator_result allocator = merger->parts[part].allocators[i];
            if (named_elsewhere(merger, part, allocator.name))
                allocator.name =
                    arena_format(merger->arena, "%s (%s)", allocator.name, merger->files[part]);
            widen(merger, part, &allocator);
            if (warning)
                add_note(merger->arena, &allocator, warning);
            APPEND(merged->allocators, merged->allocator_count, allocator);
        }
    }
    arena_adopt(merger->arena, merged->allocators);
    merged->weight = merger->parts->weight;
    merged->machine = machine.items;
    merged->machine_count = machine.count;
    merged->settings = settings.items;
    merged->setting_count = settings.count;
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
    size_t most_traces = 0;
    bool counted = false;
    for (size_t part = 0; part < count; part++) {
        most_traces += result_trace_count(&parts[part]);
        counted = counted || counts_work(&parts[part]);
    }
    merger.traces = arena_allocate(merger.arena, most_traces, sizeof *merger.traces);
    merger.trace_names = arena_allocate(merger.arena, most_traces, sizeof *merger.trace_names);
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
    }
    gather(&merger, merged);
    return true;
}
