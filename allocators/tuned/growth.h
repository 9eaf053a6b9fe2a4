/*
 * Growing the heap, and the map with it. A small heap's map is static. After that the map is a used
 * block, the only one that can be moved: when the heap outgrows it, or when it is in the way.
 */
#ifndef TUNED_GROWTH_H
#define TUNED_GROWTH_H

#include <limits.h>

#include "memlib.h"
#include "space.h"

#define FIRST_STEP 128 /* granules */
#define STEP_MIN 8
#define STEP_SHARE 1024 /* a step is at least the heap divided by this */

/*
 * A new map covers this share more than it must. Large blocks fill a heap in few calls, which leave
 * less time for copying maps.
 */
enum map_reserve { RESERVE_FOR_LARGE = 3, RESERVE_FOR_SMALL = 8 };

static _Alignas(uint64_t) uint8_t first_map[2304];

ALWAYS_INLINE void set_map(uint8_t *bytes, size_t count)
{
    uint64_t reach = (uint64_t)(count - MAP_MARGIN) * BYTE_CODES;
    use_map(bytes);
    heap.mapped = reach < HEAP_MAX ? (granules)reach : HEAP_MAX;
    heap.room = lesser(heap.end, heap.mapped);
}

ALWAYS_INLINE bool heap_init(void)
{
    char *start = mem_sbrk(FIRST_STEP * GRANULE);
    if (start == (void *)-1)
        return false;
    size_t padding = -(uintptr_t)start % BYTE_COVERS;
    origin = start + padding;
    heap.top = 1;
    heap.end = (granules)((FIRST_STEP * GRANULE - padding) / GRANULE);
    heap.map_block = NONE;
    heap.put_off = 0;
    set_map(first_map, sizeof first_map);
    memcpy(first_map, &(uint64_t){LAST}, sizeof(uint64_t)); /* nothing merges with granule 0 */
    free_block(NONE)->size = 0;
    classes_clear(&bins);
    return true;
}

/* Moves the break up to `end` at least. Older memlibs take an int, hence the pieces. */
ALWAYS_INLINE bool raise_break(uint64_t end)
{
    while (heap.end < end) {
        granules piece = lesser((granules)end - heap.end, INT_MAX / GRANULE);
        if (end > HEAP_MAX || mem_sbrk((intptr_t)piece * GRANULE) == (void *)-1)
            return false;
        heap.end += piece;
        heap.room = lesser(heap.end, heap.mapped);
    }
    return true;
}

/* The size of a map for a heap of `end` granules and the map itself. */
static granules map_size_for(uint64_t end, enum map_reserve reserve)
{
    return (granules)((end + end / reserve) / (BYTE_COVERS - 1)) + 3;
}

/*
 * Under huge blocks the map is nearly all junk, so this goes block by block for as long as that
 * could be the quicker way.
 */
static void copy_map(uint8_t *to)
{
    granules block = 1;
    memcpy(to, map, MAP_MARGIN);
    for (granules steps = 8 + heap.top / 16384; steps > 0 && block < heap.top; steps--) {
        memcpy(to + block / BYTE_CODES, map_byte(block), MAP_MARGIN);
        block += code_at(block) == FREE ? free_block(block)->size : used_size(block);
        to[(block - 1) / BYTE_CODES] = *map_byte(block - 1);
    }
    if (block < heap.top)
        memcpy(to + block / BYTE_CODES, map_byte(block),
               (size_t)(map_byte(heap.top) - map_byte(block)) + 1);
}

/* Moves the map into a free block, or to a place at or above the top. */
static void move_map(granules place, granules size)
{
    granules old_map = heap.map_block, old_top = heap.top;
    if (place < old_top) {
        take(place, size);
        mark_large(place, size);
    }
    copy_map(address_of(place));
    set_map(address_of(place), (size_t)size * GRANULE);
    heap.map_block = place;
    if (place >= old_top) {
        heap.top = place + size;
        mark_large(place, size);
    }
    if (place > old_top)
        release_block(old_top, place - old_top);
    if (old_map)
        release_block(old_map, large_size(old_map));
}

/* Moves the map above both the top and `floor`. What it passes over becomes free. */
OUT_OF_LINE bool lift_map(uint64_t floor)
{
    uint64_t place = floor > heap.top ? floor : heap.top;
    granules size = map_size_for(place, RESERVE_FOR_LARGE);
    if (!raise_break(place + size))
        return false;
    move_map((granules)place, size);
    return true;
}

OUT_OF_LINE bool grow_with_map(uint64_t end, enum map_reserve reserve)
{
    granules size = map_size_for(end, reserve), hole = bin_find(size);
    if (!raise_break(hole ? end : end + size))
        return false;
    move_map(hole ? hole : heap.top, size);
    return true;
}

ALWAYS_INLINE granules growth_for(granules shortfall)
{
    granules step = STEP_MIN + heap.end / STEP_SHARE;
    return shortfall > step ? shortfall : step;
}

/* Makes the fresh space at least `size`. This may move the map, and so the top. */
ALWAYS_INLINE bool grow(granules size, enum map_reserve reserve)
{
    uint64_t needed = (uint64_t)heap.top + size;
    if (unlikely(needed > heap.mapped))
        return grow_with_map(needed, reserve);
    uint64_t ample = (uint64_t)heap.end + growth_for(0);
    return raise_break(needed > ample ? needed : ample) || raise_break(needed);
}

/* Moves the map away if it parts the space for a much larger block. Returns the space, or NONE. */
ALWAYS_INLINE granules displace_map(granules size)
{
    granules block = heap.map_block;
    if (!block || size / 2 < large_size(block))
        return NONE;
    granules start = block - free_before(block), end = block + large_size(block);
    bool helps = end == heap.top ? block - start > size / 8 : end + space_at(end) - start >= size;
    return helps && lift_map((uint64_t)start + size) ? start : NONE;
}

#endif
