#ifndef CONVERT_ALIGNMENT_H
#define CONVERT_ALIGNMENT_H

#include <stdint.h>

/* glibc's memalign takes any alignment, and rounds it up. */
static inline uint64_t power_of_two_from(uint64_t least)
{
    uint64_t power = 1;
    while (power < least && power <= UINT64_MAX / 2)
        power *= 2;
    return power;
}

#endif
