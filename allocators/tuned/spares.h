/*
 * The spares: freed large blocks that wait unmerged, and count as in use. Merging at once wastes
 * least, so a large block waits in just two cases.
 *
 * - Its size is the favourite: the last to be asked for twice running.
 * - The heap is busy: most frees are of large blocks, so merging them would be most of the work.
 *   Then all wait, in lists by size class, and go out whole to a request of nearly their size.
 *
 *   | next  ....  ....  size | ...... |
 */
#ifndef TUNED_SPARES_H
#define TUNED_SPARES_H

#include "quick.h"
#include "space.h"

#define SPARE_SHARE 32 /* a block above this share of the heap never waits */
#define SPARE_MAX 8192
#define SPARE_PART_BITS 4
#define SPARE_CLASSES 120
#define SPARE_REACH 3 /* how many classes a request looks in */

/* Pressure rises with each large block that is merged, and falls by each small granule freed. */
#define PRESSURE_OF_MERGE 24
#define RELIEF_OF_GROWTH 4
#define PRESSURE_WHEN_BUSY 512

static struct {
    granules total; /* of their sizes */
    granules favourite, last_size;
    struct waiting_block *favourites;
    granules busy_max; /* the largest size that waits by class; 0 unless the heap is busy */
    granules pressure, freed_seen;
} spares;

static short_granules spares_by_class[SPARE_CLASSES]; /* junk unless the heap is busy */

ALWAYS_INLINE bool may_wait(granules size)
{
    return size <= heap.end / SPARE_SHARE;
}

ALWAYS_INLINE void favourite_push(struct waiting_block *block, granules size)
{
    block->next = spares.favourites;
    spares.favourites = block;
    spares.total += size;
}

ALWAYS_INLINE void *favourite_pop(granules size)
{
    struct waiting_block *block = spares.favourites;
    spares.favourites = block->next;
    spares.total -= size;
    return block;
}

ALWAYS_INLINE size_t spare_class_of(granules size)
{
    return parts_between(SMALL_MAX, size, SPARE_PART_BITS);
}

ALWAYS_INLINE void spare_push(struct free_block *block, granules size)
{
    short_granules *first = &spares_by_class[spare_class_of(size)];
    block->next = *first;
    block->size = (short_granules)size;
    *first = (short_granules)place_of(block);
    spares.total += size;
}

ALWAYS_INLINE struct free_block *spare_pop(size_t class)
{
    struct free_block *block = free_block(spares_by_class[class]);
    spares_by_class[class] = block->next;
    spares.total -= block->size;
    return block;
}

/* A spare that holds `size`, and little more; or NULL. */
ALWAYS_INLINE void *spare_near(granules size)
{
    size_t class = spare_class_of(size);
    if (free_block(spares_by_class[class])->size >= size)
        return spare_pop(class);
#pragma GCC unroll 4
    for (size_t step = 1; step < SPARE_REACH; step++)
        if (spares_by_class[class + step])
            return spare_pop(class + step);
    return NULL;
}

ALWAYS_INLINE void gather_favourite(void)
{
    granules block = place_of(favourite_pop(spares.favourite));
    gather(block, block + spares.favourite);
}

OUT_OF_LINE void choose_favourite(granules size)
{
    while (spares.favourites)
        gather_favourite();
    spares.favourite = size;
}

/* Merges all the spares, and what is pending, into the free space. */
OUT_OF_LINE void spares_flush(void)
{
    while (spares.favourites)
        gather_favourite();
    for (size_t class = 0; spares.total > 0; class ++) {
        while (spares_by_class[class]) {
            struct free_block *block = spare_pop(class);
            gather(place_of(block), place_of(block) + block->size);
        }
    }
    give_up(&heap.pending);
}

/* Returns the new pressure. */
ALWAYS_INLINE granules press(granules rise, granules fall)
{
    granules pressure = spares.pressure + rise;
    fall += quick.freed - spares.freed_seen;
    spares.freed_seen = quick.freed;
    return spares.pressure = pressure > fall ? pressure - fall : 0;
}

ALWAYS_INLINE void stay_busy(void)
{
    spares.busy_max = lesser(heap.end / SPARE_SHARE, SPARE_MAX);
}

OUT_OF_LINE void become_busy(void)
{
    memset(spares_by_class, 0, sizeof spares_by_class);
    stay_busy();
}

/* Releases a stretch of large blocks, and notes the work. */
OUT_OF_LINE void merge_large(granules start, granules end)
{
    if (!spares.busy_max && may_wait(end - start) &&
        press(PRESSURE_OF_MERGE, 0) >= PRESSURE_WHEN_BUSY)
        become_busy();
    release(start, end);
}

/*
 * For a large block that does not wait. It is pending until the next such block or the next search
 * of the bins, unless it can simply go back to the fresh space.
 */
OUT_OF_LINE void free_unwanted(granules start, granules size)
{
    struct stretch earlier = {NONE, NONE};
    if (!joins_pending(start, start + size)) {
        earlier = heap.pending;
        heap.pending = (struct stretch){start, start + size};
    }
    if (heap.pending.end == heap.top && !follows_free(heap.pending.start)) {
        heap.top = heap.pending.start;
        heap.pending = earlier;
    } else if (earlier.start) {
        merge_large(earlier.start, earlier.end);
    }
}

ALWAYS_INLINE void free_large(void *block, granules size)
{
    if (unlikely(size <= spares.busy_max))
        spare_push(block, size);
    else if (likely(size == spares.favourite))
        favourite_push(block, size);
    else
        free_unwanted(place_of(block), size);
}

#endif
