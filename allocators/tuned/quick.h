/*
 * The quick lists: freed blocks that wait, unmerged, for the next request of their exact size.
 * To the map and to their neighbours they are still in use.
 *
 *   first[size] -> | next ...... | -> | next ...... | -> NONE
 */
#ifndef TUNED_QUICK_H
#define TUNED_QUICK_H

#include "heap.h"

#ifndef QUICK_MAX
#define QUICK_MAX 256
#endif
#ifndef WAIT_SHARE
#define WAIT_SHARE 64
#endif
#ifndef WAIT_MIN
#define WAIT_MIN 32
#endif
#ifndef ROW_SHARE
#define ROW_SHARE 256
#endif
#ifndef ROW_MIN
#define ROW_MIN 16
#endif

static struct {
    granules waiting; /* the sum of their sizes */
    granules first[QUICK_MAX + 1];
    uint8_t demand[SMALL_MAX + 1];
} quick;

ALWAYS_INLINE granules *quick_link(granules block)
{
    return address_of(block);
}

ALWAYS_INLINE void quick_push(granules block, granules size)
{
    *quick_link(block) = quick.first[size];
    quick.first[size] = block;
    quick.waiting += size;
}

ALWAYS_INLINE void *quick_pop(size_t size)
{
    granules *link = quick_link(quick.first[size]);
    quick.first[size] = *link;
    quick.waiting -= (granules)size;
    return link;
}

/* Merges every waiting block into the free space. */
OUT_OF_LINE void quick_flush(void)
{
    COUNT(flushes, 1);
    for (granules size = 1; quick.waiting > 0; size++) {
        for (granules block = quick.first[size], next; block; block = next) {
            next = *quick_link(block);
            quick.waiting -= size;
            release(block, size);
            COUNT(flushed, 1);
        }
        quick.first[size] = NONE;
    }
    for (granules size = 1; size <= SMALL_MAX; size++)
        quick.demand[size] /= 2;
}

/* Finds a free block, or else the top, with `size` granules to give. NONE if memory is out. */
OUT_OF_LINE granules make_space(granules size)
{
    for (bool flush = quick.waiting > WAIT_MIN + heap.end / WAIT_SHARE;; flush = true) {
        if (flush) {
            quick_flush();
            granules block = bin_find(size);
            if (block)
                return block;
        }
        if (fresh_space() >= size || grow(size))
            return heap.top;
        if (flush)
            return NONE;
    }
}

ALWAYS_INLINE granules find_space(granules size)
{
    granules block = bin_find(size);
    return block ? block : fresh_space() >= size ? heap.top : make_space(size);
}

ALWAYS_INLINE void take(granules place, granules size)
{
    if (place == heap.top)
        heap.top += size;
    else
        take_from(place, size);
}

OUT_OF_LINE void *allocate(granules size)
{
    COUNT(larges, 1);
    granules block = find_space(size);
    if (!block)
        return NULL;
    take(block, size);
    mark_used(block, size);
    return address_of(block);
}

/* Cuts a row of small blocks, returns the first and lists the others. */
OUT_OF_LINE void *refill(granules size)
{
    COUNT(refills, 1);
    granules block = find_space(size);
    if (!block)
        return NULL;
    granules count = quick.demand[size] / 2U + 1;
    if (count * size < ROW_MIN + heap.end / ROW_SHARE && count < 100)
        quick.demand[size] += (uint8_t)(count / 2 + 1);
    granules space = block == heap.top ? fresh_space() : free_block(block)->size;
    if (count * size > space)
        count = space / size;
    take(block, count * size);
    mark_row(block, size, count);
    for (granules i = count - 1; i > 0; i--)
        quick_push(block + i * size, size);
    return address_of(block);
}

#endif
