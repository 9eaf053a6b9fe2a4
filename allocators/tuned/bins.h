/*
 * The bins: free blocks by size class, each class in a doubly linked list. A bit for each bin
 * tells whether it holds anything, so no search visits an empty one.
 *
 *   | next  previous  bin  size | ...... | ....  ....  ....  size |
 *     first granule                        last granule (may be the first)
 *
 * `previous` is junk in a bin's first block. Granule 0 has size 0, and takes the writes for NONE.
 */
#ifndef TUNED_BINS_H
#define TUNED_BINS_H

#include "classes.h"

#define CLASSES_PER_BIN 2
#define EXACT_BINS 32 /* smaller sizes have a bin each */
#define LAST_BIN 126  /* takes all sizes from 1.75 MiB up */
#define NO_BIN 127    /* is empty but counts as filled, which ends any search */

/* A search tries so many blocks, and one more for each so many granules that it could save. */
#define TRIES 16
#define TRY_SHARE 64

struct __attribute__((may_alias)) free_block {
    short_granules next, previous;
    uint32_t bin;
    short_granules size;
};
_Static_assert(sizeof(struct free_block) == GRANULE, "any granule can be a free block");

static struct {
    uint64_t filled[2];
    granules total;   /* of their sizes */
    granules longest; /* no block is larger */
    short_granules first[NO_BIN + 1];
} bins;

ALWAYS_INLINE struct free_block *free_block(granules place)
{
    return address_of(place);
}

ALWAYS_INLINE size_t bin_of(granules size)
{
    size_t bin = class_of(size) / CLASSES_PER_BIN;
    return likely(size < LISTED_SIZES) ? bin : lesser(bin, LAST_BIN);
}

/* The first filled bin from `bin` on. */
ALWAYS_INLINE size_t filled_from(size_t bin)
{
    uint64_t filled = bins.filled[bin / 64] >> bin % 64;
    return filled ? bin + lowest_bit(filled) : 64 + lowest_bit(bins.filled[1]);
}

ALWAYS_INLINE void bins_clear(void)
{
    for (size_t word = 0; word < 2; word++)
        for (uint64_t filled = bins.filled[word]; filled; filled &= filled - 1)
            bins.first[word * 64 + lowest_bit(filled)] = NONE;
    bins.filled[0] = bins.total = bins.longest = 0;
    bins.filled[1] = BIT(NO_BIN % 64);
    free_block(NONE)->size = 0;
}

/* Links a block in after `previous`, or first if that is NONE. */
ALWAYS_INLINE void bin_link(size_t bin, granules previous, granules block, granules size)
{
    short_granules *link = previous ? &free_block(previous)->next : &bins.first[bin];
    granules next = *link;
    *link = free_block(next)->previous = (short_granules)block;
    free_block(block)->next = (short_granules)next;
    free_block(block)->previous = (short_granules)previous;
    free_block(block)->bin = (uint32_t)bin;
    free_block(block)->size = free_block(block + size - 1)->size = (short_granules)size;
    bins.filled[bin / 64] |= BIT(bin % 64);
    bins.total += size;
    bins.longest = greater(bins.longest, size);
}

/* A first block that lies lower stays first. Filling low holes lets the high ones merge. */
ALWAYS_INLINE void bin_insert(granules block, granules size)
{
    size_t bin = bin_of(size);
    bin_link(bin, bins.first[bin] < block ? bins.first[bin] : NONE, block, size);
}

/* Removes a bin's first block, and returns its size. */
ALWAYS_INLINE granules bin_pop(size_t bin)
{
    struct free_block gone = *free_block(bins.first[bin]);
    bins.first[bin] = gone.next;
    bins.filled[bin / 64] ^= (uint64_t)(gone.next == NONE) << bin % 64;
    bins.total -= gone.size;
    return gone.size;
}

/* Returns the block's size. */
ALWAYS_INLINE granules bin_remove(granules block)
{
    struct free_block gone = *free_block(block);
    bool was_first = bins.first[gone.bin] == block;
    *(was_first ? &bins.first[gone.bin] : &free_block(gone.previous)->next) = gone.next;
    free_block(gone.next)->previous = gone.previous;
    bins.filled[gone.bin / 64] ^= (uint64_t)(was_first & (gone.next == NONE)) << gone.bin % 64;
    bins.total -= gone.size;
    return gone.size;
}

/* The first bin whose first block holds `size`, or NO_BIN: nearly the best fit, but in LAST_BIN. */
ALWAYS_INLINE size_t bin_for(granules size)
{
    if (size < EXACT_BINS)
        return filled_from(size);
    size_t bin = bin_of(size);
    return free_block(bins.first[bin])->size >= size ? bin : filled_from(bin + 1);
}

ALWAYS_INLINE granules bin_find(granules size)
{
    return bins.first[bin_for(size)];
}

/* The lowest of the first blocks of `bin` and of the later bins for sizes under 8 KiB. */
ALWAYS_INLINE granules lowest_from(size_t bin)
{
    granules lowest = bins.first[bin];
    for (uint64_t later = bin < 64 ? bins.filled[0] >> bin : 0; later; later &= later - 1)
        lowest = lesser(lowest, bins.first[bin + lowest_bit(later)]);
    return lowest;
}

/* For when bin_for has failed: tries a few more blocks of the size's own bin. */
ALWAYS_INLINE granules bin_search(granules size)
{
    granules block = bins.first[bin_of(size)];
    for (granules tries = TRIES + size / TRY_SHARE; block && tries > 0; tries--) {
        if (free_block(block)->size >= size)
            return block;
        block = free_block(block)->next;
    }
    if (!block)
        bins.longest = size - 1;
    return NONE;
}

/* Moves all that hold `size` to the front of that size's bin. Returns how many others it has. */
static granules bin_sort(granules size)
{
    size_t bin = bin_of(size);
    granules too_small = 0;
    for (granules block = bins.first[bin], next; block; block = next) {
        next = free_block(block)->next;
        if (free_block(block)->size >= size)
            bin_link(bin, NONE, block, bin_remove(block));
        else
            too_small++;
    }
    return too_small;
}

#endif
