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
#define CODE_MASK 3U
#define BYTE_CODES 4
#define WORD_CODES 32
#define SMALL_MAX (WORD_CODES - BYTE_CODES) /* what one load is sure to see */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes and words agree on the order");

static char *origin; /* granule 0 */
static uint8_t *map;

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

/* The codes from `place` on, the first in the lowest bits. SMALL_MAX or more are there. */
ALWAYS_INLINE uint64_t codes_from(granules place)
{
    return load_word(map_byte(place)) >> map_shift(place);
}

ALWAYS_INLINE enum code code_at(granules place)
{
    return (enum code)((unsigned)*map_byte(place) >> map_shift(place) & CODE_MASK);
}

ALWAYS_INLINE void set_code(granules place, enum code code)
{
    uint8_t *byte = map_byte(place);
    *byte = (uint8_t)((*byte | CODE_MASK << map_shift(place)) ^ (code ^ CODE_MASK) << map_shift(place));
}

/* The bits of that many codes, from 1 to WORD_CODES. */
ALWAYS_INLINE uint64_t mask_of(granules count)
{
    return UINT64_MAX >> (64 - count * CODE_BITS) % 64;
}

ALWAYS_INLINE void blend_word(uint8_t *bytes, uint64_t mask, uint64_t bits)
{
    uint64_t word = load_word(bytes);
    word ^= (word ^ bits) & mask;
    memcpy(bytes, &word, sizeof word);
}

/* Works on aligned words: a processor stalls on a load that half overlaps a recent store. */
ALWAYS_INLINE void set_codes(granules place, granules count, uint64_t codes)
{
    uint8_t *word = map + place / WORD_CODES * sizeof codes;
    unsigned shift = place * CODE_BITS % 64;
    uint64_t mask = mask_of(count);
    blend_word(word, mask << shift, codes << shift);
    blend_word(word + sizeof codes, mask >> 1 >> (63 - shift), codes >> 1 >> (63 - shift));
}

/* The size of the used block that starts at `block`. */
ALWAYS_INLINE granules used_size(granules block)
{
    uint64_t codes = codes_from(block);
    if (unlikely(codes & LARGE))
        return (granules)(load_word(map_byte(block)) >> 8);
    return (granules)__builtin_ctzll(codes) / CODE_BITS + 1;
}

ALWAYS_INLINE void mark_small(granules block, granules size)
{
    set_codes(block, size, (uint64_t)LAST << (size - 1) * CODE_BITS);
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
