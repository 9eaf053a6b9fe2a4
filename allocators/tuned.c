/*
 * tuned: little waste and high speed at once. docs/tuned.md explains the design.
 *
 * Blocks have no headers, and most calls are one push or pop on a list. The parts, in tuned/, each
 * build on those before:
 *
 *   granule.h   the unit of 16 bytes in which places and sizes are counted
 *   map.h       one bit a granule, kept aside, tells where blocks end and which are free
 *   classes.h   size classes
 *   bins.h      free blocks, for a nearly best fit in O(1)
 *   space.h     splitting and merging
 *   growth.h    growing the heap and moving the map
 *   quick.h     small blocks that were freed, and wait unmerged for their size to be asked for
 *   stock.h     cutting new small blocks
 *   sweep.h     merging the small blocks that wait
 *   spares.h    large blocks that were freed
 *   tolerance.h how much more may wait, where sweeps would never end
 *   reclaim.h   when to merge and when to grow
 *   large.h     where a large block comes from
 *   small.h     where a small block comes from, when none waits
 *   resize.h    growing a block where it lies
 *   bytes.h     copying and clearing short blocks
 *   check.h     mm_check
 */
#include "tuned.h"

#include "tuned/bytes.h"
#include "tuned/check.h"
#include "tuned/resize.h"
#include "tuned/small.h"

/* Leaves room for the map, and for the headroom below. */
#define REQUEST_MAX ((uint64_t)HEAP_MAX / 32 * 31 * GRANULE)

/* A growing block gets this share of its size extra, so that most small steps cost nothing. */
#define HEADROOM_SHARE 48
#define ALWAYS_MOVE_MAX 16 /* copying this little is quicker than a look at the neighbours */

/* So that the fast paths span as few cache lines as they can. */
#define HOT __attribute__((aligned(64)))

/* 0 bytes wrap around to a huge size. */
ALWAYS_INLINE granules granules_for(size_t bytes)
{
    return (bytes - 1) / GRANULE + 1;
}

ALWAYS_INLINE void *malloc_small(granules size)
{
    return likely(quick.first[size]) ? quick_pop(size) : allocate_small(size);
}

ALWAYS_INLINE void *malloc_large(size_t bytes)
{
    granules size = granules_for(bytes);
    if (unlikely(size < spares.busy_limit))
        return allocate_while_busy(size);
    if (likely(size == spares.favourite))
        return likely(spares.favourites) ? favourite_pop(size) : allocate_alone(size);
    if (unlikely(bytes - 1 >= REQUEST_MAX))
        return bytes == 0 ? malloc_small(1) : NULL;
    note_request(size);
    return cut_alone(size);
}

int mm_init(void)
{
    quick_clear();
    demand_clear();
    sweep_credit = left_for_others = 0;
    reclaiming_clear();
    memset(&spares, 0, sizeof spares);
    memset(&history, 0, sizeof history);
    return heap_init() ? 0 : -1;
}

HOT void *mm_malloc(size_t size)
{
    return likely(size - 1 < SMALL_MAX * GRANULE) ? malloc_small(granules_for(size))
                                                  : malloc_large(size);
}

HOT void mm_free(void *payload)
{
    if (unlikely(!payload))
        return;
    uint64_t code = code_of(payload);
    if (unlikely(small_size(code) == ESCAPE))
        free_large(payload, large_size(code));
    else
        quick_hold(payload, small_size(code));
}

OUT_OF_LINE void *move(void *payload, granules old_size, granules size)
{
    void *moved = likely(size <= SMALL_MAX) ? malloc_small(size) : mm_malloc(size * GRANULE);
    if (unlikely(!moved))
        return NULL;
    memcpy(moved, payload, lesser(old_size, size) * GRANULE);
    if (old_size <= SMALL_MAX)
        quick_hold(payload, old_size);
    else
        free_to_merge(place_of(payload), place_of(payload) + old_size);
    return moved;
}

/*
 * The old block is held, and so stays intact for the copy. gcc would turn a memcpy of a bounded
 * size into a slow-starting string instruction.
 */
