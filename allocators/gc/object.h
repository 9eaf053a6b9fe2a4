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

/* The same for a new block with up to FEW_SLOTS slots, which it nulls without a loop. */
static inline void *object_new(struct block *block, size_t size, size_t slots)
{
    slot_t *payload = object_set(block, size, slots);
    if (slots > 0)
        payload[0] = NULL;
    if (slots > 1) /* then it is larger than the smallest block, so it has room for three */
        payload[1] = payload[2] = NULL;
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
