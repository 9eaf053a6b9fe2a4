/*
 * The quick lists: freed small blocks that wait, unmerged, for the next request of their exact
 * size. To the map and to their neighbours they are still in use.
 *
 *   first[size] -> | next ...... | -> | next ...... | -> NULL
 *
 * The block that was freed last is held back, and joins its list at the next free. Its size comes
 * from the map, and a store to a list that is not known yet can stall later loads. When no block
 * is held, a dummy of size 0 is, which saves a test.
 */
#ifndef TUNED_QUICK_H
#define TUNED_QUICK_H

#include "map.h"

struct __attribute__((may_alias)) waiting_block {
    struct waiting_block *next;
};

static struct {
    struct waiting_block *first[SMALL_MAX + 1];
    struct waiting_block *held, dummy;
    short_granules held_size;
    granules freed;  /* the sizes of all that were ever listed by a free: a measure of activity */
    granules unused; /* freed + unused is the sum of the sizes that are listed, modulo 2^64 */
    uint64_t work;   /* since the tolerance was reviewed: 1 for a small free, more for a merge */
} quick;

/* In small pieces, which compile to plain stores and not to a slow-starting string instruction. */
ALWAYS_INLINE void quick_clear(void)
{
#pragma GCC unroll 8
    for (granules size = 1; size <= SMALL_MAX; size += 8)
        memset(&quick.first[size], 0, 8 * sizeof(void *));
    quick.held = &quick.dummy;
    quick.held_size = 0;
    quick.freed = quick.unused = quick.work = 0;
}

ALWAYS_INLINE granules quick_total(void)
{
    return quick.freed + quick.unused;
}

/* Lists the block that was held, and holds this one in its place. */
ALWAYS_INLINE void quick_hold(struct waiting_block *block, granules size)
{
    struct waiting_block *listed = quick.held;
    granules listed_size = quick.held_size;
    quick.held = block;
    quick.held_size = (short_granules)size;
    listed->next = quick.first[listed_size];
    quick.first[listed_size] = listed;
    quick.freed += listed_size;
    quick.work++;
}

ALWAYS_INLINE void *quick_pop(granules size)
{
    struct waiting_block *block = quick.first[size];
    quick.first[size] = block->next;
    quick.unused -= size;
    return block;
}

/* Fills an empty list with as many blocks as fit from `start` up to `limit`. Returns their end. */
ALWAYS_INLINE granules quick_fill(granules start, granules limit, granules size)
{
    struct waiting_block **link = &quick.first[size];
    char *block = address_of(start);
    for (char *last = address_of(limit - size); block <= last; block += size * GRANULE) {
        *link = (struct waiting_block *)block;
        link = (struct waiting_block **)block;
    }
    *link = NULL;
    quick.unused += place_of(block) - start;
    return place_of(block);
}

#endif
