/*
 * Free blocks that the sweep has passed, in a list for each class of sizes. The classes and their
 * `occupied` bits are those of core/bins.h. The lists are not: links here are 32-bit offsets, so
 * that the hole which the smallest block leaves can be listed too.
 *
 *   | header | next | prev | unused ... | footer |
 */
#ifndef GC_HOLES_H
#define GC_HOLES_H

#include "core/bins.h"

struct __attribute__((may_alias)) hole {
    tag_t header;
    uint32_t next; /* 0 ends a list */
    uint32_t prev; /* stale in the first of a list, so that taking that one touches no other */
};

static struct {
    char *base; /* just before the first block, so that no hole is at offset 0 */
    uint32_t first[CLASS_COUNT];
} holes;

static inline struct hole *hole_at(uint32_t offset)
{
    return (struct hole *)(holes.base + offset);
}

static inline uint32_t hole_offset(struct block *block)
{
    return (uint32_t)((char *)block - holes.base);
}

static inline void holes_reset(const struct heap *heap)
{
    holes.base = (char *)tag_before(heap->first);
    memset(holes.first, 0, sizeof holes.first);
    memset(occupied, 0, sizeof occupied);
}

/* Makes a listed free block of these bytes. */
static inline void holes_add(struct block *block, size_t size)
{
    size_t bin = class_of(size);
    uint32_t offset = hole_offset(block), next = holes.first[bin];
    block_set(block, size, TAG_FREE);
    hole_at(offset)->next = next;
    hole_at(next ? next : offset)->prev = offset;
    holes.first[bin] = offset;
    occupied[bin / WORD_BITS] |= class_bit(bin);
}

static inline struct block *holes_take_first(size_t bin)
{
    struct hole *hole = hole_at(holes.first[bin]);
    holes.first[bin] = hole->next;
    occupied[bin / WORD_BITS] ^= (uint64_t)(hole->next == 0) << bin % WORD_BITS;
    return (struct block *)hole;
}

static inline void holes_remove(struct block *block)
{
    size_t bin = class_of(block_size(block));
    struct hole *hole = (struct hole *)block;
    if (holes.first[bin] == hole_offset(block)) {
        holes_take_first(bin);
        return;
    }
    hole_at(hole->prev)->next = hole->next;
    if (hole->next)
        hole_at(hole->next)->prev = hole->prev;
}

/* Takes a hole of just this size out of its list, if one is at hand. */
static inline struct block *holes_take_exact(size_t size)
{
    size_t bin = size / BLOCK_ALIGNMENT;
    return bin < EXACT_CLASSES && holes.first[bin] ? holes_take_first(bin) : NULL;
}

/* Takes a hole from the lowest class that has one of `size` bytes or more near its front. */
static inline struct block *holes_take(size_t size)
{
    size_t bin = class_of(size);
    if (bin >= EXACT_CLASSES) {
        uint32_t offset = holes.first[bin++];
        for (int probes = PROBES; offset && probes > 0; probes--, offset = hole_at(offset)->next) {
            struct block *block = (struct block *)hole_at(offset);
            if (block_size(block) >= size) {
                holes_remove(block);
                return block;
            }
        }
    }
    bin = first_occupied(bin);
    return bin < CLASS_COUNT ? holes_take_first(bin) : NULL;
}

/* Do the lists hold exactly these blocks? */
static inline bool holes_check(const struct heap *heap, struct census expected)
{
    struct census listed = {0};
    for (size_t bin = 0; bin < CLASS_COUNT; bin++) {
        if ((holes.first[bin] != 0) != (first_occupied(bin) == bin))
            return false;
        for (uint32_t offset = holes.first[bin], prev = 0; offset;
             prev = offset, offset = hole_at(offset)->next) {
            struct block *block = (struct block *)hole_at(offset);
            if (listed.count == expected.count || !heap_holds(heap, block, BLOCK_ALIGNMENT) ||
                !block_is_free(block) || class_of(block_size(block)) != bin ||
                (prev && hole_at(offset)->prev != prev))
                return false;
            census_add(&listed, block);
        }
    }
    return census_equal(listed, expected);
}

#endif
