#include "driver/trace/summary.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/trace/bounds.h"
#include "driver/trace/map.h"
#include "driver/trace/trace.h"

enum { AHEAD = 24, SMALL_SIZES = 4096, DIGIT_BITS = 14, DIGITS = 1 << DIGIT_BITS };

_Static_assert(TRACE_MAX_OPS < DIGITS * DIGITS, "two digits hold any lifetime");

struct size_counts {
    uint32_t small[SMALL_SIZES];
    struct map large; /* keyed by size - 1, since the largest size is not a key */
};

/*
 * Exact percentiles without keeping every lifetime: they are counted by their high digit, and if a
 * percentile needs it, counted again by their low digit among those that share its high one.
 */
struct percentile {
    uint64_t high, rank; /* its high digit, and its place among the lifetimes with that digit */
    uint32_t by_low[DIGITS];
};

struct lifetimes {
    uint32_t by_high[DIGITS];
    struct percentile percentiles[2];
    uint64_t count, longest;
};

static void rank_size(struct trace_summary *summary, uint64_t size, uint64_t count)
{
    for (size_t at = COMMON_SIZES; count && at-- > 0;) {
        uint64_t rival = summary->common_sizes[at].count;
        if (rival > count || (rival == count && summary->common_sizes[at].size < size))
            break;
        if (at + 1 < COMMON_SIZES)
            summary->common_sizes[at + 1] = summary->common_sizes[at];
        summary->common_sizes[at].size = size;
        summary->common_sizes[at].count = count;
    }
}

static void count_calls(const struct trace *trace, struct trace_summary *summary)
{
    struct size_counts sizes = {0};
    uint64_t live = 0;
    for (size_t i = 0; i < trace->op_count; i++) {
        struct op op = trace->ops[i];
        summary->calls[op_call(op)] += !op_is_implied(op, trace->root_count);
        live -= op_releases(op);
        sizes.small[0] += op_kind(op) == OP_REALLOC_TO_ZERO;
        if (!op_allocates(op))
            continue;
        uint64_t size = op_size(op, trace->operands);
        if (size < SMALL_SIZES)
            sizes.small[size]++;
        else
            ++*map_add(&sizes.large, size - 1);
        if (size > summary->largest_request)
            summary->largest_request = size;
        if (++live > summary->peak_blocks)
            summary->peak_blocks = live;
    }
    summary->never_freed = live;

    uint64_t key, count;
    for (size_t size = 0; size < SMALL_SIZES; size++)
        rank_size(summary, size, sizes.small[size]);
    for (size_t cursor = 0; map_next(&sizes.large, &cursor, &key, &count);)
        rank_size(summary, key + 1, count);
    map_release(&sizes.large);
}

static void count_lifetime(struct lifetimes *lifetimes, uint32_t lifetime)
{
    lifetimes->count++;
    lifetimes->by_high[lifetime >> DIGIT_BITS]++;
    if (lifetime > lifetimes->longest)
        lifetimes->longest = lifetime;
    for (size_t i = 0; i < COUNT_OF(lifetimes->percentiles); i++) {
        struct percentile *percentile = &lifetimes->percentiles[i];
        percentile->by_low[lifetime % DIGITS] += lifetime >> DIGIT_BITS == percentile->high;
    }
}

/* A block lives from the line that creates it to the one that ends it, through any reallocs. */
static void count_lifetimes(const struct trace *trace, struct lifetimes *lifetimes)
{
    uint32_t *births = allocate(trace->cell_count, sizeof *births), now = 0;
    for (size_t i = 0; i < trace->op_count; i++) {
        if (i + AHEAD < trace->op_count)
            __builtin_prefetch(&births[op_cell(trace->ops[i + AHEAD])]);
        struct op op = trace->ops[i];
        now += !op_is_implied(op, trace->root_count);
        if (op_creates(op))
            births[op_cell(op)] = now;
        else if (op_releases(op) && !op_allocates(op))
            count_lifetime(lifetimes, now - births[op_cell(op)]);
        else if (op_kind(op) == OP_DROP)
            births[op.argument] = births[op_cell(op)];
    }
    free(births);
}

/* The digit of the value with this rank, counted from 1. *rank becomes its rank in that digit. */
static uint64_t digit_at(const uint32_t *counts, uint64_t *rank)
{
    uint64_t digit = 0;
    while (*rank > counts[digit])
        *rank -= counts[digit++];
    return digit;
}

static void measure_lifetimes(const struct trace *trace, struct trace_summary *summary)
{
    struct lifetimes *lifetimes = allocate(1, sizeof *lifetimes);
    struct percentile *median = &lifetimes->percentiles[0], *p90 = &lifetimes->percentiles[1];
    count_lifetimes(trace, lifetimes);
    median->rank = (lifetimes->count + 1) / 2;
    p90->rank = (9 * lifetimes->count + 9) / 10;
    median->high = digit_at(lifetimes->by_high, &median->rank);
    p90->high = digit_at(lifetimes->by_high, &p90->rank);
    if (p90->high) {
        memset(median->by_low, 0, sizeof median->by_low);
        memset(p90->by_low, 0, sizeof p90->by_low);
        count_lifetimes(trace, lifetimes);
    }
    summary->lifetime_median = median->high * DIGITS + digit_at(median->by_low, &median->rank);
    summary->lifetime_p90 = p90->high * DIGITS + digit_at(p90->by_low, &p90->rank);
    summary->lifetime_max = lifetimes->longest;
    free(lifetimes);
}

void trace_summarize(const struct trace *trace, struct trace_summary *summary)
{
    *summary = (struct trace_summary){0};
    count_calls(trace, summary);
    measure_lifetimes(trace, summary);
}
