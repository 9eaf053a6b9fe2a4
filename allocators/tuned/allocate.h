/*
 * Finding a block when no list has one. This is where speed is traded for space: each limit on
 * waste is a share of the heap, so that it costs the same few points at any heap size.
 */
#ifndef TUNED_ALLOCATE_H
#define TUNED_ALLOCATE_H

#include "growth.h"
#include "spares.h"
#include "sweep.h"

/* The heap does not grow while more than these shares of it wait unmerged. */
#define QUICK_WASTE_SHARE 32
#define QUICK_WASTE_MIN 64
#define BUSY_WASTE_SHARE 10

#define BIG_STEP_SHARE 64 /* nor by more than this share, while anything waits */
#define BIG_STEP_MIN 64
#define BIG_BLOCK_SHARE 16 /* a block above this share is placed only once the spares are merged \
                            */
#define SORT_SHARE 16      /* growth by this share of the holes passed over pays for a sort */

/* The stock takes a little from the fresh space, and more from a hole. */
#define FRESH_STOCK_MIN 24
#define FRESH_STOCK_SHARE 1024
#define FRESH_STOCK_MAX 512
#define HOLE_STOCK_FACTOR 8

/* When holes are this share of the heap, tiny blocks go low, and not between the large ones. */
#define RIDDLED_SHARE 16
#define TINY_MAX 8

/* A free block or the top, with `size` granules to give; or NONE. */
ALWAYS_INLINE granules find_space(granules size)
{
    granules place = bin_find(size);
    return place ? place : fresh_space() >= size ? heap.top : NONE;
}

/* Could merging everything yield `size`? */
ALWAYS_INLINE bool could_merge(granules size)
{
    return quick_total() + spares.total + bins.total + fresh_space() >= size;
}

ALWAYS_INLINE granules unswept(void)
{
    return quick_total() + heap.chipped;
}

ALWAYS_INLINE bool is_big_step(granules step)
{
    return step > BIG_STEP_MIN + heap.end / BIG_STEP_SHARE;
}

/* Is a sweep better than growth by `step`? */
ALWAYS_INLINE bool sweep_is_due(granules step)
{
    return unswept() > (is_big_step(step) ? 0 : QUICK_WASTE_MIN + heap.end / QUICK_WASTE_SHARE);
}

/* While the heap is busy, the spares may waste much. Growth ends that, if frees do not keep up. */
ALWAYS_INLINE bool flush_is_due(granules size)
{
    if (likely(!spares.busy_max))
        return spares.total > 0;
    if (press(0, RELIEF_OF_GROWTH) == 0) {
        spares_flush();
        spares.busy_max = 0;
        return true;
    }
    stay_busy();
    return spares.total > (may_wait(size) ? heap.end / BUSY_WASTE_SHARE : 0);
}

/* Sorts the size's own bin, where the first block may hide others that fit. */
OUT_OF_LINE granules search_bin(granules size)
{
    granules passed_over = bin_sort(size);
    growth.next_sort = heap.end + passed_over / SORT_SHARE;
    return bin_find(size);
}

/* For when the heap cannot grow: tries all there is. */
OUT_OF_LINE granules last_resort(granules size)
{
    spares_flush();
    sweep(HEAP_MAX * (granules)FRAGMENT_PRICE);
    bin_sort(size);
    granules place = find_space(size);
    return place ? place : grow(size, RESERVE_FOR_SMALL) ? heap.top : NONE;
}

/* Looks for `size` in what waits or is hidden, as far as that is worth avoiding a `step`. */
ALWAYS_INLINE granules reclaim(granules size, granules step)
{
    granules place;
    if (flush_is_due(size)) {
        spares_flush();
        if ((place = find_space(size)))
            return place;
    }
    if (unlikely(sweep_is_due(step))) {
        sweep(unswept() + step);
        if ((place = find_space(size)))
            return place;
    }
    if (size < EXACT_BINS || spares.busy_max)
        return NONE;
    if (heap.end >= growth.next_sort && bins.first[shared_bin_of(size)] &&
        (place = search_bin(size)))
        return place;
    return growth.map.start && size / 2 >= length_of(growth.map) ? displace_map(size) : NONE;
}

