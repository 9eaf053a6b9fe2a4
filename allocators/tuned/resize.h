/* Growing a block into the space around it. */
#ifndef TUNED_RESIZE_H
#define TUNED_RESIZE_H

#include "allocate.h"

/* Is nothing in use above a block, but perhaps a map that is cheaper to move than it is? */
static bool is_highest(granules block, granules size)
{
    granules after = block + size;
    if (after == heap.top)
        return true;
    after += space_at(after);
    return after == heap.map_block && after + large_size(after) == heap.top &&
           large_size(after) < size;
}

/* Makes room for `extra` granules after the highest block. */
static bool grow_above(granules place, granules extra)
{
    uint64_t end = (uint64_t)place + extra;
    return place == heap.top && end <= heap.mapped ? grow(extra, RESERVE_FOR_LARGE) : lift_map(end);
}

/*
 * Slides a block down into the free block before it, if that makes it fit and is worth the copy.
 * The highest block leaves a little below it: otherwise the next small block would land on top of
 * it, and it would have to move whole.
 */
static granules slide_down(granules block, granules old_size, granules size, bool highest)
{
    granules before = free_before(block), after = block + old_size;
    granules left = highest ? lesser(before, STEP_MIN + size / BIG_SHARE) : 0;
    granules distance = before - left, above = lesser(space_at(after), size - old_size);
    if (distance + old_size + above < size || distance < old_size / 16)
        return NONE;
    granules start = block - before, place = block - distance;
    bin_remove(start);
    if (above > 0)
        take(after, above);
    memmove(address_of(place), address_of(block), (size_t)old_size * GRANULE);
    mark_used(place, size);
    if (left > 0)
        release_block(start, left);
    trim(place, distance + old_size + above, size);
    return place;
}

/* Returns the block's new place, or NONE if it has to be moved elsewhere. */
static granules extend(granules block, granules old_size, granules size)
{
    granules after = block + old_size, extra = size - old_size;
    if (space_at(after) < extra && is_big(size)) {
        spares_flush();
        if (quick.total > 0 && is_highest(block, old_size))
            quick_flush();
    }
    if (space_at(after) < extra) {
        bool highest = is_highest(block, old_size);
        granules place = slide_down(block, old_size, size, highest);
        if (place || !highest || bin_find(size) || !grow_above(after, extra))
            return place;
    }
    take(after, extra);
    mark_used(block, size);
    return block;
}

#endif
