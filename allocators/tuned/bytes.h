/* Copying and clearing blocks so short that a call to libc would take longer than the work. */
#ifndef TUNED_BYTES_H
#define TUNED_BYTES_H

#include <string.h>

#include "granule.h"

#define PIECE 4 /* granules */
#define SHORT_MAX 8

ALWAYS_INLINE void fill_part(char *to, const char *from, granules start, granules size)
{
    if (from)
        memcpy(to + start * GRANULE, from + start * GRANULE, size * GRANULE);
    else
        memset(to + start * GRANULE, 0, size * GRANULE);
}

/*
 * Copies a block of up to SHORT_MAX, or writes zeros if `from` is NULL. Parts that may overlap
 * cover every size, so there is no loop to mispredict.
 */
ALWAYS_INLINE void *fill_short(void *to, const void *from, granules size)
{
    if (size <= PIECE) {
        fill_part(to, from, 0, 1);
        fill_part(to, from, (size - 1) / 2, 1);
        fill_part(to, from, size / 2, 1);
        fill_part(to, from, size - 1, 1);
    } else {
        fill_part(to, from, 0, PIECE);
        fill_part(to, from, size - PIECE, PIECE);
    }
    return to;
}

#endif
