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

ALWAYS_INLINE granules find_space(granules size)
{
    granules block = bin_find(size);
    return block ? block : fresh_space() >= size ? heap.top : make_space(size);
}

OUT_OF_LINE void *allocate_large(granules size)
{
    COUNT(larges, 1);
    granules block = find_space(size);
    if (!block)
        return NULL;
    take(block, size);
    mark_large(block, size);
    return address_of(block);
}

OUT_OF_LINE void *allocate_shared(granules size)
{
    struct shared_list *list = shared_list(size);
    if (unlikely(list->first))
        release_list(&list->first, list->size);
    list->size = size <= heap.end / 16 ? size : 0;
    return allocate_large(size);
}

/* Cuts a row of small blocks, returns the first and lists the others. */
OUT_OF_LINE void *allocate_small(granules size)
{
    COUNT(refills, 1);
    granules block = find_space(size);
    if (!block)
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
    granules *link = &quick.first[size];
    for (granules next = block + size; next < block + row; next += size) {
        *link = next;
        link = quick_link(next);
    }
    *link = NONE;
    quick.waiting += row - size;
    return address_of(block);
}

#endif
