/* Serving a request for a small block whose quick list is empty. */
#ifndef TUNED_SMALL_H
#define TUNED_SMALL_H

#include "large.h"

/* The stock takes a little from the fresh space, and more from a hole. */
#define STOCK_MIN 24
#define STOCK_SHARE 512
#define STOCK_MAX 512
#define HOLE_FACTOR 4

/* Longish sizes are many and each is rare, so they take a waiting block that is a little larger. */
#define NEAR_MIN 16
#define NEAR_SHARE 8
#define NEAR_WAITING_SHARE 8 /* but not after a mass free, when all blocks would get the slack */
_Static_assert(NEAR_MIN <= ESCAPE, "the list that stands in for ESCAPE's is looked at");

#define ALONE_MIN 20 /* from this size up, one block is no reason to replace the stock */

/* When holes are this share of the heap, tiny blocks go low, and not between the large ones. */
#define RIDDLED_SHARE 24
#define TINY_MAX 8

ALWAYS_INLINE granules stock_wanted(granules size, granules row)
{
    return greater(lesser(STOCK_MIN + heap.end / STOCK_SHARE, STOCK_MAX), greater(size, row));
}

ALWAYS_INLINE void *cut_from_new_stock(granules start, granules end, granules size, granules row)
{
    stock_up(start, end);
    return is_row(size, row) ? cut_row(size, row) : cut_single(size);
}

OUT_OF_LINE void *restock_from_hole(granules place, granules size, granules row)
{
    granules span = bin_remove(place), most = stock_wanted(size, row) * HOLE_FACTOR;
    if (span == size) {
        mark_small(place, size);
        return address_of(place);
    }
    if (span > most + FRAGMENT_MAX) {
        split(place, span, most);
        span = most;
    }
    return cut_from_new_stock(place, place + span, size, row);
}

OUT_OF_LINE void *restock_from_top(granules size, granules row)
{
    granules start = heap.top;
    heap.top += lesser(stock_wanted(size, row), fresh_space());
    return cut_from_new_stock(start, heap.top, size, row);
}

OUT_OF_LINE void *grow_and_restock(granules size, granules row)
{
    granules place = make_space(size, stock_wanted(size, row));
    if (likely(place == heap.top))
        return restock_from_top(size, row);
    return place ? restock_from_hole(place, size, row) : NULL;
}

/*
 * Returns bin_for(size), after merging the overlooked fragments that it would have found. Each is
 * really the end of a hole, which a block in it would hem in.
 */
ALWAYS_INLINE size_t merge_overlooked(granules size)
{
    size_t bin;
    while (unlikely((bin = bin_for(size)) <= FRAGMENT_MAX && follows_free(bins.first[bin]))) {
        granules fragment = bins.first[bin];
        release(fragment, fragment + bin_pop(bin));
    }
    return bin;
}

OUT_OF_LINE void *merge_overlooked_and_cut(granules size)
{
    give_up(&heap.pending);
    merge_overlooked(size);
    return allocate_alone(size);
}

ALWAYS_INLINE void *find_stock(granules size, granules row)
{
    size_t bin = merge_overlooked(size);
    if (bin == NO_BIN)
        return fresh_space() >= size ? restock_from_top(size, row) : grow_and_restock(size, row);
    bool go_low = size <= TINY_MAX && bins.total > heap.end / RIDDLED_SHARE;
    return restock_from_hole(go_low ? lowest_from(bin) : bins.first[bin], size, row);
}

OUT_OF_LINE void *merge_and_restock(granules size, granules row)
{
    give_up(&heap.pending);
    give_up(&heap.stock);
    return find_stock(size, row);
}

/* Replaces the stock, and cuts a block or a row from it. */
OUT_OF_LINE void *restock(granules size, granules row)
{
    if (returns_to_top(heap.stock.start, heap.stock.end))
        heap.stock = (struct stretch){NONE, NONE};
    bool must_merge = heap.pending.start || length_of(heap.stock) > 0;
    return must_merge ? merge_and_restock(size, row) : find_stock(size, row);
}

OUT_OF_LINE void *allocate_small(granules size)
{
    if (unlikely(size >= NEAR_MIN)) {
        size = legal_size(size);
        granules most =
            quick_total() <= heap.end / NEAR_WAITING_SHARE ? size + size / NEAR_SHARE : size;
        for (granules near = size; near <= lesser(most, SMALL_MAX); near++)
            if (quick.first[near])
                return quick_pop(near);
    }
    granules row = demand_raise(size), left = length_of(heap.stock);
    if (likely(!is_row(size, row))) {
        if (likely(left >= size))
            return cut_single(size);
        if (size > FRAGMENT_MAX)
            return allocate_alone(size);
        return size >= ALONE_MIN ? merge_overlooked_and_cut(size) : restock(size, row);
    }
    /* A stock at the top is easily made long enough for the whole row. */
    row = lesser(row, ROW_MAX);
    bool enough = left >= (heap.stock.end == heap.top ? row : size);
    return enough ? cut_row(size, row) : restock(size, row);
}

#endif
