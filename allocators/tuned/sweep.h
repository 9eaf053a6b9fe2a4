/*
 * The sweep: merging many small blocks at once. Everything that is free is painted FREE in the map
 * from end to end, and one pass then puts each unbroken stretch in a bin. It costs O(heap), but a
 * word of the map at a time, so it pays when a good share of the heap is to be merged.
 */
#ifndef TUNED_SWEEP_H
#define TUNED_SWEEP_H

#include "heap.h"

#define HIGH_BITS (UINT64_MAX / CODE_MASK * LARGE) /* set in LARGE and FREE only */

/* Paints at most a word's worth of granules. */
ALWAYS_INLINE void sweep_add(granules place, granules count)
{
    set_codes(place, count, UINT64_MAX);
}

static void sweep_begin(void)
{
    for (unsigned bin = filled_bin_from(0); bin != NO_BIN; bin = filled_bin_from(bin + 1))
        for (granules block = bins.first[bin]; block; block = free_block(block)->next)
            for (granules at = block, end = block + free_block(block)->size; at < end;
                 at += WORD_CODES)
                sweep_add(at, lesser(end - at, WORD_CODES));
    bins_clear();
}

static granules end_of_paint(granules place)
{
    while (!(~codes_from(place) & mask_of(SMALL_MAX)))
        place += SMALL_MAX;
    return place + (granules)__builtin_ctzll(~codes_from(place)) / CODE_BITS;
}

static void sweep_end(void)
{
    set_code(heap.top, LARGE); /* ends both kinds of search */
    for (granules place = 1;;) {
        while (!(codes_from(place) & HIGH_BITS))
            place += SMALL_MAX;
        place += (granules)__builtin_ctzll(codes_from(place) & HIGH_BITS) / CODE_BITS;
        if (place == heap.top)
            return;
        if (code_at(place) == LARGE) {
            place += used_size(place);
            continue;
        }
        granules end = end_of_paint(place);
        if (end == heap.top) {
            heap.top = place;
            return;
        }
        bin_insert(place, end - place);
        place = end;
    }
}

#endif
