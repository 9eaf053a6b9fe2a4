/*
 * Finding a block when no quick list has one. This is where speed is traded for space: each limit
 * on waste is a share of the heap, so that it costs the same few points at any heap size.
 */
#ifndef TUNED_ALLOCATE_H
#define TUNED_ALLOCATE_H

#include "growth.h"
#include "spares.h"

/* The heap does not grow while more than these shares of it wait unmerged. */
#define QUICK_WASTE_SHARE 48
#define QUICK_WASTE_MIN 128
#define SPARE_WASTE_SHARE 24
#define PUT_OFF_SHARE 48
#define MASS_FREE_SHARE 8

#define BIG_SHARE 256 /* above this, one badly placed block shows in the heap's size */

/* A spare may exceed the request by these shares of it, at most and on average. */
#define SLACK_MOST 8
#define SLACK_MEAN 16
#define SLACK_SHARE 1024 /* and by no more than this share of the heap */

/* A size's rows lengthen by a step and by a share of their length, up to a share of the heap. */
#define ROW_STEP 4
#define ROW_GAIN_SHARE 32
#define ROW_SHARE 256
#define ROW_MAX 512
#define FIRST_ROW_SHARE 4096 /* a large heap can afford long rows from the start */

ALWAYS_INLINE bool is_big(granules size)
{
    return size > heap.end / BIG_SHARE;
}

ALWAYS_INLINE bool after_mass_free(void)
{
    return quick.total + spares.total > heap.end / MASS_FREE_SHARE;
}

/* After a mass free the other kind goes too, or it would cut the merged space into pieces. */
OUT_OF_LINE void flush(void (*one_kind)(void))
{
    if (after_mass_free()) {
        spares_flush();
        quick_flush();
    } else {
        one_kind();
    }
}

/* For when the heap cannot grow: tries all there is. */
OUT_OF_LINE granules last_resort(granules size)
{
    quick_flush();
    spares_flush();
    granules place = bin_find(size);
    if (place || (place = bin_search(size, HEAP_MAX)))
        return place;
    return fresh_space() >= size || grow(size, RESERVE_FOR_SMALL) ? heap.top : NONE;
}

/*
 * Merges one spare that would do, or all of them if they are worth it. After a mass free, cutting
 * them up one by one into blocks of nearly their size would leave a useless end of each.
 */
OUT_OF_LINE granules find_in_spares(granules size)
{
    size_t list = size <= SPARE_MAX ? spare_find(size < QUICK_MAX ? QUICK_MAX : size) : NO_LIST;
    if (list == NO_LIST && spares.total <= heap.end / SPARE_WASTE_SHARE)
        return NONE;
    if (list == NO_LIST || (after_mass_free() && first_spare_size(list) / 8 < size))
        flush(spares_flush);
    else
        spare_release(list);
    return bin_find(size);
}

/*
 * A flush takes time in proportion to what waits, and after a mass free the program may well ask
 * for the old sizes again. So a little growth is preferred to a long flush, but on a budget that is
 * never renewed: otherwise every phase would add to the heap.
 */
ALWAYS_INLINE bool flush_is_due(granules wanted)
{
    if (likely(quick.total <= QUICK_WASTE_MIN + heap.end / QUICK_WASTE_SHARE))
        return false;
    uint64_t spent = (uint64_t)heap.put_off + growth_for(wanted);
    if (spent > quick.total / PUT_OFF_SHARE)
        return true;
    heap.put_off = (granules)spent;
    return false;
}

/* The heap grows by a step only after the search has passed over eight times as much in holes. */
ALWAYS_INLINE granules tries_to_save(granules wanted, granules size)
{
    return 8 * (1 + growth_for(wanted) / size) + size / 256;
}

/*
 * For when bin_find and the fresh space have failed. Returns a free block or the top, with `size`
 * granules to give, or NONE. If the heap has to grow, it grows enough for `wanted`.
 */
