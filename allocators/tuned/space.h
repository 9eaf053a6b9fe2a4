/*
 * The free space: splitting and merging.
 *
 *   | 0 | used and free blocks | fresh space |
 *                              top           end, at the break
 *
 * No free block touches another, or the top.
 */
#ifndef TUNED_SPACE_H
#define TUNED_SPACE_H

#include "bins.h"
#include "map.h"

static struct {
    granules top, end;
    granules mapped;    /* how far the map reaches */
    granules room;      /* how far the top may rise: the lesser of end and mapped */
    granules map_block; /* NONE while the map is static */
    granules put_off;   /* how much it has grown to put off flushes */
} heap;

ALWAYS_INLINE granules fresh_space(void)
{
    return heap.room - heap.top;
}

/* The size of the free block that ends at `place`, or 0. */
ALWAYS_INLINE granules free_before(granules place)
{
    return code_at(place - 1) == FREE ? free_block(place - 1)->size : 0;
}

/* The size of the free block or the fresh space that starts at `place`, or 0. */
ALWAYS_INLINE granules space_at(granules place)
{
    if (place == heap.top)
        return fresh_space();
    return code_at(place) == FREE ? free_block(place)->size : 0;
}

/* Makes a stretch free, and merges it with its neighbours. */
ALWAYS_INLINE void release(granules start, granules size)
{
    granules end = start + size;
    if (code_at(start - 1) == FREE) {
        start -= free_block(start - 1)->size;
        bin_remove(start);
    }
    if (end == heap.top) {
        heap.top = start;
        return;
    }
    if (code_at(end) == FREE)
        end += bin_remove(end);
    bin_insert(start, end - start);
    set_code(start, FREE);
    set_code(end - 1, FREE);
}

OUT_OF_LINE void release_block(granules start, granules size)
{
    release(start, size);
}

/* Blocks that were freed in turn are often neighbours, and are then released as one. */
struct stretch {
    granules start, end;
};

ALWAYS_INLINE void release_gathered(struct stretch gathered)
{
    if (gathered.start)
        release(gathered.start, gathered.end - gathered.start);
}

ALWAYS_INLINE void gather(struct stretch *gathered, granules block, granules size)
{
    if (block == gathered->end) {
        gathered->end += size;
    } else if (block + size == gathered->start) {
        gathered->start = block;
    } else {
        release_gathered(*gathered);
        *gathered = (struct stretch){block, block + size};
    }
}

/* Takes `size` granules from the start of a free block or the fresh space, to be marked next. */
ALWAYS_INLINE void take(granules place, granules size)
{
    if (place == heap.top) {
        heap.top += size;
        return;
    }
    granules rest = bin_remove(place) - size;
    if (rest > 0) {
        bin_insert(place + size, rest);
        set_code(place + size, FREE);
    }
}

/* Keeps the first `size` granules of a stretch of `span` as a block, and frees the rest. */
static void trim(granules block, granules span, granules size)
{
    mark_used(block, size);
    if (span > size)
        release_block(block + size, span - size);
}

#endif