/* For when find_space has failed. If the heap has to grow, it grows enough for `wanted`. */
ALWAYS_INLINE granules make_space(granules size, granules wanted)
{
    granules place = could_merge(size) ? reclaim(size, step_for(wanted)) : NONE;
    if (place)
        return place;
    enum map_reserve reserve = spares.busy_max     ? RESERVE_IF_BUSY
                               : size <= SMALL_MAX ? RESERVE_FOR_SMALL
                                                   : RESERVE_FOR_LARGE;
    return likely(grow(wanted, reserve)) ? heap.top : last_resort(size);
}

/* Replaces the stock, and cuts a block or a row from it. */
OUT_OF_LINE void *restock(granules size, granules row)
{
    give_up(&heap.pending);
    give_up(&heap.stock);
    granules wanted = lesser(FRESH_STOCK_MIN + heap.end / FRESH_STOCK_SHARE, FRESH_STOCK_MAX);
    wanted = greater(wanted, greater(size, row));
    size_t bin = bin_for(size);
    bool go_low = size <= TINY_MAX && bins.total > heap.end / RIDDLED_SHARE;
    granules place = go_low ? lowest_from(bin) : bins.first[bin], length;
    if (!place && !(place = fresh_space() >= size ? heap.top : make_space(size, wanted)))
        return NULL;
    if (place == heap.top) {
        length = lesser(wanted, fresh_space());
        heap.top += length;
    } else {
        granules span = bin_remove(place), most = wanted * HOLE_STOCK_FACTOR;
        length = span > most + FRAGMENT_MAX ? most : span;
        split(place, span, length);
    }
    if (length == size) {
        mark_small(place, size);
        return address_of(place);
    }
    stock_up(place, place + length);
    return row >= 2 * size ? cut_row(size, row) : cut_single(size);
}

/* For a small size whose list is empty. A stock at the top is lengthened for a whole row. */
OUT_OF_LINE void *allocate_small(granules size)
{
    if (unlikely(size == ESCAPE) && quick.first[++size])
        return quick_pop(size);
    granules row = demand_raise(size), left = length_of(heap.stock);
    if (likely(row < 2 * size))
        return likely(left >= size) ? cut_single(size) : restock(size, row);
    row = lesser(row, ROW_MAX);
    return left >= (heap.stock.end == heap.top ? row : size) ? cut_row(size, row)
                                                             : restock(size, row);
}

ALWAYS_INLINE void *cut_fresh(granules size)
{
    granules block = heap.top;
    heap.top += size;
    mark_large(block, size);
    return address_of(block);
}

OUT_OF_LINE void *cut_anywhere(granules place, granules size)
{
    if (!place)
        return NULL;
    take(place, size);
    mark_large(place, size);
    return address_of(place);
}

OUT_OF_LINE void *grow_and_cut(granules size)
{
    granules place = make_space(size, size);
    return likely(place == heap.top) ? cut_fresh(size) : cut_anywhere(place, size);
}

OUT_OF_LINE void *cut_from_bin(size_t bin, granules size)
{
    granules block = bins.first[bin];
    split(block, bin_pop(bin), size);
    mark_large(block, size);
    return address_of(block);
}

ALWAYS_INLINE void *best_fit(granules size)
{
    size_t bin = bins.total >= size ? bin_for(size) : NO_BIN;
    if (bin != NO_BIN)
        return cut_from_bin(bin, size);
    return fresh_space() >= size ? cut_fresh(size) : grow_and_cut(size);
}

ALWAYS_INLINE bool is_big_block(granules size)
{
    return size > heap.end / BIG_BLOCK_SHARE;
}

OUT_OF_LINE void *merge_and_fit(granules size)
{
    if (length_of(heap.pending) == size) {
        granules block = heap.pending.start;
        heap.pending = (struct stretch){NONE, NONE};
        mark_large(block, size);
        return address_of(block);
    }
    if (spares.total > 0 && is_big_block(size))
        spares_flush();
    give_up(&heap.pending);
    return best_fit(size);
}

/* For a large size that has no spare. */
OUT_OF_LINE void *allocate_large(granules size)
{
    if (size <= SMALL_MAX)
        __builtin_unreachable();
    bool must_merge = heap.pending.start || (spares.total > 0 && is_big_block(size));
    return must_merge ? merge_and_fit(size) : best_fit(size);
}

#endif
