#include "driver/bench/latency.h"

#include <math.h>
#include <stdlib.h>

enum { COUNTED_BELOW = 1 << 14, MOST_PAUSES = 200 };

/* Short durations are counted and the few long ones listed: exact percentiles in linear time. */
struct tally {
    uint32_t counts[COUNTED_BELOW];
    uint32_t *long_ones;
    size_t long_count, total, slowest_op;
    uint32_t slowest;
};

static enum call_kind call_made(struct op op, bool is_collector)
{
    if (op_allocates(op))
        return op_call(op);
    if (is_collector)
        return op_kind(op) == OP_COLLECT ? CALL_COLLECT : CALL_KINDS;
    return op_releases(op) || op_kind(op) == OP_FREE_NULL ? op_call(op) : CALL_KINDS;
}

static int compare_durations(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static double percentile(const struct tally *tally, double share, double clock_nanoseconds)
{
    size_t rank = (size_t)ceil(share * (double)tally->total) - 1;
    uint32_t value = 0;
    for (; value < COUNTED_BELOW && rank >= tally->counts[value]; value++)
        rank -= tally->counts[value];
    if (value == COUNTED_BELOW && tally->long_ones)
        value = tally->long_ones[rank];
    return fmax(value - clock_nanoseconds, 0);
}

void latency_summarize(const struct trace *trace, const struct op_duration *durations,
                       double clock_nanoseconds, bool is_collector, struct latency *latency)
{
    struct tally *tallies = allocate(CALL_KINDS, sizeof *tallies);
    for (size_t i = 0; i < trace->op_count; i++) {
        enum call_kind kind = call_made(trace->ops[i], is_collector);
        if (kind == CALL_KINDS)
            continue;
        struct tally *tally = &tallies[kind];
        uint32_t nanoseconds = durations[i].nanoseconds;
        if (nanoseconds < COUNTED_BELOW)
            tally->counts[nanoseconds]++;
        else
            APPEND(tally->long_ones, tally->long_count, nanoseconds);
        if (tally->total++ == 0 || nanoseconds > tally->slowest) {
            tally->slowest = nanoseconds;
            tally->slowest_op = i;
        }
    }

    latency->clock_nanoseconds = clock_nanoseconds;
    for (int kind = 0; kind < CALL_KINDS; kind++) {
        struct tally *tally = &tallies[kind];
        if (tally->long_ones)
            qsort(tally->long_ones, tally->long_count, sizeof(uint32_t), compare_durations);
        latency->calls[kind] =
            tally->total == 0
                ? (struct call_latency){.median = NAN, .p99 = NAN, .p999 = NAN, .max = NAN}
                : (struct call_latency){.count = tally->total,
                                        .median = percentile(tally, 0.5, clock_nanoseconds),
                                        .p99 = percentile(tally, 0.99, clock_nanoseconds),
                                        .p999 = percentile(tally, 0.999, clock_nanoseconds),
                                        .max = percentile(tally, 1, clock_nanoseconds),
                                        .slowest_line = trace_line(trace, tally->slowest_op)};
        free(tally->long_ones);
    }
    free(tallies);
}

void latency_find_pauses(const struct trace *trace, const struct op_duration *durations,
                         struct arena *arena, struct collector_result *collector)
{
    uint64_t counted = 0, stretch = trace->counted_ops / MOST_PAUSES + 1;
    struct pause *pauses = collector->pauses =
        arena_allocate(arena, MOST_PAUSES + 1, sizeof *pauses);
    size_t count = 0;
    collector->total_pause = collector->longest_pause = 0;
    for (size_t i = 0; i < trace->op_count; i++) {
        struct op op = trace->ops[i];
        counted += !op_is_implied(op, trace->root_count);
        if (!durations[i].collected)
            continue;
        struct pause pause = {counted, durations[i].nanoseconds * 1e-9};
        collector->total_pause += pause.seconds;
        collector->longest_pause = fmax(collector->longest_pause, pause.seconds);
        if (count == 0 || pauses[count - 1].op / stretch != counted / stretch)
            pauses[count++] = pause;
        else if (pause.seconds > pauses[count - 1].seconds)
            pauses[count - 1] = pause;
    }
    collector->pause_count = count;
}
