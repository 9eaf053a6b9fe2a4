/*
 * The spares: freed large blocks that wait unmerged, and count as in use. Merging at once wastes
 * least, so a large block waits in just two cases.
 *
 * - Its size is the favourite: the last that was asked for twice running. These are listed as small
 *   blocks are.
 * - The heap is busy: most frees are of large blocks, so merging them would be most of the work.
 *   Then they wait in lists by size class, and go out whole to a request of nearly their size.
 *
 *       by_class[class] -> | next  ....  ....  size | ...... | -> NONE
 */
#ifndef TUNED_SPARES_H
#define TUNED_SPARES_H

#include "sweep.h"

#define SPARE_SHARE 48 /* a block above this share of the heap is not made to wait */
#define SPARE_MAX LISTED_SIZES
#define SPARE_REACH 3     /* how many classes a request looks in */
#define SPARE_CLASSES 120 /* those up to SPARE_MAX, and the reach beyond */

/* Pressure rises with each large block that is freed, and falls by 1 with each small granule. */
#define PRESSURE_OF_FREE 24
#define PRESSURE_WHEN_BUSY 144

#define MERGE_PRICE 8 /* to merge a block takes as long as this many quick frees */

#define BUSY_WASTE_SHARE 9 /* a busy heap does not grow while more of it is spare or free */
#define MASS_FREE_SHARE 4  /* it calms down if more is freed with no large request in between */

/* Traffic sums the sizes listed, small or by class. A small granule stands for more calls. */
#define SMALL_TRAFFIC_WEIGHT 64
#define FLUSH_PRICE 16 /* traffic of so many times the spares' total makes a flush negligible */

static struct {
    granules total;   /* of their sizes */
    granules allowed; /* how much of that growth may pass over; 0 unless busy */
    struct waiting_block *favourites;
    granules favourite, last_request;
    granules busy_limit; /* smaller sizes wait by class; 0 unless busy */
    granules pressure;
    granules freed_seen; /* quick.freed when the pressure was last brought up to date */
    granules mass_free;  /* the total that would show a mass free */
} spares;

static struct {
    granules listed;     /* the sizes of all that ever waited by class */
    granules flushed_at; /* the traffic up to the last flush */
    bool stays_calm;     /* for good */
} history;

static short_granules by_class[SPARE_CLASSES]; /* junk unless busy */

ALWAYS_INLINE bool is_busy(void)
{
    return spares.busy_limit > 0;
}

ALWAYS_INLINE bool may_wait(granules size)
{
    return size <= heap.end / SPARE_SHARE;
}

ALWAYS_INLINE granules traffic(void)
{
    return history.listed + SMALL_TRAFFIC_WEIGHT * quick.freed;
}

ALWAYS_INLINE bool flush_is_paid_for(void)
{
    return traffic() - history.flushed_at > FLUSH_PRICE * spares.total;
}

