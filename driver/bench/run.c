/* Divides a plan into heats that fit in memory, and puts the result together. */
#include "driver/bench/run.h"

#include <math.h>

#include "driver/base/parallel.h"
#include "driver/bench/machine.h"
#include "driver/bench/pair.h"
#include "driver/bench/remarks.h"

enum { MOST_ENTRANTS_IN_HEAT = 16, MOST_WORKERS_IN_HEAT = 48 };
/* Traces share a heat only to keep the cores busy, so they do within a small grader's memory. */
#define SHARED_HEAT_BYTES 4e8

static double worker_bytes(const struct plan *plan, size_t index)
{
    const struct trace *trace = plan->traces[index].trace;
    double payload = trace->peak_payload <= plan->heap_limit ? (double)trace->peak_payload : 0;
    return 2e6 + 2 * payload + 64.0 * trace->cell_count;
}

static size_t entrants_per_heat(const struct plan *plan)
{
    double largest = 0;
    for (size_t i = 0; i < plan->trace_count; i++)
        largest = fmax(largest, worker_bytes(plan, i));
    double room = (double)session_memory_limit() / largest - 1;
    return (size_t)fmax(fmin(room, MOST_ENTRANTS_IN_HEAT), 1);
}

static size_t traces_in_heat(const struct plan *plan, size_t first, size_t workers_per_trace)
{
    size_t count = 1;
    double bytes = worker_bytes(plan, first);
    for (; first + count < plan->trace_count; count++) {
        bytes += worker_bytes(plan, first + count);
        if ((count + 1) * workers_per_trace > MOST_WORKERS_IN_HEAT ||
            bytes * (double)workers_per_trace > SHARED_HEAT_BYTES)
            break;
    }
    return count;
}

static bool run_heats(struct run *run, struct error *error)
{
    const struct plan *plan = run->plan;
    size_t most = entrants_per_heat(plan);
    for (size_t entrant = 0; entrant < plan->subject_count; entrant += most) {
        size_t entrants =
            plan->subject_count - entrant < most ? plan->subject_count - entrant : most;
        for (size_t trace = 0, traces; trace < plan->trace_count; trace += traces) {
            traces = traces_in_heat(plan, trace, entrants + 1);
            if (!heat_run(run, entrant, entrants, trace, traces, error))
                return false;
        }
    }
    return true;
}

static void enter(void *context, size_t index)
{
    struct run *run = context;
    const struct subject *subject = &run->plan->subjects[index];
    struct arena *arena = &run->result->arena;
    struct allocator_result *result = &run->result->allocators[index];
    *result = (struct allocator_result){
        .name = arena_format(arena, "%s", subject->name),
        .build_error =
            subject->build_error ? arena_format(arena, "%s", subject->build_error) : NULL,
        .resident = subject->kind == SUBJECT_MALLOC,
        .traces = arena_allocate(arena, run->plan->trace_count, sizeof *result->traces),
        .trace_count = run->plan->trace_count};
    for (size_t i = 0; i < result->trace_count; i++)
        result->traces[i] = trace_result_blank(&run->plan->traces[i]);
    run->entrants[index].subject = subject;
    run->entrants[index].result = result;
    run->entrants[index].buffer = subject_buffer(subject, arena);
}

static bool choose_baseline(struct run *run, struct subject *baseline, struct error *error)
{
    const struct plan *plan = run->plan;
    run->baseline.subject = baseline;
    for (size_t i = 0; i < plan->subject_count && plan->work_reference; i++)
        if (plan->subjects[i].kind != SUBJECT_MEMLIB)
            return fail(error, STATUS_BAD_INPUT,
                        "the work of %s cannot be counted: it is not built from source",
                        plan->subjects[i].name);
    struct build_options build = plan->build;
    build.untrusted = false; /* it is no submission, and its folder may hold the whole class */
    if (!subject_prepare(plan->work_reference ? plan->work_reference : "libc", &build,
                         &run->result->arena, baseline, error))
        return false;
    if (plan->work_reference && (baseline->build_error || baseline->kind != SUBJECT_MEMLIB))
        return fail(error, STATUS_BAD_INPUT, "the reference %s cannot be built from source\n%s",
                    baseline->name, baseline->build_error ? baseline->build_error : "");
    return true;
}

/* What depends on the trace and not on the run is worked out once for all allocators. */
static void describe_trace(void *context, size_t index)
{
    const struct run *run = context;
    const struct planned_trace *planned = &run->plan->traces[index];
    struct result *result = run->result;
    struct trace_summary *summary = NULL;
    if (run->plan->want_summary) {
        summary = arena_allocate(&result->arena, 1, sizeof *summary);
        trace_summarize(planned->trace, summary);
    }
    const char *name = arena_format(&result->arena, "%s", planned->name);
    const char *path = arena_format(&result->arena, "%s", planned->trace->path);
    for (size_t i = 0; i < result->allocator_count; i++) {
        size_t alignment = result->allocators[i].alignment, first = 0;
        struct trace_result *outcome = &result->allocators[i].traces[index];
        outcome->name = name;
        outcome->path = path;
        outcome->summary = summary;
        while (result->allocators[first].alignment != alignment)
            first++;
        if (alignment)
            outcome->ceiling = first < i ? result->allocators[first].traces[index].ceiling
                                         : trace_ceiling(planned->trace, alignment);
    }
}

static void add_remarks(void *context, size_t index)
{
    const struct run *run = context;
    remarks_add(run, &run->entrants[index]);
}

bool plan_run(const struct plan *plan, struct result *result, struct error *error)
{
    struct subject baseline;
    struct run run = {
        .plan = plan,
        .result = result,
        .entrants = arena_allocate(&result->arena, plan->subject_count, sizeof *run.entrants),
        .step_count = (double)(STEPS_PER_PAIR * plan->subject_count * plan->trace_count),
    };
    result->allocator_count = plan->subject_count;
    result->allocators =
        arena_allocate(&result->arena, plan->subject_count, sizeof *result->allocators);
    parallel_for(plan->subject_count, enter, &run);
    if (!choose_baseline(&run, &baseline, error) || !run_heats(&run, error))
        return false;
    parallel_for(plan->trace_count, describe_trace, &run);
    parallel_for(plan->subject_count, add_remarks, &run);
    machine_describe(result, run.loop_ops > 0 ? run.loop_seconds / run.loop_ops : NAN);
    return true;
}

const double *plan_count_reference(const struct plan *plan, struct arena *arena,
                                   struct error *error)
{
    struct subject baseline;
    struct result scratch = {0};
    struct run run = {.plan = plan,
                      .result = &scratch,
                      .entrants = &(struct entrant){0},
                      .reference_work = arena_allocate(arena, plan->trace_count, sizeof(double))};
    bool counted = choose_baseline(&run, &baseline, error);
    for (size_t trace = 0, traces; counted && trace < plan->trace_count; trace += traces) {
        traces = traces_in_heat(plan, trace, 1);
        counted = heat_run(&run, 0, 0, trace, traces, error);
    }
    arena_release(&scratch.arena);
    return counted ? run.reference_work : NULL;
}
