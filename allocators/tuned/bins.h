/*
 * The bins: free blocks by size class, each class in a doubly linked ring.
 *
 *   | next  previous  bin  size | ...... | ....  ....  ....  size |
 *     first granule                        last granule (may be the first)
 */
#ifndef TUNED_BINS_H
#define TUNED_BINS_H

#include "classes.h"

#define BIN_PART_BITS 3
#define EXACT_BINS 32          /* smaller sizes have a bin each */
#define LAST_BIN (NO_LIST - 1) /* takes all sizes from 1.75 MiB up */

struct free_block {
    granules next, previous;
    uint32_t bin;
    granules size;
};
_Static_assert(sizeof(struct free_block) == GRANULE, "any granule can be a free block");

static struct classes bins;

ALWAYS_INLINE struct free_block *free_block(granules place)
{
    return address_of(place);
}

ALWAYS_INLINE size_t bin_of(granules size)
{
    size_t bin = EXACT_BINS + parts_between(EXACT_BINS, size, BIN_PART_BITS);
    return size < EXACT_BINS ? size : bin < LAST_BIN ? bin : LAST_BIN;
}

ALWAYS_INLINE void bin_insert(granules block, granules size)
{
    struct free_block *at = free_block(0);
    size_t bin = bin_of(size);
    granules next = bins.first[bin] ? bins.first[bin] : block;
    at[block].previous = block;
    granules previous = at[next].previous;
    at[block].next = next;
    at[block].previous = previous;
    at[block].bin = (uint32_t)bin;
    at[block].size = at[block + size - 1].size = size;
    at[next].previous = at[previous].next = block;
    list_gained(&bins, bin, block);
}

/* Returns the block's size. */
ALWAYS_INLINE granules bin_remove(granules block)
{
    struct free_block *at = free_block(0), gone = at[block];
    at[gone.next].previous = gone.previous;
    at[gone.previous].next = gone.next;
    granules first = bins.first[gone.bin], heir = gone.next == block ? NONE : gone.next;
    list_lost(&bins, gone.bin, first == block ? heir : first);
    return gone.size;
}

/*
 * A free block of at least `size`, nearly the smallest; or NONE. Of the size's own bin, where not
 * all may fit, it tries only the first block (an empty bin gives granule 0, whose size is 0).
 */
ALWAYS_INLINE granules bin_find(granules size)
{
    if (size < EXACT_BINS)
        return bins.first[filled_from(&bins, size)];
    size_t bin = bin_of(size);
    return bins.first[filled_from(&bins, bin + (free_block(bins.first[bin])->size < size))];
}

/* Tries more of the size's own bin. It turns the ring, so the next search goes on from there. */
ALWAYS_INLINE granules bin_search(granules size, granules tries)
{
    granules *first = &bins.first[bin_of(size)], start = *first;
    while (start && tries-- > 0 && (*first = free_block(*first)->next) != start)
        if (free_block(*first)->size >= size)
            return *first;
    return NONE;
}

#endif
