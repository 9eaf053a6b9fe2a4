#include "tests/unit/sample_result.h"

#include <math.h>
#include <string.h>

static const struct trace_summary summary = {
    .calls = {[CALL_MALLOC] = 3000, [CALL_FREE] = 2900, [CALL_REALLOC] = 100},
    .peak_blocks = 900,
    .largest_request = 70000,
    .never_freed = 100,
    .common_sizes = {{16, 1550}, {72, 310}},
    .lifetime_median = 12,
    .lifetime_p90 = 800,
    .lifetime_max = 5000,
};

static struct timing sample_timing(struct arena *arena, double seconds)
{
    double *samples = arena_allocate(arena, 3, sizeof *samples);
    memcpy(samples, (double[]){seconds, seconds * 1.02, seconds * 0.98}, 3 * sizeof *samples);
    return (struct timing){seconds, 0.02, samples, 3};
}

static struct anatomy *sample_anatomy(struct arena *arena, const struct trace_result *trace)
{
    struct anatomy *anatomy = arena_allocate(arena, 1, sizeof *anatomy);
    uint64_t waste = trace->peak_heap - trace->peak_payload;
    *anatomy = (struct anatomy){
        .parts = {trace->peak_payload, waste / 8, waste / 4, waste / 2,
                  waste - waste / 8 - waste / 4 - waste / 2},
        .peak_line = 4000,
        .overhead_per_block = 8,
        .moment_count = MOST_MOMENTS,
        .growths = {{12, 4000, 4096, 5000, true}},
        .growth_count = 1,
        .total_growths = 30,
        .needless_growths = 1,
        .advice = {{"Merge free neighbours.", 0.05}},
        .advice_count = 1,
    };
    for (size_t i = 0; i < MOST_MOMENTS; i++) {
        double time = (double)(i + 1) / MOST_MOMENTS, grown = fmin(1, 1.6 * time);
        double live = fmin(grown, 2.6 * (1 - time));
        struct moment *moment = &anatomy->moments[i];
        moment->op = (uint64_t)(time * (double)trace->ops);
        moment->heap = (uint64_t)(grown * (double)trace->peak_heap);
        moment->payload = (uint64_t)(live * (double)trace->peak_payload);
        for (size_t row = 0; (double)row < grown * MAP_ROWS; row++)
            moment->filled[row] = (uint8_t)(live / grown * (double)(100 - (row * 7 + i) % 30));
    }
    return anatomy;
}

static struct latency *sample_latency(struct arena *arena, double slowness)
{
    struct latency *latency = arena_allocate(arena, 1, sizeof *latency);
    latency->clock_nanoseconds = 20;
    latency->calls[CALL_MALLOC] =
        (struct call_latency){3000, 9 * slowness, 40 * slowness, 300 * slowness, 4000, 77};
    latency->calls[CALL_FREE] = (struct call_latency){2900, 0, 20, 90 * slowness, 2500, 99};
    return latency;
}

static struct collector_result *sample_collector(struct arena *arena)
{
    static struct pause pauses[] = {{1000, 1e-5}, {2500, 4e-5}, {5000, 3e-5}};
    struct collector_result *collector = arena_allocate(arena, 1, sizeof *collector);
    *collector = (struct collector_result){3, 1 << 20, 0, 8e-5, 4e-5, pauses, COUNT_OF(pauses)};
    return collector;
}

static struct trace_result sample_trace(struct arena *arena, size_t index, size_t allocator,
                                        const struct allocator_result *overall)
{
    struct trace_result trace = {
        .name = arena_format(arena, "t%zu.rep", index),
        .path = arena_format(arena, "traces/t%zu.rep", index),
        .weight = WEIGHT_BOTH,
        .ops = 6000,
        .peak_payload = 100000 * (index + 1),
        .summary = &summary,
        .utilization = overall->utilization * (1 - 0.05 * (double)((index * (allocator + 1)) % 5)),
        .ceiling = overall->ceiling,
        .ops_per_sec = overall->ops_per_sec * (1 + 0.2 * (double)(index % 3)),
        .libc_ops_per_sec = overall->libc_ops_per_sec,
        .work = NAN,
        .reference_work = NAN,
        .latency = sample_latency(arena, (double)allocator + 1),
        .collector = allocator == 1 ? sample_collector(arena) : NULL,
    };
    trace.peak_heap = (uint64_t)((double)trace.peak_payload / trace.utilization);
    trace.timing = sample_timing(arena, (double)trace.ops / trace.ops_per_sec);
    trace.libc_timing = sample_timing(arena, (double)trace.ops / trace.libc_ops_per_sec);
    trace.anatomy = sample_anatomy(arena, &trace);
    return trace;
}

static struct allocator_result sample_allocator(struct arena *arena, size_t index, size_t traces)
{
    struct allocator_result allocator = {
        .name = arena_format(arena, "a%zu", index),
        .valid = true,
        .alignment = 8,
        .utilization = 0.5 + 0.4 / (1 + (double)index / 4),
        .ceiling = 0.98,
        .ops_per_sec = 1e8 / (double)(1 + index * index),
        .libc_ops_per_sec = 8e7,
        .spread = 0.01,
        .traces = arena_allocate(arena, traces, sizeof *allocator.traces),
        .trace_count = traces,
    };
    allocator.relative_speed = allocator.ops_per_sec / allocator.libc_ops_per_sec;
    allocator.utilization_term = 0.6 * allocator.utilization;
    allocator.throughput_term = 0.4 * fmin(1, allocator.relative_speed);
    allocator.score = allocator.utilization_term + allocator.throughput_term;
    for (size_t i = 0; i < traces; i++)
        allocator.traces[i] = sample_trace(arena, i, index, &allocator);
    return allocator;
}

void sample_result(struct result *result, size_t allocators, size_t traces)
{
    *result = (struct result){
        .weight = 0.6, .allocator_count = allocators, .machine_count = 1, .setting_count = 1};
    struct arena *arena = &result->arena;
    result->machine = arena_allocate(arena, 1, sizeof *result->machine);
    result->settings = arena_allocate(arena, 1, sizeof *result->settings);
    *result->machine = (struct fact){"processor", "Imaginary 9000", NULL};
    *result->settings = (struct fact){"weight", "0.6", "default"};
    result->allocators = arena_allocate(arena, allocators, sizeof *result->allocators);
    for (size_t i = 0; i < allocators; i++)
        result->allocators[i] = sample_allocator(arena, i, traces);
}

void sample_failure(struct allocator_result *allocator, size_t trace, const char *message)
{
    struct trace_result *run = &allocator->traces[trace];
    run->status = RUN_CRASHED;
    run->error = (struct diagnosis){message, 10 + trace, "in mm_free(0x10)\nat mm.c:42",
                                    "A header was overwritten.", "mdriver debug -f t.rep"};
    run->peak_heap = 0;
    run->utilization = run->ops_per_sec = NAN;
    run->timing = (struct timing){.seconds = NAN, .spread = NAN};
    run->latency = NULL;
    run->collector = NULL;
    run->anatomy = NULL;
    allocator->valid = false;
    allocator->score = allocator->utilization_term = allocator->throughput_term = 0;
}

char *rendered(void (*render)(FILE *, const struct result *), struct result *result)
{
    char *text;
    size_t length;
    FILE *out = must(open_memstream(&text, &length));
    render(out, result);
    fclose(out);
    return arena_adopt(&result->arena, text);
}
