/*
 * The heap as a row of blocks, with no policy. A fence at each end is the tag of an allocated block
 * of size 0, so the first and last blocks have neighbours like any other.
 *
 *   | padding | fence | block | block | ... | block | fence |
 *                     ^ first                       ^ end   ^ the break
 *
 * All the blocks together never exceed MAX_BLOCK, so no merge can overflow a tag.
 */
#ifndef CORE_HEAP_H
#define CORE_HEAP_H

#include "block.h"
#include "extend.h"

#define FENCE TAG_ALLOCATED

struct heap {
    struct block *first, *end;
};

/* Starts a heap of no blocks at the break, wherever that is. */
static inline bool heap_start(struct heap *heap)
{
    char *start = memlib_break();
    size_t padding = -((uintptr_t)start + BOTH_TAGS) % BLOCK_ALIGNMENT;
    if (!memlib_extend(padding + BOTH_TAGS))
        return false;
    heap->first = heap->end = (struct block *)(start + padding + sizeof(tag_t));
    *tag_before(heap->first) = *block_header(heap->end) = FENCE;
    return true;
}

static inline size_t heap_span(const struct heap *heap)
{
    return (size_t)((char *)heap->end - (char *)heap->first);
}

/*
 * Moves the end up by `bytes`, a multiple of the alignment, and returns how far it went: less, or
 * 0, if memory ran out. The caller must make the new bytes part of a block.
 */
static inline size_t heap_extend(struct heap *heap, size_t bytes)
{
    if (bytes > MAX_BLOCK - heap_span(heap))
        return 0;
    size_t added = memlib_extend(bytes);
    heap->end = block_at(heap->end, added);
    *block_header(heap->end) = FENCE;
    return added;
}

/* For checkers: could `block` be one? It reads nothing outside the heap, whatever it is given. */
static inline bool heap_holds(const struct heap *heap, struct block *block, size_t least_size)
{
    uintptr_t offset = (uintptr_t)block - (uintptr_t)heap->first;
    if (offset >= heap_span(heap) || offset % BLOCK_ALIGNMENT != 0)
        return false;
    size_t size = block_size(block);
    return size >= least_size && size <= heap_span(heap) - offset &&
           *block_header(block) == *tag_before(block_next(block));
}

static inline bool heap_fences_hold(const struct heap *heap)
{
    return block_payload(heap->end) == memlib_break() && *tag_before(heap->first) == FENCE &&
           *block_header(heap->end) == FENCE;
}

/* A set of blocks in two numbers, so that a checker can compare two sets without storing them. */
struct census {
    size_t count;
    uintptr_t address_sum;
};

static inline void census_add(struct census *census, struct block *block)
{
    census->count++;
    census->address_sum += (uintptr_t)block;
}

static inline bool census_equal(struct census a, struct census b)
{
    return a.count == b.count && a.address_sum == b.address_sum;
}

#endif
