/* Free blocks that the sweep has passed, in a list for each class of sizes. */
#ifndef GC_HOLES_H
#define GC_HOLES_H

#include "core/free_list.h"

enum { HOLE_CLASSES = 64, EXACT_HOLE_BITS = 9, HOLE_PROBES = 8 };

static struct link hole_lists[HOLE_CLASSES];
static uint64_t hole_classes; /* a list whose bit is clear is empty, whatever its head says */

static inline size_t hole_class(size_t size)
{
    return size < 1 << EXACT_HOLE_BITS
               ? size / BLOCK_ALIGNMENT
               : 32 + (size_t)(63 - __builtin_clzll(size)) - EXACT_HOLE_BITS;
}

static inline void holes_reset(void)
{
    hole_classes = 0;
}

static inline void holes_add(struct block *block, size_t size)
{
    block_set(block, size, TAG_FREE);
    if (size < MIN_LINKED_BLOCK)
        return;
    size_t bin = hole_class(size);
    if (!(hole_classes >> bin & 1))
        list_reset(&hole_lists[bin]);
    hole_classes |= UINT64_C(1) << bin;
    list_insert(&hole_lists[bin], block);
}

static inline void holes_remove(struct block *block)
{
    if (block_size(block) >= MIN_LINKED_BLOCK && list_is_empty(list_remove(block)))
        hole_classes &= ~(UINT64_C(1) << hole_class(block_size(block)));
}

static inline struct block *holes_find(size_t size)
{
    for (uint64_t bins = hole_classes & UINT64_MAX << hole_class(size); bins; bins &= bins - 1) {
        struct link *head = &hole_lists[__builtin_ctzll(bins)], *link = head->next;
        for (int probes = HOLE_PROBES; probes > 0 && link != head; probes--, link = link->next)
            if (block_size(payload_block(link)) >= size)
                return payload_block(link);
    }
    return NULL;
}

static inline bool holes_check(const struct heap *heap, struct census expected)
{
    struct census listed = {0};
    for (size_t bin = 0; bin < HOLE_CLASSES; bin++)
        if (hole_classes >> bin & 1 && !list_check(&hole_lists[bin], heap, &listed))
            return false;
    return census_equal(listed, expected);
}

#endif
