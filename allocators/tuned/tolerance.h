/*
 * The tolerance: how much more may wait in the quick lists than the heap's size allows. A small
 * heap with many sizes has no room for even one waiting block of each. Every sweep then takes away
 * what the next requests need, and the sweeps never end. So they buy room until they are rare.
 */
#ifndef TUNED_TOLERANCE_H
#define TUNED_TOLERANCE_H

#include "stock.h"

#define TOLERANCE_MAX 16384 /* 256 KiB, whatever the heap's size */
#define REFILL_PRICE 32     /* to fill a list again takes as long as this many quick frees */
#define STREAK_MIN 12       /* fewer sweeps in quick succession may be a mere change of phase */

static struct {
    granules extra;
    uint64_t streak; /* of sweeps that came soon after the last */
} tolerance;

/* For each size that is about to be swept though it is in demand, one more block may wait. */
ALWAYS_INLINE void note_sweep(void)
{
    uint64_t work = quick.work, lists = 0;
    quick.work = 0;
    tolerance.streak = work < SMALL_MAX * REFILL_PRICE ? tolerance.streak + 1 : 0;
    if (likely(tolerance.streak < STREAK_MIN))
        return;
    granules one_of_each = 0;
    for (granules size = 1; size <= SMALL_MAX; size++) {
        bool is_missed = (quick.first[size] != NULL) & (demand[size - 1] > 0);
        lists += is_missed;
        one_of_each += is_missed * size;
    }
    if (lists * REFILL_PRICE > work)
        tolerance.extra = lesser(tolerance.extra + one_of_each, TOLERANCE_MAX);
}

#endif
