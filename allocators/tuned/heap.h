/*
 * The heap: splitting, merging and growing.
 *
 *   | 0 | used and free blocks, the map among them | fresh space |
 *                                                  top           end = the break
 *
 * No free block touches another, or the top. A small heap's map is static; after that the map is
 * a used block like any other, and moves to the top whenever the heap outgrows it.
 */
#ifndef TUNED_HEAP_H
#define TUNED_HEAP_H

#include <limits.h>

#include "bins.h"
#include "memlib.h"

#define HEAP_MAX (UINT32_MAX - 256) /* 64 GiB */
#define FIRST_MAP_BYTES 2048
#ifndef STEP_MIN
#define STEP_MIN 16
#endif
#ifndef STEP_SHARE
#define STEP_SHARE 256
#endif
#ifndef MAP_SHARE
#define MAP_SHARE 3
#endif

static struct {
    granules top, end;
    granules mapped;    /* how far the map reaches; top never passes it */
    granules room;      /* the lesser of end and mapped */
    granules map_block; /* NONE while the map is static */
} heap;

static _Alignas(uint64_t) uint8_t first_map[FIRST_MAP_BYTES];

/* Two words may be read at any granule up to the top, so a map's last two cover nothing. */
ALWAYS_INLINE uint64_t reach_of_map(uint64_t bytes)
{
    return bytes * BYTE_CODES - 2 * WORD_CODES;
}

ALWAYS_INLINE bool heap_init(void)
{
    char *start = mem_sbrk((intptr_t)STEP_MIN * GRANULE);
    if (start == (void *)-1)
        return false;
    origin = start + -(uintptr_t)start % GRANULE;
    free_block(NONE)->size = 0;
    map = first_map;
    memcpy(map, &(uint64_t){LAST}, sizeof(uint64_t));
    heap.top = 1;
    heap.end = heap.room = STEP_MIN - (origin != start);
    heap.mapped = (granules)reach_of_map(sizeof first_map);
    heap.map_block = NONE;
    bins_clear();
    return true;
}

ALWAYS_INLINE bool is_free(granules place)
{
    return place != heap.top && code_at(place) == FREE;
}

/* The size of the free block that ends at `place`, or 0. */
ALWAYS_INLINE granules free_before(granules place)
{
    return code_at(place - 1) == FREE ? free_block(place - 1)->size : 0;
}

/* The size of the free block that starts at `place`, or 0. */
ALWAYS_INLINE granules free_after(granules place)
{
    return is_free(place) ? free_block(place)->size : 0;
}

/* Makes a stretch free, merging it with its neighbours. */
ALWAYS_INLINE void release(granules block, granules size)
{
    granules after = block + size;
    if (code_at(block - 1) == FREE) {
        block -= free_block(block - 1)->size;
        bin_remove(block);
    }
    if (after == heap.top) {
        heap.top = block;
        return;
    }
    if (code_at(after) == FREE)
        after += bin_remove(after);
    bin_insert(block, after - block);
}

/* Takes the first `size` granules of a free block. The caller marks them. */
ALWAYS_INLINE void take_from(granules block, granules size)
{
    granules rest = bin_remove(block) - size;
    if (rest > 0)
        bin_insert(block + size, rest);
}

/* Moves the break up to `end` at least. Older memlibs take an int, hence the pieces. */
ALWAYS_INLINE bool raise_break(uint64_t end)
{
    if (end > HEAP_MAX)
        return false;
    while (heap.end < end) {
        granules piece = lesser((granules)end - heap.end, INT_MAX / GRANULE);
        if (mem_sbrk((intptr_t)piece * GRANULE) == (void *)-1)
            return false;
        heap.end += piece;
    }
    return true;
}

/*
 * Copies the map. Under huge blocks it is nearly all junk, so this goes block by block for as long
 * as that could be the quicker way.
 */
static void copy_map(uint8_t *to)
{
    granules block = 1;
    to[0] = map[0];
    for (granules steps = heap.top / 16384; steps > 0 && block < heap.top; steps--) {
        memcpy(to + block / BYTE_CODES, map_byte(block), 16);
        block += code_at(block) == FREE ? free_block(block)->size : used_size(block);
        to[(block - 1) / BYTE_CODES] = *map_byte(block - 1);
    }
    memcpy(to + block / BYTE_CODES, map_byte(block),
           (size_t)(map_byte(heap.top) - map_byte(block)) + 1);
}

/*
 * Moves the map to `place`, at or above the top, leaving room to map `more` granules after it.
 * What is skipped becomes free.
 */
OUT_OF_LINE bool move_map(uint64_t place, granules more)
{
    uint64_t reach = place + more;
    reach += reach / MAP_SHARE < (1 << 30) ? reach / MAP_SHARE : 0;
    granules size = (granules)(reach / (GRANULE * 8 / CODE_BITS - 1)) + 3;
    if (place + size + more > HEAP_MAX || !raise_break(place + size + more))
        return false;
    granules old_map = heap.map_block, old_top = heap.top;
    heap.map_block = (granules)place;
    copy_map(address_of(heap.map_block));
    map = address_of(heap.map_block);
    reach = reach_of_map((uint64_t)size * GRANULE);
    heap.mapped = reach < HEAP_MAX ? (granules)reach : HEAP_MAX;
    heap.room = lesser(heap.end, heap.mapped);
    heap.top = heap.map_block + size;
    mark_used(heap.map_block, size);
    if (old_top < place)
        release(old_top, heap.map_block - old_top);
    if (old_map)
        release(old_map, used_size(old_map));
    return true;
}

/* Makes the fresh space at least `size`. This may move the map, and so the top. */
ALWAYS_INLINE bool grow(granules size)
{
    uint64_t needed = (uint64_t)heap.top + size;
    if (unlikely(needed > heap.mapped))
        return move_map(heap.top, size);
    uint64_t ample = (uint64_t)heap.end + STEP_MIN + heap.end / STEP_SHARE;
    bool grown = raise_break(needed > ample ? needed : ample) || raise_break(needed);
    heap.room = lesser(heap.end, heap.mapped);
    return grown;
}

ALWAYS_INLINE granules fresh_space(void)
{
    return heap.room - heap.top;
}

/* Takes `size` granules from the start of a free block or of the fresh space. */
ALWAYS_INLINE void take(granules place, granules size)
{
    if (place == heap.top)
        heap.top += size;
    else
        take_from(place, size);
}

#endif
