/*
 * A mark-and-sweep collector on a boundary-tag heap. Blocks never move.
 *
 *   gc/object.h   a block with references
 *   gc/mark.h     marking what the roots lead to
 *   gc/map.h      where the marked blocks are
 *   gc/holes.h    the free lists
 *   gc/space.h    sweeping, and allocating from what was swept
 *   gc/check.h    the invariants
 *
 * This file decides when to collect: only if a request finds no room, and then only if enough has
 * been allocated to pay for marking. Otherwise the heap grows.
 */
#include <string.h>

#include "collector.h"
#include "gc/check.h"
#include "gc/mark.h"
#include "gc/space.h"
#include "mm.h"

/* Scales how much may be allocated between two collections, in percent. */
#ifndef GC_GROWTH
#define GC_GROWTH 100
#endif

enum { LEAST_ALLOWANCE = 4096 };

static struct {
    slot_t *roots;
    size_t root_count;
    uint64_t threshold; /* with more bytes in use than this, a collection is due */
    uint64_t collections, bytes_reclaimed;
    bool has_freed; /* or moved a block, since the last collection: garbage may still refer to it */
} collector;

/*
 * How much may be allocated before the next collection is due. Marking takes time by the block and
 * the slot, not by the byte, so a heap of large blocks can afford to be kept tighter.
 */
static uint64_t allowance(struct tally live)
{
    enum { BYTES_FOR_A_BLOCK = 128, SHARE_OF_DATA = 8 };
    uint64_t work = (uint64_t)live.blocks * BYTES_FOR_A_BLOCK + live.slots * sizeof(slot_t) +
                    live.bytes / SHARE_OF_DATA;
    uint64_t most = (uint64_t)live.bytes * 7 / 8;
    uint64_t base = (work < most ? work : most) + collector.root_count * sizeof(slot_t);
    uint64_t bytes = base * GC_GROWTH / 100;
    return bytes > LEAST_ALLOWANCE ? bytes : LEAST_ALLOWANCE;
}

static bool collection_is_due(size_t request)
{
    return (uint64_t)space.taken + request > collector.threshold;
}

/* Marks, and leaves the sweep to later. `pinned` is one more root. */
static void collect(slot_t pinned)
{
    finish_sweep();
    struct tally live = {.map = space_map()};
    map_clear(live.map);
    if (pinned)
        live = mark_from(&pinned, 1, live);
    if (collector.root_count)
        live = mark_from(collector.roots, collector.root_count, live);
    collector.collections++;
    collector.has_freed = false;
    collector.bytes_reclaimed += space.taken - live.bytes;
    collector.threshold = live.bytes + allowance(live);
    begin_sweep(live.bytes);
}

/* Opens a run of `size` bytes or more. */
static bool make_room(size_t size)
{
    if (find_run(size) || (!collection_is_due(size) && extend_for_run(size)))
        return true;
    collect(NULL);
    return find_run(size) || extend_for_run(size);
}

/* Meets any request. */
static __attribute__((noinline)) void *allocate_slowly(size_t size, size_t slots)
{
    size_t needed = block_size_for(size, 0);
    if (!needed || slots > size / sizeof(slot_t))
        return NULL;
    struct block *hole = needed > run_size() ? take_exact_hole(needed) : NULL;
    if (!hole && needed > run_size() && !make_room(needed))
        return NULL;
    struct block *block = hole ? hole : take_from_run(needed);
    if (slots <= FEW_SLOTS)
        return object_new(block, needed, slots);
    return memset(object_set(block, needed, slots), 0, slots * sizeof(slot_t));
}

/* Meets the usual request, which needs no search, with no call and no register saved. */
static inline void *allocate(size_t size, size_t slots)
{
    size_t needed = block_size_for(size, 0);
    if (__builtin_expect(!needed || slots > FEW_SLOTS || slots * sizeof(slot_t) > size, false))
        return allocate_slowly(size, slots);
    if (__builtin_expect(needed <= run_size(), true))
        return object_new(take_from_run(needed), needed, slots);
    struct block *hole = take_exact_hole(needed);
    return hole ? object_new(hole, needed, slots) : allocate_slowly(size, slots);
}

void *gc_malloc(size_t size, size_t slots)
{
    return allocate(size, slots);
}

void *mm_malloc(size_t size)
{
    return allocate(size, 0);
}

void gc(void)
{
    collect(NULL);
    finish_sweep();
}

int mm_init(void)
{
    memset(&collector, 0, sizeof collector);
    collector.threshold = LEAST_ALLOWANCE;
    return space_start() ? 0 : -1;
}

