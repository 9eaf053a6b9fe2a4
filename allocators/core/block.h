/*
 * A block with boundary tags. The two tags are equal, so either neighbour is one step away.
 *
 *            | 4 bytes | a multiple of 16, plus 8     | 4 bytes |
 *   in use   | header  | payload ...                  | footer  |
 *   free     | header  | the allocator's own links    | footer  |
 *            ^ block   ^ 16-byte aligned                        ^ next block
 *
 *   a tag    | the block's size, tags included  | 0 | 0 | marked | allocated |
 *             31                               4  3   2     1          0
 */
#ifndef CORE_BLOCK_H
#define CORE_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* may_alias: the same bytes are a tag at one time, and a link or a payload at another. */
typedef uint32_t __attribute__((may_alias)) tag_t;

/* Points at a header. It has no fields, because its footer has no fixed place. */
struct block;

#define BLOCK_ALIGNMENT ((size_t)16)
#define BOTH_TAGS (2 * sizeof(tag_t))

/* Sizes are multiples of the alignment, which leaves their low bits for flags. */
#define TAG_FREE 0U
#define TAG_ALLOCATED 1U
#define TAG_MARKED 2U /* only a collector sets it */
#define TAG_FLAGS ((tag_t)BLOCK_ALIGNMENT - 1)
#define MAX_BLOCK ((size_t)(UINT32_MAX & ~TAG_FLAGS))

_Static_assert((TAG_ALLOCATED | TAG_MARKED) <= TAG_FLAGS, "flags must not reach into the size");

/* `multiple` is a power of two. */
static inline size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) & ~(multiple - 1);
}

static inline size_t tag_size(tag_t tag)
{
    return tag & ~TAG_FLAGS;
}

static inline struct block *block_at(struct block *block, size_t offset)
{
    return (struct block *)((char *)block + offset);
}

static inline tag_t *block_header(struct block *block)
{
    return (tag_t *)block;
}

/* The footer of the block before this one. */
static inline tag_t *tag_before(struct block *block)
{
    return block_header(block) - 1;
}

static inline size_t block_size(struct block *block)
{
    return tag_size(*block_header(block));
}

static inline bool block_is_free(struct block *block)
{
    return !(*block_header(block) & TAG_ALLOCATED);
}

static inline struct block *block_next(struct block *block)
{
    return block_at(block, block_size(block));
}

static inline struct block *block_previous(struct block *block)
{
    return (struct block *)((char *)block - tag_size(*tag_before(block)));
}

static inline void *block_payload(struct block *block)
{
    return block_header(block) + 1;
}

static inline struct block *payload_block(void *payload)
{
    return (struct block *)((tag_t *)payload - 1);
}

/* Writes both tags. */
static inline void block_set(struct block *block, size_t size, tag_t flags)
{
    *block_header(block) = *tag_before(block_at(block, size)) = (tag_t)size | flags;
}

/* The size of a block, at least `least`, that holds `request` bytes; 0 if no tag can say it. */
static inline size_t block_size_for(size_t request, size_t least)
{
    if (request > MAX_BLOCK - BOTH_TAGS)
        return 0;
    size_t size = round_up(request + BOTH_TAGS, BLOCK_ALIGNMENT);
    return size < least ? least : size;
}

#endif
