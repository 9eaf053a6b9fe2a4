/* Seeded random numbers (SplitMix64) that are the same on every machine. */
#ifndef TRACE_RANDOM_H
#define TRACE_RANDOM_H

#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

/* A bijection in which each bit of the result depends on every bit of `x`. */
static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline uint64_t random_next(uint64_t *state)
{
    return random_mix(*state += UINT64_C(0x9e3779b97f4a7c15));
}

/* From 0 to bound - 1; 0 if the bound is 0. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return (uint64_t)((uint128)random_next(state) * bound >> 64);
}

#endif
