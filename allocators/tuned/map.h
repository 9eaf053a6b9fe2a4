/*
 * The map: one bit for each granule, which does the work of headers and footers.
 *
 *            small block    large block                     free block
 *   heap   | payload      | payload                       | links ...         size |
 *   map    | 0 0 ... 0 1  | escape  0  size  junk ...  1  | escape  1  junk ...  0 |
 *
 * A small block's size is the distance to its 1: one load and a count of zeros. One small size is
 * never given out, and its bits are the escape that opens the other two kinds. The last bit tells
 * the next block whether this one is in use. Junk is never looked at, so marking a block takes the
 * same time whatever its size.
 *
 * A free block too short for the escape is a "fragment". It has only its last bit, so it can be
 * seen from the block above it, but not from the block below.
 */
#ifndef TUNED_MAP_H
#define TUNED_MAP_H

#include <limits.h>
#include <string.h>

#include "granule.h"

#define WORD_BITS 64
#define SMALL_MAX (WORD_BITS - CHAR_BIT) /* one load is sure to see this many bits */
#define ESCAPE 23                        /* the longest that leaves room for a size */
#define FRAGMENT_MAX (ESCAPE + 1)
#define LARGE_CODE BIT(ESCAPE - 1)
#define FREE_CODE (LARGE_CODE | BIT(ESCAPE))
#define MAP_MARGIN sizeof(uint64_t)              /* bytes that may be read from any bit on */
#define BYTE_COVERS ((size_t)CHAR_BIT * GRANULE) /* the origin is a multiple of this */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes and words agree on the order");
_Static_assert(ESCAPE + 1 + sizeof(short_granules) * CHAR_BIT <= SMALL_MAX, "a size is in sight");

static uint8_t *map;
static uintptr_t map_of_address_0; /* saves mm_free from subtracting the origin */

ALWAYS_INLINE void use_map(uint8_t *bytes)
{
    map = bytes;
    map_of_address_0 = (uintptr_t)bytes - (uintptr_t)origin / BYTE_COVERS;
}

/* The least size from `size` up that a block in use may have. */
ALWAYS_INLINE granules legal_size(granules size)
{
    return size + (size == ESCAPE);
}

ALWAYS_INLINE uint8_t *map_byte(granules place)
{
    return map + place / CHAR_BIT;
}

ALWAYS_INLINE uint8_t *map_word(granules place)
{
    return map + place / WORD_BITS * sizeof(uint64_t);
}

ALWAYS_INLINE uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

ALWAYS_INLINE void store_word(uint8_t *bytes, uint64_t word)
{
    memcpy(bytes, &word, sizeof word);
}

/* The bits from a block's start on, with the first in the lowest. */
ALWAYS_INLINE uint64_t code_of(const void *block)
{
    uintptr_t address = (uintptr_t)block;
    uint8_t *byte = (uint8_t *)(map_of_address_0 + address / BYTE_COVERS);
    return load_word(byte) >> address / GRANULE % CHAR_BIT;
}

/* ESCAPE for a large block. */
ALWAYS_INLINE granules small_size(uint64_t code)
{
    return lowest_bit(code) + 1;
}

ALWAYS_INLINE granules large_size(uint64_t code)
{
    return (short_granules)(code >> (ESCAPE + 1));
}

ALWAYS_INLINE granules used_size(const void *block)
{
    uint64_t code = code_of(block);
    return small_size(code) == ESCAPE ? large_size(code) : small_size(code);
}

/* Is the block that ends at `place` free? */
ALWAYS_INLINE bool follows_free(granules place)
{
    return !((unsigned)*map_byte(place - 1) >> (place - 1) % CHAR_BIT & 1);
}

/* Never true of a block in use, but a fragment's junk may look so. */
ALWAYS_INLINE bool has_free_code(granules place)
{
    uint32_t bits;
    memcpy(&bits, map_byte(place), sizeof bits);
    return (bits >> place % CHAR_BIT & BITS_BELOW(ESCAPE + 1)) == FREE_CODE;
}

ALWAYS_INLINE void put_bits(granules place, granules count, uint64_t bits)
{
    uint64_t word = load_word(map_byte(place)), shift = place % CHAR_BIT;
    store_word(map_byte(place), word ^ ((word ^ bits << shift) & BITS_BELOW(count) << shift));
}

/* Reads just a byte where it can, because a load that half overlaps a recent store has to wait. */
ALWAYS_INLINE void put_code(granules block, granules size, uint64_t code)
{
    uint64_t shift = block % CHAR_BIT;
    if (likely(size >= WORD_BITS))
        store_word(map_byte(block), (*map_byte(block) & BITS_BELOW(shift)) | code << shift);
    else
        put_bits(block, size, code);
}

ALWAYS_INLINE void mark_large(granules block, granules size)
{
    granules last = block + size - 1;
    put_code(block, size, LARGE_CODE | size << (ESCAPE + 1));
    *map_byte(last) |= (uint8_t)BIT(last % CHAR_BIT);
}

ALWAYS_INLINE void mark_small(granules block, granules size)
{
    put_bits(block, size, BIT(size - 1));
}

ALWAYS_INLINE void mark_used(granules block, granules size)
{
    if (unlikely(size <= SMALL_MAX))
        mark_small(block, size);
    else
        mark_large(block, size);
}

/* Enough for what is left of a free block, whose last bit is 0 already. */
ALWAYS_INLINE void mark_free_start(granules block, granules size)
{
    if (size > FRAGMENT_MAX)
        put_code(block, size, FREE_CODE);
}

ALWAYS_INLINE void mark_free(granules block, granules size)
{
    granules last = block + size - 1;
    mark_free_start(block, size);
    *map_byte(last) &= (uint8_t)~BIT(last % CHAR_BIT);
}

#endif