ALWAYS_INLINE void *move_to_waiting(void *payload, granules old_size, granules size)
{
    void *moved = quick_pop(size);
    quick_hold(payload, old_size);
    return old_size <= SHORT_MAX ? fill_short(moved, payload, old_size)
                                 : memmove(moved, payload, old_size * GRANULE);
}

ALWAYS_INLINE void *enlarge_to(void *payload, granules old_size, granules size)
{
    granules place = extend(place_of(payload), old_size, legal_size(size));
    return place ? address_of(place) : move(payload, old_size, size);
}

/* A nearly full heap may have room for the size, but not for the extra. */
OUT_OF_LINE void *enlarge(void *payload, granules old_size, granules size)
{
    void *larger = enlarge_to(payload, old_size, size + size / HEADROOM_SHARE);
    return likely(larger) ? larger : enlarge_to(payload, old_size, size);
}

/* A small remnant is moved out, so that the large block stays whole. */
OUT_OF_LINE void *shrink(void *payload, granules old_size, granules size)
{
    void *moved = size <= SMALL_MAX && size <= old_size / 4 ? move(payload, old_size, size) : NULL;
    if (moved)
        return moved;
    trim(place_of(payload), old_size, legal_size(size));
    return payload;
}

HOT void *mm_realloc(void *payload, size_t size)
{
    if (unlikely(!payload))
        return mm_malloc(size);
    if (unlikely(size - 1 >= REQUEST_MAX)) {
        if (size == 0)
            mm_free(payload);
        return NULL;
    }
    granules had = used_size(payload), wanted = granules_for(size);
    if (unlikely(wanted <= had))
        return had - wanted > wanted / HEADROOM_SHARE ? shrink(payload, had, wanted) : payload;
    if (had > ALWAYS_MOVE_MAX)
        return enlarge(payload, had, wanted);
    return wanted <= SMALL_MAX && quick.first[wanted] ? move_to_waiting(payload, had, wanted)
                                                      : move(payload, had, wanted);
}

OUT_OF_LINE void *allocate_and_clear(size_t bytes)
{
    void *payload = mm_malloc(bytes);
    return payload ? memset(payload, 0, bytes) : NULL;
}

HOT void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    granules wanted = granules_for(bytes);
    return likely(wanted <= SHORT_MAX && quick.first[wanted])
               ? fill_short(quick_pop(wanted), NULL, wanted)
               : allocate_and_clear(bytes);
}

static granules aligned_from(granules place, size_t alignment)
{
    return place + (-(uintptr_t)address_of(place) & (alignment - 1)) / GRANULE;
}

/* The best hole is tried first: that of an aligned block would not hold one with room to spare. */
static struct stretch stretch_to_align_in(granules size, size_t alignment)
{
    give_up(&heap.pending);
    granules hole = bin_find(size);
    if (hole && aligned_from(hole, alignment) + size <= hole + free_block(hole)->size)
        return (struct stretch){hole, hole + bin_remove(hole)};
    void *block = mm_malloc((size - 1) * GRANULE + alignment);
    return block ? (struct stretch){place_of(block), place_of(block) + used_size(block)}
                 : (struct stretch){NONE, NONE};
}

void *mm_memalign(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        return NULL;
    if (alignment <= GRANULE)
        return mm_malloc(size);
    if (size > REQUEST_MAX || alignment > REQUEST_MAX - size)
        return NULL;
    granules wanted = size > 0 ? legal_size(granules_for(size)) : 1;
    uintptr_t waiting = wanted <= SMALL_MAX ? (uintptr_t)quick.first[wanted] : 0;
    if (waiting && (waiting & (alignment - 1)) == 0)
        return quick_pop(wanted);

    struct stretch stretch = stretch_to_align_in(wanted, alignment);
    if (!stretch.start)
        return NULL;
    granules start = stretch.start, end = stretch.end, block = aligned_from(start, alignment);
    trim(block, end - block, wanted);
    if (block > start)
        release(start, block);
    return address_of(block);
}

size_t mm_usable_size(void *payload)
{
    return payload ? used_size(payload) * GRANULE : 0;
}

int mm_check(void)
{
    return check_heap();
}

size_t mm_alignment(void)
{
    return GRANULE;
}
