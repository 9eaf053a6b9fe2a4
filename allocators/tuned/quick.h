/*
 * The quick lists: freed blocks that wait, unmerged, for the next request of their exact size.
 * To the map and to their neighbours they are still in use.
 *
 *   first[size] -> | next ...... | -> | next ...... | -> NONE
 *
 * Sizes up to QUICK_MAX have a list each. Larger ones share a few: each list belongs to the size
 * that asked last, so a size that a program repeats gets a list, and the others are merged at once.
 */
#ifndef TUNED_QUICK_H
#define TUNED_QUICK_H

#include "sweep.h"

#ifndef QUICK_MAX
#define QUICK_MAX 64
#endif
#ifndef SHARED_BITS
#define SHARED_BITS 4
#endif
#define SHARED_LISTS (1 << SHARED_BITS)
#ifndef SWEEP_SHARE
#define SWEEP_SHARE 16
#endif

struct waiting_block {
    struct waiting_block *next;
} __attribute__((may_alias));

static struct {
    struct waiting_block *first[QUICK_MAX + 1 + SHARED_LISTS];
    granules shared_size[SHARED_LISTS];
    granules waiting; /* the sum of all listed blocks' sizes */
    uint16_t row[SMALL_MAX + 1];
} quick;

ALWAYS_INLINE void quick_clear(void)
{
#pragma GCC unroll 64
    for (size_t i = 0; i < sizeof quick; i += 64)
        memset((char *)&quick + i, 0, sizeof quick - i < 64 ? sizeof quick - i : 64);
}

#define SHARED (QUICK_MAX + 1)
ALWAYS_INLINE size_t shared_list(granules size)
{
    return size * UINT32_C(0x9e3779b1) >> (32 - SHARED_BITS);
}

ALWAYS_INLINE void quick_push(size_t list, struct waiting_block *block, granules size)
{
    block->next = quick.first[list];
    quick.first[list] = block;
    quick.waiting += size;
}

ALWAYS_INLINE void *quick_pop(size_t list, granules size)
{
    struct waiting_block *block = quick.first[list];
    quick.first[list] = block->next;
    quick.waiting -= size;
    return block;
}

/* Merges a list into the free space. Neighbours in the list are often neighbours in the heap. */
OUT_OF_LINE void release_list(size_t list, granules size)
{
    for (struct waiting_block *block = quick.first[list]; block;) {
        granules start = place_of(block), end = start + size;
        for (block = block->next; block; block = block->next) {
            if (place_of(block) == end)
                end += size;
            else if (place_of(block) == start - size)
                start -= size;
            else
                break;
        }
        COUNT(flushed, 1);
        quick.waiting -= end - start;
        release(start, end - start);
    }
    quick.first[list] = NULL;
}

static void sweep_small_lists(void)
{
    sweep_begin();
    for (granules size = 1; size <= SMALL_MAX; size++) {
        for (struct waiting_block *block = quick.first[size]; block; block = block->next)
            sweep_add(place_of(block), size);
        quick.first[size] = NULL;
    }
    quick.waiting = 0;
    sweep_end();
}

/* Merges every waiting block into the free space. */
OUT_OF_LINE void quick_flush(void)
{
    COUNT(flushes, 1);
    for (size_t list = 0; list < SHARED_LISTS; list++)
        if (quick.first[SHARED + list])
            release_list(SHARED + list, quick.shared_size[list]);
    for (granules size = QUICK_MAX; quick.waiting > 0; size--) {
        if (size == SMALL_MAX && quick.waiting > heap.top / SWEEP_SHARE)
            sweep_small_lists();
        else if (quick.first[size])
            release_list(size, size);
    }
    for (granules size = 1; size <= SMALL_MAX; size++)
        quick.row[size] -= quick.row[size] / 4;
}

#endif
