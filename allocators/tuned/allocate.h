/* Cutting new blocks, when no quick list has one. */
#ifndef TUNED_ALLOCATE_H
#define TUNED_ALLOCATE_H

#include "quick.h"

#ifndef WAIT_SHARE
#define WAIT_SHARE 48
#endif
#ifndef WAIT_MIN
#define WAIT_MIN 32
#endif
#ifndef ROW_STEP
#define ROW_STEP 1
#endif
#ifndef ROW_MAX
#define ROW_MAX 512
#endif

/* Finds a free block, or else the top, with `size` granules to give. NONE if memory is out. */
OUT_OF_LINE granules make_space(granules size)
{
    for (bool flush = quick.waiting > WAIT_MIN + heap.end / WAIT_SHARE;; flush = true) {
        granules block = NONE;
        if (flush) {
            quick_flush();
            block = bin_find(size);
        }
        if (block || (block = bin_search(size)))
            return block;
        if (fresh_space() >= size || grow(size))
            return heap.top;
        if (flush)
            return NONE;
    }
}

ALWAYS_INLINE void *cut_large(granules block, granules size)
{
    mark_large(block, size);
    return address_of(block);
}

OUT_OF_LINE void *split_large(granules block, granules size)
{
    take_from(block, size);
    return cut_large(block, size);
}

ALWAYS_INLINE void *fresh_large(granules size)
{
    heap.top += size;
    return cut_large(heap.top - size, size);
}

OUT_OF_LINE void *grow_large(granules size)
{
    granules block = make_space(size);
    return !block ? NULL : block == heap.top ? fresh_large(size) : split_large(block, size);
}

ALWAYS_INLINE void *allocate_large(granules size)
{
    COUNT(larges, 1);
    granules block = bin_find(size);
    if (block)
        return split_large(block, size);
    return fresh_space() >= size ? fresh_large(size) : grow_large(size);
}

OUT_OF_LINE void *allocate_medium(granules size)
{
    return allocate_large(size);
}

OUT_OF_LINE void *take_over(size_t list, granules size)
{
    release_list(SHARED + list, quick.shared_size[list]);
    quick.shared_size[list] = 0;
    return allocate_medium(size);
}

ALWAYS_INLINE void *allocate_shared(granules size)
{
    size_t list = shared_list(size);
    if (quick.first[SHARED + list])
        return likely(quick.shared_size[list] == size) ? quick_pop(SHARED + list, size) : take_over(list, size);
    quick.shared_size[list] = size <= heap.end / 16 ? size : 0;
    return allocate_large(size);
}

/* Cuts a row of small blocks, returns the first and lists the others. */
OUT_OF_LINE void *cut_row(granules size, granules block)
{
    if (!block && !(block = fresh_space() >= size ? heap.top : make_space(size)))
        return NULL;
    granules space = block == heap.top ? fresh_space() : free_block(block)->size;
    granules row = quick.row[size];
    quick.row[size] = (uint16_t)(row + (row <= space && row < ROW_MAX ? ROW_STEP : 0));
    row = lesser(row + heap.end / 8192, space);
    if (row < 2 * size) {
        take(block, size);
        mark_small(block, size);
        return address_of(block);
    }
    row -= row % size;
    take(block, row);
    mark_row(block, block + row, size);
    char *first = address_of(block), *end = address_of(block + row);
    size_t bytes = (size_t)size * GRANULE;
    struct waiting_block *next = NULL;
    for (char *at = end - bytes; at > first; at -= bytes) {
        ((struct waiting_block *)at)->next = next;
        next = (struct waiting_block *)at;
    }
    quick.first[size] = next;
    quick.waiting += row - size;
    return first;
}

OUT_OF_LINE void *allocate_small(granules size)
{
    COUNT(refills, 1);
    granules block = bin_find(size);
    if (block || fresh_space() < size || quick.row[size] >= 2 * size)
        return cut_row(size, block);
    quick.row[size] += ROW_STEP;
    block = heap.top;
    heap.top += size;
    mark_small(block, size);
    return address_of(block);
}

#endif
