/*
 * The map has a bit for each place where a block could start. Marking sets it beside the header's
 * mark, so that the sweep can go from one survivor to the next and never read the garbage between.
 * It takes 1/128 of the heap, and means something only from a marking until the heap next grows.
 */
#ifndef GC_MAP_H
#define GC_MAP_H

#include <string.h>

#include "object.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bits are set by byte, read by word");

typedef uint64_t __attribute__((may_alias)) map_word_t;

enum { MAP_WORD_BITS = 64, MAP_WORD_SPAN = MAP_WORD_BITS * BLOCK_ALIGNMENT };

struct map {
    struct block *first;
    map_word_t *bits;
    size_t words;
};

/* How many words cover `span` bytes of blocks. */
static inline size_t map_words(size_t span)
{
    return span / MAP_WORD_SPAN + 1;
}

static inline size_t map_block_size(size_t span)
{
    return block_size_for(map_words(span) * sizeof(map_word_t), 0);
}

static inline size_t map_word(struct map map, struct block *block)
{
    return distance(map.first, block) / MAP_WORD_SPAN;
}

static inline void map_clear(struct map map)
{
    memset(map.bits, 0, map.words * sizeof *map.bits);
}

static inline uint64_t map_bit(struct map map, struct block *block)
{
    return UINT64_C(1) << distance(map.first, block) / BLOCK_ALIGNMENT % MAP_WORD_BITS;
}

static inline bool map_has(struct map map, struct block *block)
{
    return map.bits[map_word(map, block)] & map_bit(map, block);
}

/* The block's word, without the bits of the blocks before it. */
static inline uint64_t map_bits_from(struct map map, struct block *block)
{
    return map.bits[map_word(map, block)] & ~(map_bit(map, block) - 1);
}

/* By the byte: if neighbours shared a whole word, each would wait for the store before it. */
static inline void map_set(struct map map, struct block *block)
{
    size_t place = distance(map.first, block) / BLOCK_ALIGNMENT;
    ((unsigned char *)map.bits)[place / 8] |= (unsigned char)(1U << place % 8);
}

/* The block that the lowest of these bits stands for. */
static inline struct block *map_block(struct map map, size_t word, uint64_t bits)
{
    return block_at(map.first,
                    word * MAP_WORD_SPAN + (size_t)__builtin_ctzll(bits) * BLOCK_ALIGNMENT);
}

#endif
