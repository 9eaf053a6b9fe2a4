/*
 * The free space: splitting and merging.
 *
 *   | 0 | used and free blocks | fresh space |
 *                              top           end, at the break
 *
 * No free block touches the top. One that follows another is a fragment, which a sweep will merge.
 */
#ifndef TUNED_SPACE_H
#define TUNED_SPACE_H

#include "bins.h"
#include "map.h"

struct stretch {
    granules start, end;
};

static struct {
    granules top, end;
    granules mapped;        /* how far the map reaches */
    granules room;          /* how far the top may rise: the lesser of end and mapped */
    granules chipped;       /* the sizes of the fragments cut off since the last sweep */
    struct stretch stock;   /* where small blocks are cut; to its neighbours it is in use */
    struct stretch pending; /* freed blocks that are to be released as one; in use as well */
} heap;

ALWAYS_INLINE granules length_of(struct stretch stretch)
{
    return stretch.end - stretch.start;
}

ALWAYS_INLINE granules fresh_space(void)
{
    return heap.room - heap.top;
}

ALWAYS_INLINE bool is_stock(granules place)
{
    return place == heap.stock.start && length_of(heap.stock) > 0;
}

/* Does a free block, and no mere fragment, start at this boundary under the top? */
ALWAYS_INLINE bool is_hole(granules place)
{
    return has_free_code(place) && !is_stock(place) && free_block(place)->size > FRAGMENT_MAX;
}

/* The size of the hole or the fresh space that starts at `place`, or 0. */
ALWAYS_INLINE granules space_at(granules place)
{
    if (place == heap.top)
        return fresh_space();
    return is_hole(place) ? free_block(place)->size : 0;
}

/* How much is free right below `place`. */
static granules free_before(granules place)
{
    granules start = place;
    while (follows_free(start))
        start -= free_block(start - 1)->size;
    return place - start;
}

/* Takes that out of the bins, and returns where it starts. */
ALWAYS_INLINE granules take_before(granules place)
{
    while (follows_free(place)) {
        place -= free_block(place - 1)->size;
        bin_remove(place);
    }
    return place;
}

/* Makes a stretch free, and merges it with its neighbours. */
OUT_OF_LINE void release(granules start, granules end)
{
    start = take_before(start);
    if (end == heap.top) {
        heap.top = start;
        return;
    }
    if (is_hole(end))
        end += bin_remove(end);
    bin_insert(start, end - start);
    mark_free(start, end - start);
}

/* Releases a stretch if the fresh space is all that it has to merge with. */
ALWAYS_INLINE bool returns_to_top(granules start, granules end)
{
    if (end != heap.top || follows_free(start))
        return false;
    heap.top = start;
    return true;
}

/* Releases a stretch, which may be empty, and leaves it empty. */
ALWAYS_INLINE void give_up(struct stretch *stretch)
{
    granules start = stretch->start, end = stretch->end;
    *stretch = (struct stretch){NONE, NONE};
    if (start < end)
        release(start, end);
}

/* Takes in the pending stretch if it is a neighbour, as blocks freed in turn often are. */
ALWAYS_INLINE struct stretch join_pending(granules start, granules end)
{
    if (start == heap.pending.end || end == heap.pending.start) {
        start = lesser(start, heap.pending.start);
        end = greater(end, heap.pending.end);
        heap.pending = (struct stretch){NONE, NONE};
    }
    return (struct stretch){start, end};
}

/* Releases a stretch, by the time that the pending one is given up. */
ALWAYS_INLINE void gather(granules start, granules end)
{
    struct stretch joined = join_pending(start, end);
    give_up(&heap.pending);
    heap.pending = joined;
}

/* The block below will not see a fragment when it is freed, so enough of them call for a sweep. */
ALWAYS_INLINE void note_rest(granules rest)
{
    heap.chipped += rest <= FRAGMENT_MAX ? rest : 0;
}

/* Puts back all but the first `size` of a free block of `span` that has left its bin. */
ALWAYS_INLINE void split(granules place, granules span, granules size)
{
    granules rest = span - size;
    if (rest == 0)
        return;
    bin_insert(place + size, rest);
    mark_free_start(place + size, rest);
    note_rest(rest);
}

/* Takes `size` granules from the start of a free block or the fresh space, to be marked next. */
OUT_OF_LINE void take(granules place, granules size)
{
    if (place == heap.top)
        heap.top += size;
    else
        split(place, bin_remove(place), size);
}

/* Keeps the first `size` granules of a stretch of `span` as a block, and frees the rest. */
static void trim(granules block, granules span, granules size)
{
    mark_used(block, size);
    if (span > size)
        release(block + size, block + span);
    note_rest(span - size);
}

/* The map can be read from block to block only while fragments pass for used single granules. */
static void disguise_fragments(bool as_used)
{
    for (granules size = 0; (size = filled_from(size + 1)) <= FRAGMENT_MAX;)
        for (granules block = bins.first[size]; block; block = free_block(block)->next)
            put_bits(block, size, as_used ? UINT64_MAX : 0);
}

/* The size of whatever starts at this boundary, while fragments are disguised. */
static granules size_at(granules place)
{
    if (is_stock(place))
        return length_of(heap.stock);
    return has_free_code(place) ? free_block(place)->size : used_size(address_of(place));
}

#endif
