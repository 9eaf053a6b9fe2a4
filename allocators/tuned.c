/*
 * tuned: little waste and high speed at once. docs/tuned.md explains the design.
 *
 * Blocks have no headers, and most calls are one push or pop on a list. The parts, in tuned/, each
 * build on those before:
 *
 *   granule.h   the unit of 16 bytes in which places and sizes are counted
 *   map.h       two bits a granule, kept aside, tell where blocks end and which are free
 *   classes.h   lists by size class
 *   bins.h      free blocks, for a nearly best fit in O(1)
 *   space.h     splitting and merging
 *   growth.h    growing the heap and moving the map
 *   sweep.h     merging many blocks at once
 *   quick.h     small blocks that were freed, and wait unmerged for their size to be asked for
 *   spares.h    the same for large blocks
 *   allocate.h  when to cut, when to merge and when to grow
 *   resize.h    growing a block where it lies
 *   check.h     mm_check
 */
#include "tuned.h"

#include "tuned/check.h"
#include "tuned/resize.h"

/* Leaves room for the map, and for the headroom below. */
#define REQUEST_MAX ((uint64_t)HEAP_MAX / 32 * 31 * GRANULE)

/* A growing block gets this share of its size extra, so that most small steps cost nothing. */
#define HEADROOM_SHARE 128
#define ALWAYS_MOVE_MAX 16 /* copying this little is quicker than a look at the neighbours */

/* So that the fast paths span as few cache lines as they can. */
#define HOT __attribute__((aligned(64)))

/* 0 bytes wrap around to a huge size. */
ALWAYS_INLINE size_t granules_for(size_t bytes)
{
    return (bytes - 1) / GRANULE + 1;
}

ALWAYS_INLINE void *malloc_quick(size_t size)
{
    return likely(quick.first[size - 1]) ? quick_pop(size) : allocate_quick((granules)size);
}

OUT_OF_LINE void *malloc_large(size_t bytes)
{
    size_t size = granules_for(bytes);
    if (likely(may_be_spare(size)))
        return allocate_spare((granules)size);
    if (unlikely(bytes - 1 >= REQUEST_MAX))
        return bytes == 0 ? malloc_quick(1) : NULL;
    return allocate_large((granules)size);
}

OUT_OF_LINE void free_large(void *payload)
{
    granules block = place_of(payload), size = large_size(block);
    /* The processor predicts the first case, and so pushes before the size has arrived. */
    if (likely(size == spares.recent_size))
        spare_push(spares.recent_list, block, size);
    else if (size <= QUICK_MAX)
        quick_push(payload, size);
    else if (may_be_spare(size))
        spare_push(spare_list_of(size), block, size);
    else
        release_block(block, size);
}

int mm_init(void)
{
    quick_clear();
    spares_clear();
    return heap_init() ? 0 : -1;
}

HOT void *mm_malloc(size_t size)
{
    size_t wanted = granules_for(size);
    return likely(wanted <= QUICK_MAX) ? malloc_quick(wanted) : malloc_large(size);
}

HOT void mm_free(void *payload)
{
    if (unlikely(!payload))
        return;
    uint64_t codes = codes_of(payload);
    if (unlikely(codes & LARGE))
        free_large(payload);
    else
        quick_hold(payload, codes_before(codes) + 1);
}

static void *move(void *payload, granules size, granules kept)
{
    void *moved = mm_malloc((size_t)size * GRANULE);
    if (moved) {
        memcpy(moved, payload, (size_t)kept * GRANULE);
        mm_free(payload);
    }
    return moved;
}

OUT_OF_LINE void *enlarge(void *payload, granules old_size, granules size)
{
    size += size / HEADROOM_SHARE;
    granules place = old_size > ALWAYS_MOVE_MAX ? extend(place_of(payload), old_size, size) : NONE;
    return place ? address_of(place) : move(payload, size, old_size);
}

/* A small remnant is moved out, so that the large block stays whole. */
OUT_OF_LINE void *shrink(void *payload, granules old_size, granules size)
{
    void *moved = size <= QUICK_MAX && size <= old_size / 4 ? move(payload, size, size) : NULL;
    if (moved)
        return moved;
    trim(place_of(payload), old_size, size);
    return payload;
}

void *mm_realloc(void *payload, size_t size)
{
    if (unlikely(!payload))
        return mm_malloc(size);
    if (unlikely(size - 1 >= REQUEST_MAX)) {
        if (size == 0)
            mm_free(payload);
        return NULL;
    }
    granules had = used_size(place_of(payload)), wanted = (granules)granules_for(size);
    if (wanted > had)
        return enlarge(payload, had, wanted);
    return had - wanted > wanted / HEADROOM_SHARE ? shrink(payload, had, wanted) : payload;
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    void *payload = mm_malloc(bytes);
    return payload ? memset(payload, 0, bytes) : NULL;
}

void *mm_memalign(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        return NULL;
    if (alignment <= GRANULE)
        return mm_malloc(size);
    if (size > REQUEST_MAX || alignment > REQUEST_MAX - size)
        return NULL;
    size_t wanted = size > 0 ? granules_for(size) : 1;
    uintptr_t waiting = wanted <= QUICK_MAX ? (uintptr_t)quick.first[wanted - 1] : 0;
    if (waiting && (waiting & (alignment - 1)) == 0)
        return quick_pop(wanted);

    void *stretch = mm_malloc((wanted - 1) * GRANULE + alignment);
    if (!stretch)
        return NULL;
    granules start = place_of(stretch);
    granules skipped = (granules)((-(uintptr_t)stretch & (alignment - 1)) / GRANULE);
    trim(start + skipped, used_size(start) - skipped, (granules)wanted);
    if (skipped > 0)
        release_block(start, skipped);
    return address_of(start + skipped);
}

size_t mm_usable_size(void *payload)
{
    return payload ? (size_t)used_size(place_of(payload)) * GRANULE : 0;
}

int mm_check(void)
{
    return check_heap();
}

size_t mm_alignment(void)
{
    return GRANULE;
}
