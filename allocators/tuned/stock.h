/*
 * The stock: a stretch that new small blocks are cut from, whatever their size. Its part of the
 * map is cleared when it is taken, so that a cut sets one bit.
 *
 *   heap   | block | block | stock             |
 *   map    | 0 0 1 | 0 1   | 0 0 0 0 ... 0 0 1 |
 *
 * A size in demand is cut in rows. Those share the cost of a call, and keep blocks of a size
 * together; such blocks tend to be freed together, and then merge.
 */
#ifndef TUNED_STOCK_H
#define TUNED_STOCK_H

#include "quick.h"
#include "space.h"

/* A size's rows lengthen by a share of their length, up to a share of the heap. */
#define ROW_GAIN_SHARE 16
#define ROW_SHARE 256
#define ROW_FLOOR 96 /* which even the smallest heap allows */
#define ROW_MAX 1024

/* A shorter row is no quicker than its blocks one by one. */
#define ROW_MIN_BLOCKS 3
#define ROW_MIN_EXTRA 8

static uint16_t demand[SMALL_MAX]; /* how many granules to cut when a size's list next runs out */

/* In pieces, as quick_clear. */
ALWAYS_INLINE void demand_clear(void)
{
    memset(demand, 0, 32 * sizeof *demand);
    memset(demand + 32, 0, sizeof demand - 32 * sizeof *demand);
}

ALWAYS_INLINE void demand_halve(void)
{
    for (size_t list = 0; list < SMALL_MAX; list++)
        demand[list] /= 2;
}

/* Notes that a size's list has run out. Returns how long a row it deserves. */
ALWAYS_INLINE granules demand_raise(granules size)
{
    return ++demand[size - 1];
}

ALWAYS_INLINE bool is_row(granules size, granules length)
{
    return length >= ROW_MIN_BLOCKS * size + ROW_MIN_EXTRA;
}

ALWAYS_INLINE void or_word(granules place, uint64_t bits)
{
    store_word(map_word(place), load_word(map_word(place)) | bits);
}

/* Makes the stock of a stretch that has been taken from the free space. */
ALWAYS_INLINE void stock_up(granules start, granules end)
{
    uint8_t *word = map_word(start), *last_word = map_word(end - 1);
    uint64_t last = BIT((end - 1) % WORD_BITS), tail = (load_word(last_word) & -last) | last;
    store_word(word, load_word(word) & BITS_BELOW(start % WORD_BITS));
    if (word + sizeof last < last_word)
        memset(word + sizeof last, 0, (size_t)(last_word - word) - sizeof last);
    store_word(last_word, (word < last_word ? 0 : load_word(word)) | tail);
    heap.stock = (struct stretch){start, end};
}

/* The stock must hold `size`. */
ALWAYS_INLINE void *cut_single(granules size)
{
    granules block = heap.stock.start, last = block + size - 1;
    heap.stock.start = last + 1;
    or_word(last, BIT(last % WORD_BITS));
    return address_of(block);
}

/* For each small size, a word with a 1 at every multiple of it (999999 / 99 = 010101). */
#define MULTIPLES(size) (UINT64_MAX / BITS_BELOW(size) >> WORD_BITS % (size) << (size) | 1)
static const uint64_t multiples[] = {SIXTEEN_OF(MULTIPLES, 1), SIXTEEN_OF(MULTIPLES, 17),
                                     SIXTEEN_OF(MULTIPLES, 33), FOUR_OF(MULTIPLES, 49),
                                     FOUR_OF(MULTIPLES, 53)};
_Static_assert(sizeof multiples == SMALL_MAX * sizeof *multiples, "each small size is listed");

/* Sets the last bit of each block, a word of the map at a time. */
ALWAYS_INLINE void mark_row(granules start, granules end, granules size)
{
    granules last = start + size - 1;
    while (last / WORD_BITS < (end - 1) / WORD_BITS) {
        uint64_t bits = multiples[size - 1] << last % WORD_BITS;
        or_word(last, bits);
        granules highest_set = (last | (WORD_BITS - 1)) - (unsigned)__builtin_clzll(bits);
        last = highest_set + size;
    }
    or_word(last, multiples[size - 1] << last % WORD_BITS & UINT64_MAX >> -end % WORD_BITS);
}

/* Cuts what the stock allows of a row. Returns the first block, and lists the others. */
OUT_OF_LINE void *cut_row(granules size, granules row)
{
    granules start = heap.stock.start, limit = lesser(start + row, heap.stock.end);
    if (limit - start < 2 * size)
        return cut_single(size);
    granules most = lesser(ROW_FLOOR + heap.end / ROW_SHARE, ROW_MAX);
    demand[size - 1] = (uint16_t)lesser(row + row / ROW_GAIN_SHARE, most);
    heap.stock.start = quick_fill(start + size, limit, size);
    mark_row(start, heap.stock.start, size);
    return address_of(start);
}

#endif