ALWAYS_INLINE void note_request(granules size)
{
    if (unlikely(size == spares.last_request) && !spares.favourites && may_wait(size))
        spares.favourite = size;
    spares.last_request = size;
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

ALWAYS_INLINE size_t spare_list_of(granules size)
{
    return (size_t)classes[size] - classes[SMALL_MAX];
}

ALWAYS_INLINE void spare_push(struct free_block *block, granules size)
{
    short_granules *first = &by_class[spare_list_of(size)];
    block->next = *first;
    block->size = (short_granules)size;
    *first = (short_granules)place_of(block);
    spares.total += size;
}

ALWAYS_INLINE struct free_block *spare_pop(size_t list)
{
    struct free_block *block = free_block(by_class[list]);
    by_class[list] = block->next;
    spares.total -= block->size;
    return block;
}

/* A spare that holds `size`, and little more; or NULL. */
ALWAYS_INLINE void *spare_near(granules size)
{
    size_t list = spare_list_of(size);
    if (free_block(by_class[list])->size >= size)
        return spare_pop(list);
#pragma GCC unroll 4
    for (size_t step = 1; step < SPARE_REACH; step++)
        if (by_class[list + step])
            return spare_pop(list + step);
    return NULL;
}

/* Cuts `size` from the smallest spare beyond its reach, and lists a large rest; or NULL. */
static void *spare_split(granules size)
{
    size_t list = spare_list_of(size) + SPARE_REACH;
    while (list < SPARE_CLASSES && !by_class[list])
        list++;
    if (list == SPARE_CLASSES)
        return NULL;
    struct free_block *block = spare_pop(list);
    granules place = place_of(block), rest = block->size - size;
    if (rest > SMALL_MAX) {
        mark_large(place, size);
        mark_large(place + size, rest);
        spare_push(free_block(place + size), rest);
    }
    return block;
}

/*
 * Merges all the spares, and what is pending, into the free space. After a mass free the small
 * blocks go too, as even a few of them would part that space into pieces.
 */
OUT_OF_LINE void spares_flush(void)
{
    granules flushed = spares.total;
    history.flushed_at = traffic();
    while (spares.favourites) {
        granules block = place_of(favourite_pop(spares.favourite));
        gather(block, block + spares.favourite);
    }
    for (size_t list = 0; spares.total > 0; list++) {
        while (by_class[list]) {
            struct free_block *block = spare_pop(list);
            gather(place_of(block), place_of(block) + block->size);
        }
    }
    give_up(&heap.pending);
    if (flushed > heap.end / MASS_FREE_SHARE)
        sweep(flushed);
}

/* Brings the pressure up to date, and returns it. */
ALWAYS_INLINE granules pressure(void)
{
    granules relief = lesser(quick.freed - spares.freed_seen, spares.pressure);
    spares.freed_seen = quick.freed;
    return spares.pressure = lesser(spares.pressure - relief, 2 * PRESSURE_WHEN_BUSY);
}

/* Has much been freed since this was last asked? Then the next sizes may well be others. */
ALWAYS_INLINE bool was_mass_free(void)
{
    bool was = spares.total > spares.mass_free;
    spares.mass_free = spares.total + heap.end / MASS_FREE_SHARE;
    return was;
}

ALWAYS_INLINE void stay_busy(void)
{
    granules waste = heap.end / BUSY_WASTE_SHARE;
    spares.busy_limit = lesser(heap.end / SPARE_SHARE, SPARE_MAX);
    spares.allowed = waste - lesser(bins.total, waste);
}

OUT_OF_LINE void become_busy(void)
{
    memset(by_class, 0, sizeof by_class);
    stay_busy();
    was_mass_free();
}

static void calm_down(void)
{
    spares_flush();
    spares.busy_limit = spares.allowed = spares.pressure = 0;
}

/* Releases a stretch of large blocks, and notes the work. */
OUT_OF_LINE void merge_large(granules start, granules end)
{
    if (!is_busy() && !history.stays_calm && may_wait(end - start)) {
        spares.pressure += PRESSURE_OF_FREE;
        if (pressure() >= PRESSURE_WHEN_BUSY)
            become_busy();
    }
    release(start, end);
}

/* A large block that does not wait is pending, until the next one or a search of the bins. */
OUT_OF_LINE void free_to_merge(granules start, granules end)
{
    quick.work += MERGE_PRICE;
    struct stretch joined = join_pending(start, end);
    if (returns_to_top(joined.start, joined.end))
        return;
    granules earlier_start = heap.pending.start, earlier_end = heap.pending.end;
    heap.pending.start = joined.start;
    heap.pending.end = joined.end;
    if (earlier_start)
        merge_large(earlier_start, earlier_end);
}

ALWAYS_INLINE void free_large(void *block, granules size)
{
    if (unlikely(size < spares.busy_limit)) {
        spares.pressure += PRESSURE_OF_FREE;
        history.listed += size;
        spare_push(block, size);
    } else if (likely(size == spares.favourite)) {
        favourite_push(block, size);
    } else {
        free_to_merge(place_of(block), place_of(block) + size);
    }
}

#endif