void gc_set_roots(void **roots, size_t count)
{
    collector.roots = roots;
    collector.root_count = count;
}

void mm_free(void *payload)
{
    if (!payload)
        return;
    finish_sweep();
    collector.has_freed = true;
    struct block *block = payload_block(payload);
    space.taken -= block_size(block);
    release(block, block_size(block));
}

/* Resizes a block into the holes beside it. NULL, with the block intact, if they are too small. */
static void *resize_in_place(struct block *block, size_t size, size_t slots)
{
    struct block *next = block_next(block), *start = block;
    size_t old_size = block_size(block), after = free_size(*block_header(next));
    size_t span = old_size + after;
    if (span < size) {
        span += free_size(*tag_before(block));
        if (span < size)
            return NULL;
        collector.has_freed = true;
        start = block_previous(block);
        holes_remove(start);
        memmove(block_payload(start), block_payload(block), old_size - BOTH_TAGS);
    }
    if (after)
        holes_remove(next);
    if (span > size)
        holes_add(block_at(start, size), span - size);
    object_set(start, size, slots);
    space.taken += size - old_size;
    return block_payload(start);
}

/* Resizes or moves a block without a collection. Unless `must`, it gives way to one that is due. */
static void *resize(struct block *block, size_t size, size_t slots, bool must)
{
    finish_sweep();
    void *payload = resize_in_place(block, size, slots);
    if (payload)
        return payload;

    struct block *next = block_next(block);
    size_t more = size - block_size(block);
    if (block_at(next, free_size(*block_header(next))) == space.end) {
        if (!must && collection_is_due(more))
            return NULL;
        if (extend_last_hole(more))
            return resize_in_place(block, size, slots);
    }
    if (!find_run(size) && !((must || !collection_is_due(size)) && extend_for_run(size)))
        return NULL;
    payload = object_set(take_from_run(size), size, slots);
    memcpy(payload, block_payload(block), block_size(block) - BOTH_TAGS);
    mm_free(block_payload(block));
    return payload;
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(payload);
        return NULL;
    }
    size_t needed = block_size_for(size, 0);
    if (!needed)
        return NULL;

    struct block *block = payload_block(payload);
    size_t slots = object_slots(block);
    if (slots > size / sizeof(slot_t))
        slots = size / sizeof(slot_t);
    void *resized = resize(block, needed, slots, false);
    if (resized)
        return resized;
    collect(payload);
    return resize(block, needed, slots, true);
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    void *payload = __builtin_mul_overflow(count, size, &bytes) ? NULL : mm_malloc(bytes);
    return payload ? memset(payload, 0, bytes) : NULL;
}

void *mm_memalign(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        return NULL;
    size_t needed = block_size_for(size, 0), widest_gap = (alignment - 1) & ~(BLOCK_ALIGNMENT - 1);
    if (!needed || widest_gap > MAX_BLOCK - needed ||
        (needed + widest_gap > run_size() && !make_room(needed + widest_gap)))
        return NULL;

    size_t gap = -(uintptr_t)block_payload(space.cursor) % alignment;
    if (gap > 0) {
        holes_add(space.cursor, gap);
        space.cursor = block_at(space.cursor, gap);
        space.taken -= gap;
    }
    return object_set(take_from_run(needed), needed, 0);
}

uint64_t gc_collections(void)
{
    return collector.collections;
}

void gc_get_stats(struct gc_stats *stats)
{
    *stats = (struct gc_stats){.collections = collector.collections,
                               .bytes_reclaimed = collector.bytes_reclaimed,
                               .bytes_in_use = space.taken - run_size()};
    for (struct block *block = skip_run(space.heap.first); block != space.end;
         block = skip_run(block_next(block)))
        stats->blocks_in_use += is_in_use(block);
}

/* Garbage that was merged into a hole keeps its old header, so the header alone cannot say. */
int gc_is_live(const void *payload)
{
    struct block *block = (struct block *)((uintptr_t)payload - sizeof(tag_t));
    return could_be_a_block(block) && map_has(space_map(), block) && is_in_use(block);
}

int mm_check(void)
{
    enum { DEEPEST_PATH = 256 };
    bool dangling = false;
    size_t budget = space.taken / sizeof(slot_t);
    return space_is_sound(&dangling) && (!dangling || collector.has_freed) &&
           paths_are_sound(collector.roots, collector.root_count, dangling ? DEEPEST_PATH : 0,
                           &budget);
}

size_t mm_alignment(void)
{
    return BLOCK_ALIGNMENT;
}
