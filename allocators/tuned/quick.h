/*
 * The quick lists: freed blocks that wait, unmerged, for the next request of their exact size.
 * To the map and to their neighbours they are still in use.
 *
 *   first[size - 1] -> | next ...... | -> | next ...... | -> NULL
 *
 * The small block that was freed last is held back, and joins its list at the next such free. Its
 * size comes from the map, and a store to a list that is not known yet can stall all later loads.
 */
#ifndef TUNED_QUICK_H
#define TUNED_QUICK_H

#include "sweep.h"

#define QUICK_MAX 48
#define SWEEP_SHARE 16 /* sweep if the small blocks that wait are this share of the heap */

struct __attribute__((may_alias)) waiting_block {
    struct waiting_block *next;
};

static struct {
    struct waiting_block *first[QUICK_MAX];
    uint16_t demand[QUICK_MAX]; /* how many granules to cut when the list next runs out */
    granules total;             /* of the sizes of all that are listed */
    granules held_size;         /* 0 if no block is held */
    struct waiting_block *held;
} quick;

/* In small pieces, which compile to plain stores and not to a slow-starting string instruction. */
ALWAYS_INLINE void quick_clear(void)
{
#pragma GCC unroll 8
    for (size_t list = 0; list < QUICK_MAX; list += 8) {
        memset(&quick.first[list], 0, 8 * sizeof(void *));
        memset(&quick.demand[list], 0, 8 * sizeof(uint16_t));
    }
    quick.total = quick.held_size = 0;
}

ALWAYS_INLINE void quick_push(struct waiting_block *block, size_t size)
{
    block->next = quick.first[size - 1];
    quick.first[size - 1] = block;
    quick.total += (granules)size;
}

/* Lists the block that was held, and holds this one in its place. */
ALWAYS_INLINE void quick_hold(struct waiting_block *block, size_t size)
{
    if (likely(quick.held_size))
        quick_push(quick.held, quick.held_size);
    quick.held = block;
    quick.held_size = (granules)size;
}

ALWAYS_INLINE void *quick_pop(size_t size)
{
    struct waiting_block *block = quick.first[size - 1];
    quick.first[size - 1] = block->next;
    quick.total -= (granules)size;
    return block;
}

/* Fills an empty list with the blocks from `start` up to `end`, in the order of their addresses. */
ALWAYS_INLINE void quick_fill(granules start, granules end, granules size)
{
    struct waiting_block *next = NULL;
    for (char *block = address_of(end), *first = address_of(start); block > first;) {
        block -= (size_t)size * GRANULE;
        ((struct waiting_block *)block)->next = next;
        next = (struct waiting_block *)block;
    }
    quick.first[size - 1] = next;
    quick.total += end - start;
}

OUT_OF_LINE void release_list(granules size)
{
    struct stretch gathered = {NONE, NONE};
    for (struct waiting_block *block = quick.first[size - 1], *next; block; block = next) {
        next = block->next;
        quick.total -= size;
        gather(&gathered, place_of(block), size);
    }
    release_gathered(gathered);
    quick.first[size - 1] = NULL;
}

/* Returns the next in its list. */
ALWAYS_INLINE struct waiting_block *paint_block(struct waiting_block *block, granules size)
{
    struct waiting_block *next = block->next;
    sweep_paint(place_of(block), size);
    return next;
}

/* For when only small blocks wait. Two lists are walked at once, so their cache misses overlap. */
static void sweep_lists(void)
{
    sweep_begin();
    for (granules size = 1; size <= SMALL_MAX; size += 2) {
        struct waiting_block *one = quick.first[size - 1], *other = quick.first[size];
        while (one && other) {
            one = paint_block(one, size);
            other = paint_block(other, size + 1);
        }
        while (one)
            one = paint_block(one, size);
        while (other)
            other = paint_block(other, size + 1);
        quick.first[size - 1] = quick.first[size] = NULL;
    }
    quick.total = 0;
    sweep_end();
}

/* Merges all that waits into the free space, and forgets half of past demand. */
OUT_OF_LINE void quick_flush(void)
{
    quick_hold(NULL, 0);
    for (granules size = QUICK_MAX; quick.total > 0; size--) {
        if (size == SMALL_MAX && quick.total > heap.top / SWEEP_SHARE)
            sweep_lists();
        else if (quick.first[size - 1])
            release_list(size);
    }
    for (size_t list = 0; list < QUICK_MAX; list++)
        quick.demand[list] /= 2;
}

#endif
