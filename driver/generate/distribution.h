/* Distributions of whole numbers. Integer arithmetic makes draws the same on every machine. */
#ifndef GENERATE_DISTRIBUTION_H
#define GENERATE_DISTRIBUTION_H

#include "driver/base/document.h"
#include "driver/trace/random.h"

#define MAX_WEIGHT 1000000000

/* A weighted choice of a range, then a uniform choice within it. */
struct distribution {
    struct range {
        uint64_t low, high;
    } * ranges;
    uint64_t *totals; /* of the weights up to and including each range */
    size_t count;
    uint64_t multiple_of;
    bool per_phase; /* drawn once as the phase starts */
};

/*
 * Reads `24`, `16..128`, or a map with `uniform`, `power_law` or `histogram`, whose values must lie
 * within `allowed`. A NULL node gives the constant `usual`. The result lives in `arena`.
 */
bool distribution_parse(const struct node *node, struct range allowed, uint64_t usual,
                        struct distribution *distribution, struct arena *arena,
                        struct error *error);

/* The first index whose running total is above `ticket`, which must be below the last total. */
static inline size_t weighted_index(const uint64_t *totals, size_t count, uint64_t ticket)
{
    size_t first = 0;
    for (; count > 1; count -= count / 2)
        first += totals[first + count / 2 - 1] <= ticket ? count / 2 : 0;
    return first;
}

uint64_t distribution_draw(const struct distribution *distribution, uint64_t *random);

#endif
