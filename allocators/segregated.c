/*
 * Segregated free lists: one for each class of sizes, so a search goes straight to blocks of about
 * the right size. That is nearly best fit, at a cost that does not grow with the heap.
 *
 * malloc and free are O(1) in LIFO order. core/bins.h holds the lists, and draws them.
 */
#ifndef FIT
#define FIT FIT_BEST
#endif
/* A failed search is cheap here, so there is no need to grow by more than the request lacks. */
#ifndef GROWTH_STEP
#define GROWTH_STEP 0
#endif
#include "core/bins.h"

#define MIN_BLOCK MIN_LINKED_BLOCK
#include "core/allocator.h"

static inline void index_reset(void)
{
    bins_reset();
}

static inline struct block *index_find(size_t size)
{
    return bins_find(size);
}

static inline void index_insert(struct block *block)
{
    bins_insert(block);
}

static inline void index_remove(struct block *block)
{
    bins_remove(block);
}

/* Free blocks leave their lists before they merge, so there is nothing left to do. */
static inline void index_note_merge(struct block *start, size_t size)
{
    (void)start, (void)size;
}

static inline bool index_check(struct census free_blocks)
{
    return bins_check(&heap, free_blocks);
}
