/*
 * The map: a code of two bits for each granule, which does the work of headers and footers.
 *
 *            small block       large block                      free block
 *   heap   | payload         | payload                        | links ...   size |
 *   map    | 0  0  0  LAST   | LARGE  size  junk ...   LAST   | FREE  junk  FREE |
 *
 * A small block's size is the distance to its LAST: one count of zeros. A large block has enough
 * of the map to itself to spell out its size. Junk is never read, so that marking a block takes
 * the same time whatever its size.
 */
#ifndef TUNED_MAP_H
#define TUNED_MAP_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Places and sizes count granules. Granule 0 is in no block, so place 0 means "none". */
typedef uint32_t granules;
#define GRANULE 16
#define NONE 0

enum code { INSIDE, LAST, LARGE, FREE };
#define CODE_BITS 2
#define CODE_MASK UINT64_C(3)
#define WORD_CODES 32
#define SMALL_MAX WORD_CODES

__extension__ typedef unsigned __int128 word_pair;

static char *origin; /* granule 0 */
static uint64_t *map;

ALWAYS_INLINE granules lesser(granules a, granules b)
{
    return a < b ? a : b;
}

ALWAYS_INLINE void *address_of(granules place)
{
    return origin + (size_t)place * GRANULE;
}

ALWAYS_INLINE granules place_of(const void *address)
{
    return (granules)((size_t)((const char *)address - origin) / GRANULE);
}

ALWAYS_INLINE uint64_t *map_word(granules place)
{
    return map + place / WORD_CODES;
}

ALWAYS_INLINE unsigned map_shift(granules place)
{
    return place * CODE_BITS % 64;
}

ALWAYS_INLINE enum code code_at(granules place)
{
    return (enum code)(*map_word(place) >> map_shift(place) & CODE_MASK);
}

ALWAYS_INLINE void set_code(granules place, enum code code)
{
    uint64_t *word = map_word(place);
    *word = (*word & ~(CODE_MASK << map_shift(place))) | (uint64_t)code << map_shift(place);
}

/* The codes of 32 granules, with the first in the lowest bits. */
ALWAYS_INLINE uint64_t codes_from(granules place)
{
    const uint64_t *word = map_word(place);
    return (uint64_t)(((word_pair)word[1] << 64 | word[0]) >> map_shift(place));
}

/* The bits of that many codes, from 1 to 32. */
ALWAYS_INLINE uint64_t mask_of(granules count)
{
    return UINT64_MAX >> (64 - count * CODE_BITS) % 64;
}

/* Flips bits in what codes_from(place) returns. */
ALWAYS_INLINE void flip_codes(granules place, uint64_t bits)
{
    uint64_t *word = map_word(place);
    unsigned shift = map_shift(place);
    word[0] ^= bits << shift;
    word[1] ^= bits >> 1 >> (63 - shift);
}

ALWAYS_INLINE void set_codes(granules place, granules count, uint64_t codes)
{
    flip_codes(place, (codes_from(place) ^ codes) & mask_of(count));
}

/* The size of the used block that starts at `block`. */
ALWAYS_INLINE granules used_size(granules block)
{
    uint64_t codes = codes_from(block);
    if (unlikely(codes & LARGE))
        return (granules)(codes >> CODE_BITS);
    return (granules)__builtin_ctzll(codes) / CODE_BITS + 1;
}

ALWAYS_INLINE void mark_small(granules block, granules size)
{
    set_codes(block, size, (uint64_t)LAST << (size - 1) * CODE_BITS);
}

ALWAYS_INLINE void mark_large(granules block, granules size)
{
    set_codes(block, WORD_CODES, (uint64_t)size << CODE_BITS | LARGE);
    set_code(block + size - 1, LAST);
}

ALWAYS_INLINE void mark_used(granules block, granules size)
{
    if (size <= SMALL_MAX)
        mark_small(block, size);
    else
        mark_large(block, size);
}

/* Marks small blocks of one size from `place` up to `end`, as many at a time as a word holds. */
ALWAYS_INLINE void mark_row(granules place, granules end, granules size)
{
    granules stride = WORD_CODES - WORD_CODES % size;
    uint64_t lasts = mask_of(stride) / mask_of(size) << (size - 1) * CODE_BITS;
    for (; place < end; place += stride)
        set_codes(place, lesser(stride, end - place), lasts);
}

#endif
