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

struct shared_list {
    granules size, first;
};

static struct {
    granules waiting; /* the sum of all listed blocks' sizes */
    granules first[QUICK_MAX + 1];
    struct shared_list shared[SHARED_LISTS];
    uint16_t row[SMALL_MAX + 1];
} quick;

ALWAYS_INLINE void quick_clear(void)
{
#pragma GCC unroll 64
    for (size_t i = 0; i < sizeof quick; i += 64)
        memset((char *)&quick + i, 0, sizeof quick - i < 64 ? sizeof quick - i : 64);
}

ALWAYS_INLINE struct shared_list *shared_list(granules size)
{
    return &quick.shared[size * UINT32_C(0x9e3779b1) >> (32 - SHARED_BITS)];
}

ALWAYS_INLINE granules *quick_link(granules block)
{
    return address_of(block);
}

ALWAYS_INLINE void quick_push(granules *first, granules *link, granules block, granules size)
{
    *link = *first;
    *first = block;
    quick.waiting += size;
}

ALWAYS_INLINE void *quick_pop(granules *first, granules size)
{
    granules *link = quick_link(*first);
    *first = *link;
    quick.waiting -= size;
    return link;
}

/* Merges a list into the free space. Neighbours in the list are often neighbours in the heap. */
OUT_OF_LINE void release_list(granules *first, granules size)
{
    for (granules next = *first; next;) {
        granules start = next, end = next + size;
        for (next = *quick_link(next); next == end || (next + size == start && next);
             next = *quick_link(next)) {
            start = lesser(start, next);
            end += next == end ? size : 0;
        }
        COUNT(flushed, 1);
        quick.waiting -= end - start;
        release(start, end - start);
    }
    *first = NONE;
}

static void sweep_small_lists(void)
{
    sweep_begin();
    for (granules size = 1; size <= SMALL_MAX; size++) {
        for (granules block = quick.first[size]; block; block = *quick_link(block))
            sweep_add(block, size);
        quick.first[size] = NONE;
    }
    quick.waiting = 0;
    sweep_end();
}

/* Merges every waiting block into the free space. */
OUT_OF_LINE void quick_flush(void)
{
    COUNT(flushes, 1);
    for (struct shared_list *list = quick.shared; list < quick.shared + SHARED_LISTS; list++)
        if (list->first)
            release_list(&list->first, list->size);
    for (granules size = QUICK_MAX; quick.waiting > 0; size--) {
        if (size == SMALL_MAX && quick.waiting > heap.top / SWEEP_SHARE)
            sweep_small_lists();
        else if (quick.first[size])
            release_list(&quick.first[size], size);
    }
    for (granules size = 1; size <= SMALL_MAX; size++)
        quick.row[size] -= quick.row[size] / 4;
}

#endif
