/* A set of numbers that finds a number's neighbours in a few steps, however far away they are. */
#ifndef ANATOMY_BITSET_H
#define ANATOMY_BITSET_H

#include <stdbool.h>
#include <stdint.h>

#define BITSET_NONE UINT64_MAX

struct bitset {
    /* A bit in one level says that a word of the level below is not zero. */
    uint64_t *levels[6];
    int level_count;
};

/* For the numbers up to and including `most`, which is below 2^35. */
struct bitset bitset_make(uint64_t most);
void bitset_release(struct bitset *set);

static inline bool bitset_has(const struct bitset *set, uint64_t number)
{
    return set->levels[0][number / 64] >> number % 64 & 1;
}

static inline void bitset_add(struct bitset *set, uint64_t number)
{
    for (int level = 0; level < set->level_count; level++, number /= 64) {
        uint64_t before = set->levels[level][number / 64];
        set->levels[level][number / 64] = before | UINT64_C(1) << number % 64;
        if (before)
            return;
    }
}

static inline void bitset_remove(struct bitset *set, uint64_t number)
{
    for (int level = 0; level < set->level_count; level++, number /= 64)
        if ((set->levels[level][number / 64] &= ~(UINT64_C(1) << number % 64)) != 0)
            return;
}

static inline uint64_t top_bit(uint64_t word)
{
    return (uint64_t)(63 - __builtin_clzll(word));
}

/* The least member that is above `number`, or BITSET_NONE. */
static inline uint64_t bitset_above(const struct bitset *set, uint64_t number)
{
    for (int level = 0; level < set->level_count; level++, number /= 64) {
        uint64_t word = set->levels[level][number / 64] & ~UINT64_C(1) << number % 64;
        if (!word)
            continue;
        number = number / 64 * 64 + (uint64_t)__builtin_ctzll(word);
        while (level-- > 0)
            number = number * 64 + (uint64_t)__builtin_ctzll(set->levels[level][number]);
        return number;
    }
    return BITSET_NONE;
}

/* The greatest member that is below `number`, or BITSET_NONE. */
static inline uint64_t bitset_below(const struct bitset *set, uint64_t number)
{
    for (int level = 0; level < set->level_count; level++, number /= 64) {
        uint64_t word = set->levels[level][number / 64] & ((UINT64_C(1) << number % 64) - 1);
        if (!word)
            continue;
        number = number / 64 * 64 + top_bit(word);
        while (level-- > 0)
            number = number * 64 + top_bit(set->levels[level][number]);
        return number;
    }
    return BITSET_NONE;
}

/* Sizes as small numbers, in order: each keeps its top `bits` bits after the leading one. */
#define SIZE_RANKS(bits) ((65 - (bits)) << (bits))

static inline uint64_t size_rank(uint64_t size, uint64_t bits)
{
    uint64_t dropped = size >> bits ? top_bit(size) - bits : 0;
    return (dropped << bits) + (size >> dropped);
}

/* The least size of that rank. */
static inline uint64_t rank_size(uint64_t rank, uint64_t bits)
{
    uint64_t dropped = rank >> bits ? (rank >> bits) - 1 : 0;
    return (rank - (dropped << bits)) << dropped;
}

#endif
