/*
 * Lists by size class. Each doubling of the size is cut into equal parts, and each part is a
 * class. A bit for each list tells whether it holds anything, so no search visits an empty one.
 */
#ifndef TUNED_CLASSES_H
#define TUNED_CLASSES_H

#include <float.h>
#include <string.h>

#include "granule.h"

#define NO_LIST 127 /* is empty but counts as filled, which ends any search */

struct classes {
    uint64_t filled[2];
    granules first[NO_LIST + 1];
};

/*
 * How many parts lie between two sizes, at 2^part_bits to a doubling. A float's exponent and
 * leading digits are just the doubling and its part.
 */
ALWAYS_INLINE size_t parts_between(size_t low, size_t high, unsigned part_bits)
{
    union {
        float value;
        uint32_t bits;
    } from = {(float)(int64_t)low}, to = {(float)(int64_t)high};
    return (to.bits - from.bits) >> (FLT_MANT_DIG - 1 - part_bits);
}

/* The first filled list from `list` on. */
ALWAYS_INLINE size_t filled_from(const struct classes *classes, size_t list)
{
    uint64_t filled = classes->filled[list / 64] >> list % 64;
    return filled ? list + (unsigned)__builtin_ctzll(filled)
                  : 64 + (unsigned)__builtin_ctzll(classes->filled[1]);
}

/* Sets the head of a list that has gained a block. */
ALWAYS_INLINE void list_gained(struct classes *classes, size_t list, granules first)
{
    classes->first[list] = first;
    classes->filled[list / 64] |= UINT64_C(1) << list % 64;
}

/* Sets the head, which may be NONE, of a list that has lost a block. */
ALWAYS_INLINE void list_lost(struct classes *classes, size_t list, granules first)
{
    classes->first[list] = first;
    classes->filled[list / 64] ^= (uint64_t)(first == NONE) << list % 64;
}

ALWAYS_INLINE void classes_clear(struct classes *classes)
{
    list_gained(classes, NO_LIST, NONE);
    for (size_t list; (list = filled_from(classes, 0)) != NO_LIST;)
        list_lost(classes, list, NONE);
}

#endif
