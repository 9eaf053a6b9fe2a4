/*
 * Size classes. Each doubling of the size is cut into 16 equal parts, and each part is a class.
 *
 *   size    | 0 | 1 | ... | 31 | 32 33 | ... | 62 63 | 64 to 67 | ... | 124 to 127 | 128 to 135 |
 *   class   | 0 | 2 | ... | 62 |  64   | ... |  79   |    80    | ... |     95     |     96     |
 *
 * They are looked up, because a merge has to wait for its class, and working that out takes longer.
 */
#ifndef TUNED_CLASSES_H
#define TUNED_CLASSES_H

#include "granule.h"

#define CLASSES_PER_DOUBLING 16
#define LISTED_SIZES 8192

#define X2(n) n, n
#define X4(n) X2(n), X2(n)
#define X8(n) X4(n), X4(n)
#define X16(n) X8(n), X8(n)
#define X32(n) X16(n), X16(n)
#define X64(n) X32(n), X32(n)
#define X128(n) X64(n), X64(n)
#define X256(n) X128(n), X128(n)
#define DOUBLED(n) (2 * (n))
#define FOUR_OF(each, n) each(n), each((n) + 1), each((n) + 2), each((n) + 3)
#define SIXTEEN_OF(each, n) \
    FOUR_OF(each, n), FOUR_OF(each, (n) + 4), FOUR_OF(each, (n) + 8), FOUR_OF(each, (n) + 12)

static const uint8_t classes[] = {
    SIXTEEN_OF(DOUBLED, 0), SIXTEEN_OF(DOUBLED, 16), SIXTEEN_OF(X2, 64),   SIXTEEN_OF(X4, 80),
    SIXTEEN_OF(X8, 96),     SIXTEEN_OF(X16, 112),    SIXTEEN_OF(X32, 128), SIXTEEN_OF(X64, 144),
    SIXTEEN_OF(X128, 160),  SIXTEEN_OF(X256, 176),
};
_Static_assert(sizeof classes == LISTED_SIZES, "each size is listed");

/* Sizes from 2 MiB up share the last class. */
ALWAYS_INLINE size_t class_of(granules size)
{
    if (likely(size < LISTED_SIZES))
        return classes[size];
    return classes[lesser(size >> 4, LISTED_SIZES - 1)] + 4u * CLASSES_PER_DOUBLING;
}

#endif
