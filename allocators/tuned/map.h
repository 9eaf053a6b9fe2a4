/*
 * The map: two bits for each granule, which do the work of headers and footers.
 *
 *            small block       large block                      free block
 *   heap   | payload         | payload                        | links ...   size |
 *   map    | 0  0  0  LAST   | LARGE  size  junk ...   LAST   | FREE  junk  FREE |
 *
 * A small block's size is the distance to its LAST, found with one load and a count of zeros. A
 * large block has enough of the map to itself to spell out its size, in the four bytes after the
 * one that holds LARGE. Junk is never read, so marking a block is O(1) whatever its size.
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
#define CODES_PER_BYTE 4
/* A 64-bit load from the byte that holds a granule's code sees at least this many codes. */
#define SMALL_MAX 28

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "later codes are in higher bits");
_Static_assert(SMALL_MAX >= CODES_PER_BYTE * (1 + sizeof(granules)), "a size ends before LAST");

static char *origin; /* granule 0 */
static uint8_t *map;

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
    return map + place / CODES_PER_BYTE;
}

ALWAYS_INLINE unsigned map_shift(granules place)
{
    return place % CODES_PER_BYTE * CODE_BITS;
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

ALWAYS_INLINE enum code code_at(granules place)
{
    return (enum code)((unsigned)*map_byte(place) >> map_shift(place) & CODE_MASK);
}

ALWAYS_INLINE void set_code(granules place, enum code code)
{
    uint8_t *byte = map_byte(place);
    unsigned shift = map_shift(place);
    *byte = (uint8_t)((*byte & ~(CODE_MASK << shift)) | (unsigned)code << shift);
}

/* The size of the used block that starts at `block`. */
ALWAYS_INLINE granules used_size(granules block)
{
    uint64_t word = load_word(map_byte(block)), codes = word >> map_shift(block);
    if (unlikely(codes & LARGE))
        return (granules)(word >> 8);
    return (granules)__builtin_ctzll(codes) / CODE_BITS + 1;
}

/* Overwrites the codes of `count` granules, at most SMALL_MAX. */
ALWAYS_INLINE void set_codes(granules place, granules count, uint64_t codes)
{
    uint8_t *bytes = map_byte(place);
    unsigned shift = map_shift(place);
    uint64_t mask = (UINT64_C(1) << count * CODE_BITS) - 1;
    store_word(bytes, (load_word(bytes) & ~(mask << shift)) | (codes & mask) << shift);
}

ALWAYS_INLINE void mark_used(granules block, granules size)
{
    if (size <= SMALL_MAX) {
        set_codes(block, size, (uint64_t)LAST << (size - 1) * CODE_BITS);
        return;
    }
    uint8_t *bytes = map_byte(block);
    set_code(block, LARGE);
    memcpy(bytes + 1, &size, sizeof size);
    set_code(block + size - 1, LAST);
}

/* Marks `count` small blocks in a row. */
ALWAYS_INLINE void mark_row(granules first, granules size, granules count)
{
    for (granules i = 0; i < count; i++)
        mark_used(first + i * size, size);
}

#endif
