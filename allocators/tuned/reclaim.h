/*
 * Making space when neither the bins nor the fresh space have any: merge what waits, or grow. This
 * is where speed is traded for space. But for the tolerance, each limit on waste is a share of the
 * heap, so that it costs the same few points at any heap size.
 */
#ifndef TUNED_RECLAIM_H
#define TUNED_RECLAIM_H

#include "growth.h"
#include "spares.h"
#include "tolerance.h"

/* The heap does not grow while more than this of it waits in small blocks. */
#define WAITING_MIN 64
#define WAITING_SHARE 44
#define PUT_OFF_SHARE 24

/* Nor does it grow by more than this without a look at everything that waits. */
#define BIG_STEP_MIN 160
#define BIG_STEP_SHARE 48

/* A heap is scattered if this share of it is in holes, and none fits though they add up to more. */
#define SCATTERED_SHARE 5
#define SCATTERED_FACTOR 4

#define SORT_PRICE 4  /* growth by so much for each block passed over pays for another sort */
#define HASTE_SHARE 4 /* growth is hasty while the small frees add up to less of the heap */

static struct {
    granules next_review; /* up to here the heap grows with no more than a glance */
    granules next_sort;   /* how far it must grow before a bin is sorted again */
    granules put_off;     /* how much it has grown to put off sweeps and the merging of spares */
} reclaiming;

ALWAYS_INLINE void reclaiming_clear(void)
{
    reclaiming.next_review = FIRST_STEP + BIG_STEP_MIN;
    reclaiming.next_sort = reclaiming.put_off = 0;
    tolerance.extra = tolerance.streak = 0;
}

/* A free block or the top, with `size` granules to give; or NONE. */
ALWAYS_INLINE granules find_space(granules size)
{
    granules place = bin_find(size);
    return place ? place : fresh_space() >= size ? heap.top : NONE;
}

/* Could merging everything yield `size`? */
ALWAYS_INLINE bool could_reclaim(granules size)
{
    return quick_total() + spares.total + bins.total + fresh_space() >= size;
}

ALWAYS_INLINE granules unswept(void)
{
    return quick_total() + heap.chipped;
}

ALWAYS_INLINE bool much_waits(void)
{
    return unswept() > WAITING_MIN + heap.end / WAITING_SHARE + tolerance.extra;
}

ALWAYS_INLINE granules big_step(void)
{
    return BIG_STEP_MIN + heap.end / BIG_STEP_SHARE;
}

/*
 * Merging takes time in proportion to what waits, and the program may well ask for the old sizes
 * again. So a little growth is preferred to a long merge, but on a budget that is never renewed:
 * otherwise every phase would add to the heap.
 */
ALWAYS_INLINE bool put_off(granules waiting, granules step)
{
    if (reclaiming.put_off + step > waiting / PUT_OFF_SHARE)
        return false;
    reclaiming.put_off += step;
    return true;
}

ALWAYS_INLINE bool is_scattered(granules size)
{
    return bins.total > heap.end / SCATTERED_SHARE && bins.total / SCATTERED_FACTOR >= size;
}

/* Is a sweep better than growth by `step`? What waits may be little, and yet part many holes. */
ALWAYS_INLINE bool sweep_is_due(granules step)
{
    bool urgent = step > big_step() || (bins.total > TOLERANCE_MAX && is_scattered(step));
    return urgent ? unswept() > 0 : much_waits() && !put_off(quick_total(), step);
}

/* Returns whether it swept. */
ALWAYS_INLINE bool sweep_if_due(granules step)
{
    if (!sweep_is_due(step))
        return false;
    note_sweep();
    sweep(unswept());
    return true;
}

/* Merges the spares, if that is better than growth by `step` for `size`. Returns whether it was. */
ALWAYS_INLINE bool review_spares(granules size, granules step)
{
    if (is_busy() && pressure() == 0) {
        calm_down();
        return true;
    }
    bool due = spares.total > 0;
    if (is_busy()) {
        stay_busy();
        granules allowed = size > SMALL_MAX && may_wait(size) ? spares.allowed : 0;
        due = due &&
              (flush_is_paid_for() || (spares.total > allowed && !put_off(spares.total, step)));
    }
    if (due)
        spares_flush();
    return due;
}

/*
 * Spares are reused where they lie, and may end up scattered so that no hole holds a longer block.
 * A heap that has come to that would do so again, and grow each time.
 */
ALWAYS_INLINE bool calm_down_if_scattered(granules size)
{
    if (!is_busy() || !is_scattered(size))
        return false;
    calm_down();
    return history.stays_calm = true;
}

/* Looks for `size` in what waits or is hidden, as far as that is worth avoiding a `step`. */
OUT_OF_LINE granules reclaim(granules size, granules step)
{
    granules place;
    if (review_spares(size, step) && (place = find_space(size)))
        return place;
    if (sweep_if_due(step) &&
        ((place = find_space(size)) || (sweep_fragments(step) && (place = find_space(size)))))
        return place;
    if (calm_down_if_scattered(size) && (place = find_space(size)))
        return place;
    if (size < EXACT_BINS || is_busy())
        return NONE;
    if (size <= bins.longest && heap.end >= reclaiming.next_sort) {
        reclaiming.next_sort = heap.end + bin_sort(size) * SORT_PRICE;
        if ((place = bin_find(size)))
            return place;
    }
    return growth.map.start && size / 2 >= length_of(growth.map) ? displace_map(size) : NONE;
}

/* For when the heap cannot grow: tries all there is. */
OUT_OF_LINE granules last_resort(granules size)
{
    spares_flush();
    sweep(HEAP_MAX);
    bin_sort(size);
    granules place = find_space(size);
    return place ? place : grow(size, USUAL_RESERVE) ? heap.top : NONE;
}

OUT_OF_LINE granules reclaim_or_grow(granules size, granules wanted)
{
    granules place = could_reclaim(size) ? reclaim(size, step_for(wanted)) : NONE;
    reclaiming.next_review = place ? 0 : heap.end + big_step();
    if (place)
        return place;
    bool hasty = size > SMALL_MAX && quick.freed <= heap.end / HASTE_SHARE;
    return grow(wanted, hasty ? HASTY_RESERVE : USUAL_RESERVE) ? heap.top : last_resort(size);
}

/*
 * For when find_space would fail, and nothing is pending. Returns what find_space does. If the heap
 * has to grow, it grows enough for `wanted`.
 */
ALWAYS_INLINE granules make_space(granules size, granules wanted)
{
    granules step = step_for(wanted);
    bool little_waits = heap.end + step <= reclaiming.next_review &&
                        spares.total <= spares.allowed && !much_waits();
    bool routine =
        (little_waits || !could_reclaim(size)) && heap.end + step <= heap.mapped && step < HUGE_MIN;
    return likely(routine) && likely(add_to_heap(step)) ? heap.top : reclaim_or_grow(size, wanted);
}

#endif
