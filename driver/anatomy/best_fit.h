/* A yardstick for placement: what a textbook allocator would do with blocks of the same sizes. */
#ifndef ANATOMY_BEST_FIT_H
#define ANATOMY_BEST_FIT_H

#include "driver/anatomy/footprint.h"
#include "driver/trace/trace.h"

/*
 * The peak heap under best fit with splitting, merging, realloc in place and no growth step, for
 * the requests of `least` to `most` bytes alone. `least` is at least 1. O(ops).
 */
uint64_t best_fit_heap(const struct trace *trace, const struct footprints *footprints,
                       uint64_t least, uint64_t most);

#endif
