/* The collector's invariants. Nothing here reads outside the heap, however damaged it is. */
#ifndef GC_CHECK_H
#define GC_CHECK_H

#include "space.h"

/* Steps over the run, which has no tags, if it starts here. */
static inline struct block *skip_run(struct block *block)
{
    return block == space.cursor ? space.limit : block;
}

static inline bool is_in_use(struct block *block)
{
    return block < space.unswept ? !block_is_free(block) : object_is_marked(block);
}

static inline bool could_be_a_block(struct block *block)
{
    uintptr_t offset = (uintptr_t)block - (uintptr_t)space.heap.first;
    return offset < distance(space.heap.first, space.end) && offset % BLOCK_ALIGNMENT == 0;
}

static inline bool tags_are_sound(struct block *block)
{
    if (!could_be_a_block(block))
        return false;
    tag_t flags = *block_header(block) & TAG_FLAGS;
    if (flags == TAG_FREE)
        return heap_holds(&space.heap, block, BLOCK_ALIGNMENT);
    size_t size = block_size(block);
    bool may_be_marked = block >= space.unswept;
    return (flags == TAG_ALLOCATED || (may_be_marked && flags == (TAG_ALLOCATED | TAG_MARKED))) &&
           size > 0 && size <= distance(block, space.end) &&
           *tag_before(block_next(block)) & TAG_ALLOCATED &&
           object_slots(block) <= (size - BOTH_TAGS) / sizeof(slot_t);
}

static inline bool references_are_sound(slot_t *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct block *block = (struct block *)((uintptr_t)slots[i] - sizeof(tag_t));
        bool in_run = block >= space.cursor && block < space.limit;
        if (slots[i] && (in_run || !tags_are_sound(block) || !is_in_use(block)))
            return false;
    }
    return true;
}

/* Checks what the slots lead to, up to a `budget` of slots: there are no marks to use. */
static inline bool paths_are_sound(slot_t *slots, size_t count, int depth, size_t *budget)
{
    if (!references_are_sound(slots, count))
        return false;
    for (size_t i = 0; i < count && depth > 0; i++) {
        size_t next = slots[i] ? object_slots(payload_block(slots[i])) : 0;
        if (next == 0 || next > *budget)
            continue;
        *budget -= next;
        if (!paths_are_sound(slots[i], next, depth - 1, budget))
            return false;
    }
    return true;
}

/* The map is a block. Ahead of the sweep it has a bit for itself and each of the `marked` blocks.
 */
static inline bool map_is_sound(size_t marked)
{
    if (*block_header(space.end) != (distance(space.end, space.heap.end) | TAG_ALLOCATED) ||
        *tag_before(space.heap.end) != TAG_ALLOCATED)
        return false;
    if (space.unswept == space.end)
        return true;
    struct map map = space_map();
    size_t bits = (size_t)__builtin_popcountll(map_bits_from(map, space.unswept));
    for (size_t word = map_word(map, space.unswept) + 1; word < map.words; word++)
        bits += (size_t)__builtin_popcountll(map.bits[word]);
    return bits == marked + 1 && map_has(map, space.end);
}

/* Sets *dangling if any block in use refers to one that is not. */
static inline bool space_is_sound(bool *dangling)
{
    if (!space.end || !heap_fences_hold(&space.heap))
        return false;
    struct census swept_free = {0};
    size_t taken = 0, marked = 0;
    bool after_free = false, met_unswept = space.unswept == space.end;
    for (struct block *block = space.heap.first; block != space.end;) {
        bool is_run = block == space.cursor && run_size() > 0, swept = block < space.unswept;
        if (!is_run && !tags_are_sound(block))
            return false;
        size_t size = is_run ? run_size() : block_size(block);
        bool is_free = is_run || !is_in_use(block);
        if (is_free && swept && after_free)
            return false;
        if (!is_free && !swept && !map_has(space_map(), block))
            return false;
        *dangling |= !is_free && !references_are_sound(block_payload(block), object_slots(block));
        if (is_run || !is_free)
            taken += size;
        else if (swept)
            census_add(&swept_free, block);
        marked += !is_free && !swept;
        met_unswept |= block == space.unswept;
        after_free = is_free;
        block = block_at(block, size);
    }
    return met_unswept && taken == space.taken && map_is_sound(marked) &&
           holes_check(&space.heap, swept_free);
}

#endif
