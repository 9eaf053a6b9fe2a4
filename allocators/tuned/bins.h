/*
 * The bins: free blocks, in doubly linked lists by size.
 *
 *   | size  next  previous  .... | ...... | ....  ....  ....  size |
 *     first granule                         last granule (may be the first)
 *
 * Small sizes have a bin each; above those, each doubling of the size is cut into equal parts.
 * A bit for each bin tells whether it holds anything, so no search visits an empty one.
 */
#ifndef TUNED_BINS_H
#define TUNED_BINS_H

#include "map.h"

struct free_block {
    granules size, next, previous;
    granules footer; /* valid in the block's last granule only */
};
_Static_assert(sizeof(struct free_block) == GRANULE, "any granule can be a free block");

#ifndef PART_BITS
#define PART_BITS 4 /* a doubling has 2^PART_BITS bins */
#endif
#define BIN_COUNT 256
#define BIN_WORDS (BIN_COUNT / 64)
#ifndef SEARCH_LIMIT
#define SEARCH_LIMIT 4
#endif

static struct {
    uint64_t filled[BIN_WORDS];
    granules first[BIN_COUNT];
} bins;

ALWAYS_INLINE struct free_block *free_block(granules place)
{
    return address_of(place);
}

ALWAYS_INLINE unsigned bin_of(granules size)
{
    unsigned shift = (31 ^ (unsigned)__builtin_clz(size | 1U << PART_BITS)) - PART_BITS;
    unsigned bin = (shift << PART_BITS) + (size >> shift);
    return bin < BIN_COUNT ? bin : BIN_COUNT - 1;
}

/* Links to NONE are written too, into granule 0: that is cheaper than a test. */
ALWAYS_INLINE void bin_insert(granules block, granules size)
{
    unsigned bin = bin_of(size);
    granules next = bins.first[bin];
    struct free_block *links = free_block(block);
    links->size = links[size - 1].footer = size;
    links->next = next;
    links->previous = NONE;
    free_block(next)->previous = block;
    bins.first[bin] = block;
    bins.filled[bin / 64] |= UINT64_C(1) << bin % 64;
    set_code(block, FREE);
    set_code(block + size - 1, FREE);
}

/* Returns the block's size. */
ALWAYS_INLINE granules bin_remove(granules block)
{
    struct free_block links = *free_block(block);
    unsigned bin = bin_of(links.size);
    free_block(links.next)->previous = links.previous;
    *(links.previous ? &free_block(links.previous)->next : &bins.first[bin]) = links.next;
    bins.filled[bin / 64] ^= (uint64_t)((links.next | links.previous) == NONE) << bin % 64;
    return links.size;
}

/* The first filled bin from `bin` on, or 0. */
ALWAYS_INLINE unsigned filled_bin_from(unsigned bin)
{
    uint64_t wanted = UINT64_MAX << bin % 64;
    for (unsigned word = bin / 64; word < BIN_WORDS; word++, wanted = UINT64_MAX)
        if (bins.filled[word] & wanted)
            return word * 64 + (unsigned)__builtin_ctzll(bins.filled[word] & wanted);
    return 0;
}

ALWAYS_INLINE granules best_in_bin(unsigned bin, granules size)
{
    granules best = NONE, least_spare = ~size;
    granules block = bins.first[bin];
    for (int tries = SEARCH_LIMIT; block && tries > 0; tries--) {
        granules spare = free_block(block)->size - size; /* wraps around if it is too small */
        best = spare <= least_spare ? block : best;
        least_spare = spare <= least_spare ? spare : least_spare;
        block = free_block(block)->next;
    }
    return best;
}

/* A free block of at least `size`, nearly the smallest; or NONE. O(1). */
ALWAYS_INLINE granules bin_find(granules size)
{
    unsigned bin = bin_of(size);
    if (size >= 2U << PART_BITS) {
        granules block = best_in_bin(bin++, size);
        if (block)
            return block;
    }
    return bins.first[filled_bin_from(bin)];
}

#endif
