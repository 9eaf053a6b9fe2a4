/* Comparing and subtracting unsigned amounts. */
#ifndef BASE_AMOUNTS_H
#define BASE_AMOUNTS_H

#include <stdint.h>

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* By how much `amount` is above `allowance`; 0 if it is not. */
static inline uint64_t excess(uint64_t amount, uint64_t allowance)
{
    return amount > allowance ? amount - allowance : 0;
}

#endif
