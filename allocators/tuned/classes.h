/* Size classes. Each doubling of the size is cut into equal parts, and each part is a class. */
#ifndef TUNED_CLASSES_H
#define TUNED_CLASSES_H

#include <float.h>

#include "granule.h"

/* A float's exponent and leading digits are just the doubling and its part. */
ALWAYS_INLINE size_t part_of(granules size, unsigned part_bits)
{
    union {
        float value;
        uint32_t bits;
    } number = {(float)(int64_t)size};
    return number.bits >> (FLT_MANT_DIG - 1 - part_bits);
}

/* How many classes lie between two sizes, at 2^part_bits to a doubling. */
ALWAYS_INLINE size_t parts_between(granules low, granules high, unsigned part_bits)
{
    return part_of(high, part_bits) - part_of(low, part_bits);
}

#endif
