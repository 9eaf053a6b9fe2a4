/* The heap is counted in granules. A "place" is a granule's number, and a size is a count. */
#ifndef TUNED_GRANULE_H
#define TUNED_GRANULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A call that rarely needs its slow path should not save registers for it. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline, aligned(64)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

typedef uint64_t granules;       /* wide, so that no sum overflows */
typedef uint32_t short_granules; /* as stored in blocks and tables */

#define GRANULE 16          /* bytes */
#define NONE 0              /* granule 0 is in no block */
#define HEAP_MAX UINT32_MAX /* 64 GiB */

static char *origin; /* granule 0 */

ALWAYS_INLINE void *address_of(granules place)
{
    return origin + place * GRANULE;
}

ALWAYS_INLINE granules place_of(const void *address)
{
    return ((uintptr_t)address - (uintptr_t)origin) / GRANULE;
}

ALWAYS_INLINE granules lesser(granules a, granules b)
{
    return a < b ? a : b;
}

ALWAYS_INLINE granules greater(granules a, granules b)
{
    return a > b ? a : b;
}

/* For bits that are not all 0. */
ALWAYS_INLINE uint64_t lowest_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

#define BIT(number) (UINT64_C(1) << (number))
#define BITS_BELOW(number) (BIT(number) - 1)

#endif
