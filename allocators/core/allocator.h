/*
 * mm.h on a boundary-tag heap: rounding, splitting, merging, growing and resizing.
 *
 * What is left to an allocator is its *index*: how it keeps track of free blocks. It defines
 * MIN_BLOCK, includes this file once, and then defines the hooks below. One rule holds throughout:
 * a free block is in the index exactly once, and keeps its size while it is there.
 *
 * A *span* is a run of bytes on its way to becoming a block. It is in no index, and its tags are
 * not yet written.
 */
#ifndef CORE_ALLOCATOR_H
#define CORE_ALLOCATOR_H

#include <string.h>

#include "derived.h"
#include "heap.h"
#include "policy.h"

#ifndef MIN_BLOCK
#define MIN_BLOCK BLOCK_ALIGNMENT
#endif

static struct heap heap;

/* Forgets every block. */
static inline void index_reset(void);
/* A free block of at least `size` bytes, which stays in the index; or NULL. */
static inline struct block *index_find(size_t size);
static inline void index_insert(struct block *block);
static inline void index_remove(struct block *block);
/* No other block starts within these bytes any more. */
static inline void index_note_merge(struct block *start, size_t size);
/* Does the index hold exactly these blocks? The tags are known to be sound. */
static inline bool index_check(struct census free_blocks);

/* How many bytes the neighbour with this tag could give to a merge. */
static inline size_t mergeable(tag_t tag)
{
    return MERGE && !(tag & TAG_ALLOCATED) ? tag_size(tag) : 0;
}

static inline void add_free_block(struct block *block, size_t size)
{
    block_set(block, size, TAG_FREE);
    index_insert(block);
}

/* Turns a span into a free block, merged with the free blocks beside it. */
static inline void release(struct block *start, size_t span)
{
    size_t before = mergeable(*tag_before(start));
    size_t after = mergeable(*block_header(block_at(start, span)));
    if (after)
        index_remove(block_at(start, span));
    if (before) {
        start = block_previous(start);
        index_remove(start);
    }
    index_note_merge(start, before + span + after);
    add_free_block(start, before + span + after);
}

/*
 * Allocates the first `size` bytes of a span that has no mergeable block after it. The rest is
 * split off if it can be a block.
 */
static inline void *place(struct block *start, size_t span, size_t size)
{
    index_note_merge(start, span);
    if (span - size < MIN_BLOCK)
        size = span;
    else
        add_free_block(block_at(start, size), span - size);
    block_set(start, size, TAG_ALLOCATED);
    return block_payload(start);
}

/* Adds `least` bytes at the heap's end, or `step` if that is more. Returns how many, or 0. */
static inline size_t grow(size_t least, size_t step)
{
    struct block *old_end = heap.end;
    size_t added = step > least ? heap_extend(&heap, step) : 0;
    if (added < least)
        added += heap_extend(&heap, least - added);
    if (added >= least)
        return added;
    if (added) /* memory ran out partway, and the heap cannot shrink */
        release(old_end, added);
    return 0;
}

/* Allocates at the heap's end. A free block there makes up part of the size. */
static inline void *allocate_at_end(size_t size)
{
    size_t tail = mergeable(*tag_before(heap.end)), added = 0;
    struct block *start = tail ? block_previous(heap.end) : heap.end;
    if (tail < size) {
        added = grow(size - tail, round_up(GROWTH_STEP, BLOCK_ALIGNMENT));
        if (!added)
            return NULL;
    }
    if (tail)
        index_remove(start);
    return place(start, tail + added, size);
}

/* Resizes a block into the free space around it. NULL, with the block intact, if it has to move. */
static inline void *resize_in_place(struct block *block, size_t size)
{
    struct block *next = block_next(block), *start = block;
    size_t old_size = block_size(block), after = mergeable(*block_header(next));
    size_t span = old_size + after;

    if (span < size && block_at(block, span) == heap.end) {
        /* No growth step: another block might settle in the surplus, and wall this one in. */
        span += grow(size - span, 0);
        if (span < size)
            return NULL;
    } else if (span < size) {
        span += mergeable(*tag_before(block));
        if (span < size)
            return NULL;
        start = block_previous(block);
        index_remove(start);
        memmove(block_payload(start), block_payload(block), old_size - BOTH_TAGS);
    }
    if (after)
        index_remove(next);
    return place(start, span, size);
}

static inline size_t payload_capacity(void *payload)
{
    return block_size(payload_block(payload)) - BOTH_TAGS;
}

static inline void *payload_resize(void *payload, size_t size)
{
    size_t needed = block_size_for(size, MIN_BLOCK);
    return needed ? resize_in_place(payload_block(payload), needed) : NULL;
}

int mm_init(void)
{
    if (!heap_start(&heap))
        return -1;
    index_reset();
    return 0;
}

void *mm_malloc(size_t size)
{
    size_t needed = block_size_for(size, MIN_BLOCK);
    if (!needed)
        return NULL;
    struct block *block = index_find(needed);
    if (!block)
        return allocate_at_end(needed);
    index_remove(block);
    return place(block, block_size(block), needed);
}

void mm_free(void *payload)
{
    if (payload)
        release(payload_block(payload), block_size(payload_block(payload)));
}

/* Takes a block with room to spare, then gives back what lies before and after the aligned part. */
void *mm_memalign(size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment))
        return NULL;
    if (alignment <= BLOCK_ALIGNMENT)
        return mm_malloc(size);
    size_t needed = block_size_for(size, MIN_BLOCK), spare = alignment + MIN_BLOCK;
    void *payload = needed && needed <= SIZE_MAX - spare ? mm_malloc(needed + spare) : NULL;
    if (!payload)
        return NULL;

    struct block *block = payload_block(payload);
    size_t gap = -(uintptr_t)payload % alignment;
    if (gap > 0) {
        if (gap < MIN_BLOCK)
            gap += alignment;
        block_set(block_at(block, gap), block_size(block) - gap, TAG_ALLOCATED);
        release(block, gap);
    }
    return resize_in_place(block_at(block, gap), needed);
}

int mm_check(void)
{
    if (!heap.first || !heap_fences_hold(&heap))
        return 0;
    struct census free_blocks = {0};
    for (struct block *block = heap.first; block != heap.end; block = block_next(block)) {
        if (!heap_holds(&heap, block, MIN_BLOCK) ||
            (*block_header(block) & TAG_FLAGS) > TAG_ALLOCATED)
            return 0;
        if (block_is_free(block)) {
            if (mergeable(*tag_before(block)))
                return 0;
            census_add(&free_blocks, block);
        }
    }
    return index_check(free_blocks);
}

size_t mm_alignment(void)
{
    return BLOCK_ALIGNMENT;
}

#endif
