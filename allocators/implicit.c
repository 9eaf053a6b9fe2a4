/*
 * The implicit free list: there is no list. The sizes in the headers lead from block to block, and
 * a search walks them all, in use or not.
 *
 *   | used | free |   used   | used |  free  |
 *   '----->'----->'--------->'----->'------->
 *
 * malloc is O(blocks) and free is O(1). core/block.h draws a block.
 */
#include "core/allocator.h"
#include "core/search.h"

/* The block at which a search starts. Only next fit moves it from the first. */
static struct block *rover;

static inline void index_reset(void)
{
    rover = heap.first;
}

static inline bool search_range(struct search *search, struct block *from, struct block *to)
{
    for (struct block *block = from; block != to; block = block_next(block))
        if (block_is_free(block) && search_offer(search, block))
            return true;
    return false;
}

static inline struct block *index_find(size_t size)
{
    struct search search = {.wanted = size};
    if (!search_range(&search, rover, heap.end))
        search_range(&search, heap.first, rover);
    if (FIT == FIT_NEXT)
        rover = search.found ? search.found : heap.end;
    return search.found;
}

/* The tags alone say which blocks are free. */
static inline void index_insert(struct block *block)
{
    (void)block;
}

static inline void index_remove(struct block *block)
{
    (void)block;
}

/* The classic bug of next fit is a rover left in the middle of a merged block. */
static inline void index_note_merge(struct block *start, size_t size)
{
    if (FIT == FIT_NEXT && rover > start && rover < block_at(start, size))
        rover = start;
}

static inline bool index_check(struct census free_blocks)
{
    (void)free_blocks;
    struct block *block = heap.first;
    while (block != rover && block != heap.end)
        block = block_next(block);
    return block == rover;
}
