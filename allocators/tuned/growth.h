/*
 * Growing the heap, and the map with it. A small heap's map is static. After that the map is a used
 * block, the only one that can be moved: when the heap outgrows it, or when it is in the way.
 */
#ifndef TUNED_GROWTH_H
#define TUNED_GROWTH_H

#include "memlib.h"
#include "space.h"

#define FIRST_STEP 128 /* granules */
#define STEP_MIN 24
#define STEP_SHARE 192  /* a step is at least the heap divided by this */
#define HUGE_MIN 16384  /* the junk under a block of this size is worth skipping in a copy */
#define SKIP_SHARE 4096 /* the search for such blocks takes a step for each so many granules */

/*
 * A new map covers this share more than it must. A heap that grows in few calls has less time for
 * copying maps.
 */
enum map_reserve { HASTY_RESERVE = 1, USUAL_RESERVE = 6 };

static _Alignas(uint64_t) uint8_t first_map[1920];

static struct {
    struct stretch map; /* empty while the map is static */
    granules huge;      /* how much of the heap came in steps of HUGE_MIN or more */
} growth;

ALWAYS_INLINE void set_map(uint8_t *bytes, size_t count)
{
    use_map(bytes);
    heap.mapped = lesser((count - MAP_MARGIN) * CHAR_BIT, HEAP_MAX);
    heap.room = lesser(heap.end, heap.mapped);
}

ALWAYS_INLINE bool heap_init(void)
{
    char *start = mem_sbrk(FIRST_STEP * GRANULE);
    if (start == (void *)-1)
        return false;
    size_t padding = -(uintptr_t)start % BYTE_COVERS;
    origin = start + padding;
    memset(&heap, 0, sizeof heap);
    memset(&growth, 0, sizeof growth);
    heap.top = 1;
    heap.end = (FIRST_STEP * GRANULE - padding) / GRANULE;
    set_map(first_map, sizeof first_map);
    store_word(first_map, 1); /* nothing merges with granule 0 */
    bins_clear();
    return true;
}

ALWAYS_INLINE bool add_to_heap(granules step)
{
    if (unlikely(mem_sbrk((intptr_t)(step * GRANULE)) == (void *)-1))
        return false;
    heap.end += step;
    heap.room = lesser(heap.end, heap.mapped);
    return true;
}

/* Moves the break up to `end` at least. Older memlibs take an int, hence the pieces. */
OUT_OF_LINE bool raise_break(granules end)
{
    while (heap.end < end) {
        granules piece = lesser(end - heap.end, INT_MAX / GRANULE);
        if (end > HEAP_MAX || !add_to_heap(piece))
            return false;
        growth.huge += piece >= HUGE_MIN ? piece : 0;
    }
    return true;
}

/* The size of a map for a heap of `end` granules and the map itself. */
static granules map_size_for(granules end, enum map_reserve reserve)
{
    return greater((end + end / reserve) / (BYTE_COVERS - 1) + 2, SMALL_MAX + 1);
}

static void copy_bits(uint8_t *to, granules start, granules end)
{
    memcpy(to + start / CHAR_BIT, map_byte(start), (size_t)(map_byte(end) - map_byte(start)) + 1);
}

/* Copies the map up to the end of the last huge block that is soon found. Returns that place. */
static granules copy_past_huge_blocks(uint8_t *to)
{
    granules copied = 0, block = 1;
    for (granules steps = heap.top / SKIP_SHARE; steps > 0 && block < heap.top; steps--) {
        granules size = size_at(block);
        if (size >= HUGE_MIN) {
            copy_bits(to, copied, block + SMALL_MAX);
            copied = block + size - 1;
        }
        block += size;
    }
    return copied;
}

static void copy_map(uint8_t *to, size_t count)
{
    bool mostly_junk = growth.huge > heap.top / 2;
    if (mostly_junk)
        disguise_fragments(true);
    copy_bits(to, mostly_junk ? copy_past_huge_blocks(to) : 0, heap.top);
    set_map(to, count);
    if (mostly_junk)
        disguise_fragments(false);
}

/* Moves the map into a free block, or to a place at or above the top. Nothing may be pending. */
static void move_map(granules place, granules size)
{
    struct stretch old_map = growth.map;
    granules old_top = heap.top;
    if (place < old_top) {
        take(place, size);
        mark_large(place, size);
    }
    copy_map(address_of(place), size * GRANULE);
    growth.map = (struct stretch){place, place + size};
    if (place >= old_top) {
        heap.top = place + size;
        mark_large(place, size);
    }
    if (place > old_top)
        gather(old_top, place);
    if (old_map.start)
        gather(old_map.start, old_map.end);
    give_up(&heap.pending);
}

/* Moves the map above both the top and `floor`. What it passes over becomes free. */
OUT_OF_LINE bool lift_map(granules floor)
{
    granules place = greater(floor, heap.top), size = map_size_for(place, USUAL_RESERVE);
    if (!raise_break(place + size))
        return false;
    move_map(place, size);
    return true;
}

OUT_OF_LINE bool grow_with_map(granules end, enum map_reserve reserve)
{
    granules size = map_size_for(end, reserve), hole = bin_find(size);
    if (!raise_break(hole ? end : end + size))
        return false;
    move_map(hole ? hole : heap.top, size);
    return true;
}

/* How much the heap would grow for a fresh space of `size`, which it has not. */
ALWAYS_INLINE granules step_for(granules size)
{
    return greater(size - fresh_space(), STEP_MIN + heap.end / STEP_SHARE);
}

/* Makes the fresh space at least `size`. This may move the map, and so the top. */
ALWAYS_INLINE bool grow(granules size, enum map_reserve reserve)
{
    granules end = heap.top + size, step = step_for(size);
    if (unlikely(end > heap.mapped))
        return grow_with_map(end, reserve);
    if (likely(step < HUGE_MIN) && likely(add_to_heap(step)))
        return true;
    return raise_break(end);
}

/* Moves the map away if it parts the space for a much larger block. Returns the space, or NONE. */
OUT_OF_LINE granules displace_map(granules size)
{
    granules below = free_before(growth.map.start), end = growth.map.end;
    granules start = growth.map.start - below;
    bool helps = end == heap.top ? below > size / 8 : end + space_at(end) - start >= size;
    return helps && lift_map(start + size) ? start : NONE;
}

#endif
