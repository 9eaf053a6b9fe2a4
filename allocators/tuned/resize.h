/* Growing a block into the space around it. */
#ifndef TUNED_RESIZE_H
#define TUNED_RESIZE_H

#include "reclaim.h"

#define SLIDE_SHARE 16 /* a block is not copied to gain less than this share of its size */
#define JOIN_MAX 1024  /* nor is a larger one copied just to join two holes */
#define LEFT_MIN 16
#define LEFT_SHARE 256
#define LEFT_FACTOR 3  /* room for what was on top, its successor, and one to spare */
#define ON_TOP_SHARE 8 /* up to this share of a block, what lies above it is "on top" */

/* What the highest block leaves below it. It doubles whenever small blocks got on top after all. */
static granules left_for_others;

/* The first place from `place` on that is not in a hole, or the top. */
static granules skip_hole(granules place)
{
    return place == heap.top ? place : place + space_at(place);
}

/* Where the free space above a block ends. The map counts as free if it is the smaller to move. */
static granules reach_of(granules block, granules size)
{
    struct stretch next = growth.map;
    bool map_is_next = next.start && length_of(next) < size &&
                       next.start - free_before(next.start) == block + size;
    return skip_hole(map_is_next ? next.end : block + size);
}

/* Makes room for `extra` granules at `place`, by growing the heap or moving the map. */
static bool grow_above(granules place, granules extra)
{
    granules end = place + extra;
    return place == heap.top && end <= heap.mapped ? grow(extra, USUAL_RESERVE) : lift_map(end);
}

/*
 * Slides a block down into the free space before it, if that makes it fit and is worth the copy.
 * The highest block leaves a little below it: otherwise the next small block would land on top of
 * it, and it would have to move whole.
 */
static granules slide_down(granules block, granules old_size, granules size, bool highest)
{
    granules before = free_before(block), after = block + old_size;
    granules left =
        highest ? lesser(before, greater(LEFT_MIN + size / LEFT_SHARE, left_for_others)) : 0;
    granules distance = before - left, above = lesser(space_at(after), size - old_size);
    if (distance + old_size + above < size || distance < old_size / SLIDE_SHARE)
        return NONE;
    granules start = take_before(block), place = block - distance;
    if (above > 0)
        take(after, above);
    memmove(address_of(place), address_of(block), old_size * GRANULE);
    mark_used(place, size);
    if (left > 0)
        release(start, place);
    trim(place, distance + old_size + above, size);
    return place;
}

/*
 * What waits may hide room for a block, beside it or elsewhere. A heap in which blocks grow does
 * not stay busy: between spares they would be copied at every step, and end as spares that no
 * request asks for.
 */
static void merge_around(granules block, granules old_size, granules size)
{
    calm_down();
    if (is_stock(block + old_size))
        give_up(&heap.stock);
    if (reach_of(block, old_size) != heap.top)
        return;
    bool could_slide = size > big_step() && block > old_size / SLIDE_SHARE;
    sweep_if_due(could_slide ? size : size - old_size);
}

/* A block that was nearly the highest has to move. Next time, leave room for what was on top. */
static void note_what_is_on_top(granules after, granules size)
{
    granules on_top = heap.top - after;
    if (on_top <= size / ON_TOP_SHARE)
        left_for_others = lesser(2 * left_for_others + LEFT_MIN, LEFT_FACTOR * on_top);
}

/* Sliding such a block down joins the holes. Else each may be too small for the next to grow. */
static bool parts_two_holes(granules block, granules size)
{
    return size <= JOIN_MAX && block + size != heap.top && follows_free(block);
}

/* Returns the block's new place, or NONE if it has to be moved elsewhere. */
static granules extend(granules block, granules old_size, granules size)
{
    granules after = block + old_size, extra = size - old_size, place;
    if (space_at(after) < extra)
        merge_around(block, old_size, size);
    else if (parts_two_holes(block, old_size) && (place = slide_down(block, old_size, size, false)))
        return place;
    if (space_at(after) < extra) {
        granules reach = reach_of(block, old_size);
        place = slide_down(block, old_size, size, reach == heap.top);
        if (place)
            return place;
        if (reach != heap.top && reach - after < extra) {
            note_what_is_on_top(after, size);
            return NONE;
        }
        /* A hole that would do is better than a larger heap. */
        if (bin_find(size) || !grow_above(after, extra))
            return NONE;
    }
    take(after, extra);
    mark_used(block, size);
    return block;
}

#endif
