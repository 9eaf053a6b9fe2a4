/*
 * Which bytes of a heap hold payload, and the gaps between them. Every call takes a few steps.
 * Blocks lie within the heap. If they overlap, the answers are wrong but nothing else is harmed.
 */
#ifndef ANATOMY_GAPS_H
#define ANATOMY_GAPS_H

#include "driver/anatomy/bitset.h"

#define NO_NEIGHBOUR UINT64_MAX

/* A payload, by its offset in the heap. */
struct extent {
    uint64_t offset, size;
};

struct gaps {
    /* Addresses count in units: the alignment, or more for a heap of many GiB. */
    uint64_t unit_bits, base, limit;
    struct bitset edges; /* the first and last unit of each block */
    uint32_t *gap_counts;
    struct bitset gap_ranks;

    /* What the allocator has been seen to do with memory that it got back. */
    bool has_reused, has_split, has_merged;
    struct bitset past_starts;
    uint64_t past_end;
};

/* No block will lie below `lowest`. */
struct gaps gaps_make(uint64_t lowest, uint64_t heap, uint64_t alignment);
void gaps_release(struct gaps *map);

/* Each returns the offset of the next block up, or NO_NEIGHBOUR. */
uint64_t gaps_add_block(struct gaps *map, struct extent block);
uint64_t gaps_remove_block(struct gaps *map, struct extent block);
uint64_t gaps_next_block(const struct gaps *map, struct extent block);

/* A hint that the block at this offset will soon come or go. Any offset is safe. */
static inline __attribute__((always_inline)) void gaps_prefetch(const struct gaps *map,
                                                                uint64_t offset)
{
    uint64_t word = (offset >> map->unit_bits) / 64;
    __builtin_prefetch((void *)((uintptr_t)map->edges.levels[0] + word * sizeof(uint64_t)));
}

/* With the heap at this size. Rounded down, by at most 0.1%. */
uint64_t gaps_largest(const struct gaps *map, uint64_t heap);

#endif
