/*
 * The sweep: merging many small blocks at once. All that is free is painted FREE in the map from
 * end to end, and one pass then puts each unbroken stretch in a bin. That is O(heap), but a word of
 * the map at a time, so it pays when a good share of the heap is to be merged.
 */
#ifndef TUNED_SWEEP_H
#define TUNED_SWEEP_H

#include "space.h"

#define LARGE_OR_FREE (UINT64_MAX / CODE_MASK * LARGE) /* the bit that they share, in each code */

/* Paints at most WORD_CODES granules. */
ALWAYS_INLINE void sweep_paint(granules place, granules count)
{
    set_codes(place, count, UINT64_MAX);
}

/* Empties the bins, and paints what they held. */
static void sweep_begin(void)
{
    for (size_t bin = 0; (bin = filled_from(&bins, bin)) != NO_LIST;) {
        granules block = bins.first[bin];
        do {
            granules end = block + free_block(block)->size;
            for (granules place = block; place < end; place += WORD_CODES)
                sweep_paint(place, lesser(end - place, WORD_CODES));
            block = free_block(block)->next;
        } while (block != bins.first[bin]);
        list_lost(&bins, bin, NONE);
    }
}

/* The first granule from `place` on with one of `bits` set in its code, after a flip. */
ALWAYS_INLINE granules scan(granules place, uint64_t flip, uint64_t bits)
{
    uint64_t found;
    while (!(found = (codes_from(place) ^ flip) & bits & MASK_OF(SMALL_MAX)))
        place += SMALL_MAX;
    return place + (granules)codes_before(found);
}

static void sweep_end(void)
{
    set_code(heap.top, LARGE); /* ends both kinds of scan */
    for (granules place = 1; (place = scan(place, 0, LARGE_OR_FREE)) != heap.top;) {
        if (code_at(place) == LARGE) {
            place += large_size(place);
            continue;
        }
        granules end = scan(place, UINT64_MAX, UINT64_MAX);
        if (end == heap.top) {
            heap.top = place;
            return;
        }
        bin_insert(place, end - place);
        place = end;
    }
}

#endif
