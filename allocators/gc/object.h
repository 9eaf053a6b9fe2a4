/*
 * A block in use, as the collector sees it. A neighbour needs the size in a footer only if the
 * block is free, so here the footer holds the number of references instead.
 *
 *   | header                | payload                                | footer       |
 *   | size, marked, in use  | slot 0 | slot 1 | ... | other data ... | slots, in use |
 *
 * A free block is as core/block.h draws it.
 */
#ifndef GC_OBJECT_H
#define GC_OBJECT_H

#include "core/block.h"

/* NULL, or the payload of a block in use. */
typedef void *__attribute__((may_alias)) slot_t;

static inline size_t distance(struct block *from, struct block *to)
{
    return (size_t)((char *)to - (char *)from);
}

/* Writes both tags, and returns the payload. */
static inline void *object_set(struct block *block, size_t size, size_t slots)
{
    *block_header(block) = (tag_t)size | TAG_ALLOCATED;
    *tag_before(block_at(block, size)) = (tag_t)slots << 1 | TAG_ALLOCATED;
    return block_payload(block);
}

enum { FEW_SLOTS = 3 };

/* Nulls the first FEW_SLOTS words of a new block, or all that the smallest has, without a branch.
 */
static inline void *clear_few_slots(slot_t *payload, size_t size)
{
    size_t more = size > BLOCK_ALIGNMENT;
    memset(payload, 0, BLOCK_ALIGNMENT - BOTH_TAGS);
    payload[more] = payload[2 * more] = NULL;
    return payload;
}

static inline size_t object_slots(struct block *block)
{
    return *tag_before(block_next(block)) >> 1;
}

static inline bool object_is_marked(struct block *block)
{
    return *block_header(block) & TAG_MARKED;
}

#endif