ALWAYS_INLINE granules make_space(granules size, granules wanted)
{
    granules place;
    if (flush_is_due(wanted)) {
        flush(quick_flush);
        if ((place = bin_find(size)))
            return place;
    }
    if (spares.total >= size && (place = find_in_spares(size)))
        return place;
    if (unlikely(fresh_space() >= size))
        return heap.top;
    if ((place = bin_search(size, tries_to_save(wanted, size))))
        return place;
    if (is_big(size) && (place = displace_map(size)))
        return place;
    enum map_reserve reserve = size <= QUICK_MAX ? RESERVE_FOR_SMALL : RESERVE_FOR_LARGE;
    return likely(grow(wanted, reserve)) ? heap.top : last_resort(size);
}

ALWAYS_INLINE void *cut(granules place, granules size)
{
    take(place, size);
    mark_used(place, size);
    return address_of(place);
}

OUT_OF_LINE void *cut_block(granules place, granules size)
{
    return place ? cut(place, size) : NULL;
}

OUT_OF_LINE void *grow_and_cut(granules size)
{
    granules place = make_space(size, size);
    return place == heap.top ? cut(heap.top, size) : cut_block(place, size);
}

ALWAYS_INLINE void *best_fit(granules size)
{
    granules place = bin_find(size);
    if (place)
        return cut_block(place, size);
    return fresh_space() >= size ? cut(heap.top, size) : grow_and_cut(size);
}

/* Returns the demand for a size's next row. */
ALWAYS_INLINE uint16_t raised(granules demand)
{
    granules most = lesser(QUICK_MAX + heap.end / ROW_SHARE, ROW_MAX);
    return (uint16_t)lesser(demand + ROW_STEP + demand / ROW_GAIN_SHARE, most);
}

/*
 * Cuts a row of blocks, returns the first and lists the others. Rows share the cost of the search,
 * and keep blocks of a size together; those tend to be freed together, and then merge.
 */
OUT_OF_LINE void *cut_row(granules size, granules row)
{
    granules demand = quick.demand[size - 1], wanted = row - row % size, place = bin_find(size);
    if (!place && !(place = fresh_space() >= size ? heap.top : make_space(size, wanted)))
        return NULL;
    row = lesser(wanted, place == heap.top ? fresh_space() : free_block(place)->size);
    /* Filling small holes one by one is no sign of great demand. */
    bool in_full = (place == heap.top) | (row == wanted);
    quick.demand[size - 1] = in_full ? raised(demand) : (uint16_t)demand;
    if (row < 2 * size)
        return cut(place, size);
    row -= row % size;
    take(place, row);
    mark_row(place, place + row, size);
    quick_fill(place + size, place + row, size);
    return address_of(place);
}

/* For sizes up to QUICK_MAX. The first few of a size are cut singly. */
OUT_OF_LINE void *allocate_quick(granules size)
{
    granules demand = quick.demand[size - 1];
    granules row = demand + lesser(heap.end / FIRST_ROW_SHARE, ROW_MAX / 2);
    if (row >= 2 * size)
        return cut_row(size, row);
    quick.demand[size - 1] = raised(demand);
    return best_fit(size);
}

/* A flush of the quick lists that is long beside the request is left to flush_is_due. */
OUT_OF_LINE void *merge_and_fit(granules size)
{
    if (size <= quick.total / PUT_OFF_SHARE)
        spares_flush();
    else
        flush(spares_flush);
    return best_fit(size);
}

OUT_OF_LINE void *allocate_large(granules size)
{
    return spares.total > 0 && is_big(size) ? merge_and_fit(size) : best_fit(size);
}

/* A spare that nearly fits is given out whole. */
OUT_OF_LINE void *nearest_spare(granules size)
{
    size_t list = spare_find(size);
    granules slack = first_spare_size(list) - size;
    spares.allowance = lesser(spares.allowance + size / SLACK_MEAN, heap.end / SLACK_SHARE);
    if (list != NO_LIST && slack <= lesser(size / SLACK_MOST, spares.allowance)) {
        spares.allowance -= slack;
        spares.recent_size = first_spare_size(list);
        spares.recent_list = (granules)list;
        return address_of(spare_pop(list));
    }
    return allocate_large(size);
}

/* For sizes above QUICK_MAX that may be spares. */
ALWAYS_INLINE void *allocate_spare(granules size)
{
    size_t list = spares.recent_list;
    if (likely(size == spares.recent_size) && spares.lists.first[list] &&
        first_spare_size(list) == size)
        return address_of(spare_pop(list));
    return spares.total < size ? allocate_large(size) : nearest_spare(size);
}

#endif
