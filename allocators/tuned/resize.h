/* Resizing a block where it lies. */
#ifndef TUNED_RESIZE_H
#define TUNED_RESIZE_H

#include "allocate.h"

/* A growing block gets this share of its size extra, so that most small steps cost nothing. */
#define HEADROOM_SHARE 128

/* Keeps the first `size` granules of a stretch of `span` as a block, and frees the rest. */
static void trim(granules block, granules span, granules size)
{
    mark_used(block, size);
    if (span > size)
        release(block + size, span - size);
}

/* Is the map all that stands between `place` and the top? */
static bool only_map_above(granules place)
{
    place += free_after(place);
    return place == heap.map_block && place + used_size(place) == heap.top;
}

/* Tries to make at least `extra` granules free or fresh at `place` by growing the heap. */
static bool grow_at(granules place, granules extra)
{
    uint64_t end = (uint64_t)place + extra;
    if (place == heap.top && end <= heap.mapped)
        return grow(extra);
    return move_map(end > heap.top ? end : heap.top, 0);
}

ALWAYS_INLINE granules space_at(granules place)
{
    return place == heap.top ? fresh_space() : free_after(place);
}

/* Grows a block into its neighbours. Returns its new place, or NONE. */
static granules extend(granules block, granules old_size, granules size)
{
    granules after = block + old_size, extra = size - old_size;
    if (space_at(after) < extra) {
        bool last =
            after == heap.top || (only_map_above(after) && old_size > used_size(heap.map_block));
        if (last && old_size > SMALL_MAX && quick.waiting < old_size / 64)
            quick_flush();
        granules before = free_before(block), above = lesser(space_at(after), extra);
        granules left = last ? lesser(before, 16 + size / 256) : 0, slide = before - left;
        if (slide + above >= extra && slide >= old_size / 16) {
            bin_remove(block - before);
            if (left)
                bin_insert(block - before, left);
            if (above)
                take(after, above);
            memmove(address_of(block - slide), address_of(block), (size_t)old_size * GRANULE);
            trim(block - slide, slide + old_size + above, size);
            return block - slide;
        }
        if (!last || bin_find(size) || !grow_at(after, extra))
            return NONE;
    }
    take(after, extra);
    mark_used(block, size);
    return block;
}

#endif
