/*
 * The bins: free blocks, in doubly linked lists by size.
 *
 *   | next  previous  bin  size | ...... | ....  ....  ....  size |
 *     first granule                        last granule (may be the first)
 *
 * Small sizes have a bin each; above those, each doubling of the size is cut into equal parts.
 * A bit for each bin tells whether it holds anything, so no search visits an empty one.
 */
#ifndef TUNED_BINS_H
#define TUNED_BINS_H

#include "map.h"

struct free_block {
    granules next, previous;
    uint32_t bin;
    granules size;
};
_Static_assert(sizeof(struct free_block) == GRANULE, "any granule can be a free block");

#ifndef PART_BITS
#define PART_BITS 4 /* a doubling has 2^PART_BITS bins */
#endif
#define BIN_WORDS 4
#define LAST_BIN (BIN_WORDS * 64 - 2) /* holds all sizes from about 8 MiB up */
#define NO_BIN (LAST_BIN + 1)         /* empty but marked as filled, which ends any search */
#ifndef SEARCH_LIMIT
#define SEARCH_LIMIT 8
#endif

static struct {
    uint64_t filled[BIN_WORDS];
    granules first[NO_BIN + 1];
} bins;

ALWAYS_INLINE struct free_block *free_block(granules place)
{
    return address_of(place);
}

/* A float's exponent and leading digits are just the doubling and its part. */
ALWAYS_INLINE unsigned bin_of(granules size)
{
    float scaled = (float)((int64_t)size + (1 << PART_BITS));
    uint32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    return lesser((bits >> (23 - PART_BITS)) - ((127 + PART_BITS) << PART_BITS), LAST_BIN);
}

/* The first filled bin from `bin` on. */
ALWAYS_INLINE unsigned filled_bin_from(unsigned bin)
{
    uint64_t filled = bins.filled[bin / 64] >> bin % 64;
    while (!filled) {
        bin = (bin | 63) + 1;
        filled = bins.filled[bin / 64];
    }
    return bin + (unsigned)__builtin_ctzll(filled);
}

ALWAYS_INLINE void bins_clear(void)
{
    for (unsigned word = 0; word < BIN_WORDS; word++)
        for (uint64_t *bits = &bins.filled[word]; *bits; *bits &= *bits - 1)
            bins.first[word * 64 + (unsigned)__builtin_ctzll(*bits)] = NONE;
    bins.filled[NO_BIN / 64] = UINT64_C(1) << NO_BIN % 64;
}

/* Links to NONE are written too, into granule 0: that is cheaper than a test. */
ALWAYS_INLINE void bin_insert(granules block, granules size)
{
    unsigned bin = bin_of(size);
    granules next = bins.first[bin], last = block + size - 1;
    struct free_block *heap = free_block(0);
    heap[block].next = next;
    heap[block].previous = NONE;
    heap[block].bin = bin;
    heap[block].size = heap[last].size = size;
    heap[next].previous = block;
    bins.first[bin] = block;
    bins.filled[bin / 64] |= UINT64_C(1) << bin % 64;
    set_code(block, FREE);
    set_code(last, FREE);
}

/* Returns the block's size. */
ALWAYS_INLINE granules bin_remove(granules block)
{
    struct free_block *heap = free_block(0), links = heap[block];
    heap[links.next].previous = links.previous;
    heap[links.previous].next = links.next;
    granules first = bins.first[links.bin];
    bins.first[links.bin] = first = first == block ? links.next : first;
    bins.filled[links.bin / 64] ^= (uint64_t)(first == NONE) << links.bin % 64;
    return links.size;
}

/* A free block of at least `size`, nearly the smallest; or NONE. Granule 0 has size 0. O(1). */
ALWAYS_INLINE granules bin_find(granules size)
{
    unsigned bin = bin_of(size);
    return bins.first[filled_bin_from(bin + (free_block(bins.first[bin])->size < size))];
}

/* Looks for a fit that bin_find overlooks: further down the size's own bin. */
ALWAYS_INLINE granules bin_search(granules size)
{
    granules block = bins.first[bin_of(size)];
    for (granules tries = SEARCH_LIMIT + size / 256; block && tries > 0; tries--) {
        if (free_block(block)->size >= size)
            return block;
        block = free_block(block)->next;
    }
    return NONE;
}

#endif
