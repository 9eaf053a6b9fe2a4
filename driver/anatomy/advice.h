/* Turns what a study of a heap found into the changes that would gain the most. */
#ifndef ANATOMY_ADVICE_H
#define ANATOMY_ADVICE_H

#include "driver/base/memory.h"
#include "driver/result/anatomy.h"

/* Less utilization than this is not worth a change. */
#define LEAST_GAIN 0.01

/* What an anatomy does not show. Amounts are in bytes. */
struct symptoms {
    uint64_t fixed_overhead; /* the part of the overhead that belongs to no block */
    uint64_t misplaced_tail; /* the part of the tail that no growth step made */
    uint64_t avoidable;      /* the part of that and the holes that best fit would not leave */
    uint64_t separable;      /* of the rest, the part that goes if small blocks are kept apart */
    uint64_t small_size;     /* the largest of those */
    uint64_t needless_growth, realloc_growth;
    bool passed_over_gaps; /* the heap grew while a gap was larger than the request */
    bool has_reused, has_split, has_merged, is_collector;
};

/* Fills in the advice of an anatomy whose other fields are done. */
void advice_give(const struct symptoms *symptoms, struct arena *arena, struct anatomy *anatomy);

#endif
