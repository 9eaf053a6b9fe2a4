/*
 * The map: a code of two bits for each granule, which does the work of headers and footers.
 *
 *            small block       large block                      free block
 *   heap   | payload         | payload                        | links ...   size |
 *   map    | 0  0  0  LAST   | LARGE  size  junk ...   LAST   | FREE  junk  FREE |
 *
 * A small block's size is the distance to its LAST: one load and a count of zeros. A large block
 * has enough of the map to itself to spell out its size, in the bytes after the one with LARGE.
 * Junk is never looked at, so marking a block takes the same time whatever its size.
 */
#ifndef TUNED_MAP_H
#define TUNED_MAP_H

#include <string.h>

#include "granule.h"

enum code { INSIDE, LAST, LARGE, FREE };
#define CODE_BITS 2
#define CODE_MASK 3U
#define BYTE_CODES 4
#define WORD_CODES 32
#define SMALL_MAX (WORD_CODES - BYTE_CODES)        /* one load is sure to see this many codes */
#define MAP_MARGIN (2 * sizeof(uint64_t))          /* bytes that may be read from any code on */
#define BYTE_COVERS ((size_t)BYTE_CODES * GRANULE) /* the origin is a multiple of this */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes and words agree on the order");
_Static_assert(SMALL_MAX >= (1 + sizeof(granules)) * BYTE_CODES, "a size ends before its LAST");

static uint8_t *map;
static uintptr_t map_of_address_0; /* saves mm_free from subtracting the origin */

ALWAYS_INLINE void use_map(uint8_t *bytes)
{
    map = bytes;
    map_of_address_0 = (uintptr_t)bytes - (uintptr_t)origin / BYTE_COVERS;
}

ALWAYS_INLINE uint8_t *map_byte(granules place)
{
    return map + place / BYTE_CODES;
}

ALWAYS_INLINE unsigned map_shift(granules place)
{
    return place % BYTE_CODES * CODE_BITS;
}

ALWAYS_INLINE uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

ALWAYS_INLINE granules load_granules(const uint8_t *bytes)
{
    granules value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

ALWAYS_INLINE enum code code_at(granules place)
{
    return (enum code)((unsigned)*map_byte(place) >> map_shift(place) & CODE_MASK);
}

/* The codes from `place` on, with the first in the lowest bits. */
ALWAYS_INLINE uint64_t codes_from(granules place)
{
    return load_word(map_byte(place)) >> map_shift(place);
}

/* The same for an address. */
ALWAYS_INLINE uint64_t codes_of(const void *payload)
{
    uintptr_t address = (uintptr_t)payload;
    uintptr_t shift = address / (GRANULE / CODE_BITS) & (BYTE_CODES - 1) * CODE_BITS;
    return load_word((uint8_t *)(map_of_address_0 + address / BYTE_COVERS)) >> shift;
}

/* How many codes come before the first bit that is set. */
ALWAYS_INLINE size_t codes_before(uint64_t bits)
{
    return (size_t)(unsigned)__builtin_ctzll(bits) / CODE_BITS;
}

ALWAYS_INLINE granules large_size(granules block)
{
    return load_granules(map_byte(block) + 1);
}

ALWAYS_INLINE granules used_size(granules block)
{
    uint64_t codes = codes_from(block);
    return codes & LARGE ? large_size(block) : (granules)codes_before(codes) + 1;
}

ALWAYS_INLINE void set_code(granules place, enum code code)
{
    uint8_t *byte = map_byte(place);
    unsigned shift = map_shift(place);
    *byte = (uint8_t)((*byte | CODE_MASK << shift) ^ (code ^ CODE_MASK) << shift);
}

/* The bits of that many codes, from 1 to WORD_CODES. */
#define MASK_OF(count) (UINT64_MAX >> (64 - (count)*CODE_BITS) % 64)

ALWAYS_INLINE void blend_word(uint8_t *bytes, uint64_t mask, uint64_t bits)
{
    uint64_t word = load_word(bytes);
    word ^= (word ^ bits) & mask;
    memcpy(bytes, &word, sizeof word);
}

/* Works on two aligned words, because a load that half overlaps a recent store has to wait. */
ALWAYS_INLINE void set_codes(granules place, granules count, uint64_t codes)
{
    uint8_t *word = map + place / WORD_CODES * sizeof codes;
    unsigned shift = place * CODE_BITS % 64;
    uint64_t mask = MASK_OF(count);
    blend_word(word, mask << shift, codes << shift);
    blend_word(word + sizeof codes, mask >> 1 >> (63 - shift), codes >> 1 >> (63 - shift));
}

ALWAYS_INLINE void mark_large(granules block, granules size)
{
    memcpy(map_byte(block) + 1, &size, sizeof size);
    set_code(block, LARGE);
    set_code(block + size - 1, LAST);
}

ALWAYS_INLINE void mark_used(granules block, granules size)
{
    if (size <= SMALL_MAX)
        set_codes(block, size, (uint64_t)LAST << (size - 1) * CODE_BITS);
    else
        mark_large(block, size);
}

/* For each small size, how much of a word whole blocks fill, and their codes (999999 / 99 =
 * 010101). */
#define STRIDE(size) (WORD_CODES - WORD_CODES % (size))
#define ROW_CODES(size) (MASK_OF(STRIDE(size)) / MASK_OF(size) * LAST << ((size)-1) * CODE_BITS)
#define FOUR(F, n) F((n) + 1), F((n) + 2), F((n) + 3), F((n) + 4)
#define EACH_SMALL_SIZE(F) \
    FOUR(F, 0), FOUR(F, 4), FOUR(F, 8), FOUR(F, 12), FOUR(F, 16), FOUR(F, 20), FOUR(F, 24)
static const uint8_t strides[SMALL_MAX] = {EACH_SMALL_SIZE(STRIDE)};
static const uint64_t row_codes[SMALL_MAX] = {EACH_SMALL_SIZE(ROW_CODES)};

/* Marks blocks of one size from `place` up to `end`; small ones a word's worth at a time. */
ALWAYS_INLINE void mark_row(granules place, granules end, granules size)
{
    if (size > SMALL_MAX) {
        for (; place < end; place += size)
            mark_large(place, size);
        return;
    }
    granules stride = strides[size - 1];
    for (; place < end; place += stride)
        set_codes(place, lesser(stride, end - place), row_codes[size - 1]);
}

#endif
