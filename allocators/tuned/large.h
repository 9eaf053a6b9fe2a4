/* Serving a request for a large block, or for a small one that is cut on its own. */
#ifndef TUNED_LARGE_H
#define TUNED_LARGE_H

#include "reclaim.h"

#define SPLIT_SHARE 10 /* a busy heap splits spares only when they are this share of it */
#define BIG_SHARE 32   /* above this, one badly placed block shows in the heap's size */

ALWAYS_INLINE void *give_out(granules block, granules size)
{
    mark_used(block, size);
    return address_of(block);
}

ALWAYS_INLINE void *cut_fresh(granules size)
{
    heap.top += size;
    return give_out(heap.top - size, size);
}

OUT_OF_LINE void *cut_from_hole(granules place, granules size)
{
    take(place, size);
    return give_out(place, size);
}

ALWAYS_INLINE void *cut_from_bin(size_t bin, granules size)
{
    granules block = bins.first[bin];
    split(block, bin_pop(bin), size);
    return give_out(block, size);
}

OUT_OF_LINE void *grow_and_cut(granules size)
{
    granules place = make_space(size, size);
    if (likely(place == heap.top))
        return cut_fresh(size);
    return place ? cut_from_hole(place, size) : NULL;
}

ALWAYS_INLINE void *cut_from_top(granules size)
{
    return likely(fresh_space() >= size) ? cut_fresh(size) : grow_and_cut(size);
}

OUT_OF_LINE void *search_and_cut(granules size)
{
    granules hidden = bin_search(size);
    return hidden ? cut_from_hole(hidden, size) : cut_from_top(size);
}

OUT_OF_LINE void *try_bins(granules size)
{
    size_t bin = bin_for(size);
    return likely(bin != NO_BIN) ? cut_from_bin(bin, size) : search_and_cut(size);
}

ALWAYS_INLINE void *best_fit(granules size)
{
    return unlikely(size <= bins.longest) ? try_bins(size) : cut_from_top(size);
}

ALWAYS_INLINE bool needs_spares_merged(granules size)
{
    return unlikely(spares.total > 0) && size > heap.end / BIG_SHARE;
}

OUT_OF_LINE void *merge_and_fit(granules size)
{
    if (length_of(heap.pending) == size) {
        granules block = heap.pending.start;
        heap.pending = (struct stretch){NONE, NONE};
        return give_out(block, size);
    }
    if (needs_spares_merged(size))
        spares_flush();
    give_up(&heap.pending);
    return best_fit(size);
}

/* Cuts one block from the free space. */
ALWAYS_INLINE void *cut_alone(granules size)
{
    return unlikely(heap.pending.start) || needs_spares_merged(size) ? merge_and_fit(size)
                                                                     : best_fit(size);
}

OUT_OF_LINE void *allocate_alone(granules size)
{
    return cut_alone(size);
}

OUT_OF_LINE void *allocate_from_larger_spare(granules size)
{
    void *block = spare_split(size);
    return block ? block : allocate_alone(size);
}

OUT_OF_LINE void *allocate_after_mass_free(granules size)
{
    calm_down();
    return allocate_alone(size);
}

ALWAYS_INLINE void *allocate_while_busy(granules size)
{
    if (unlikely(was_mass_free()))
        return allocate_after_mass_free(size);
    void *spare = spare_near(size);
    if (spare)
        return spare;
    bool many_wait = spares.total > heap.end / SPLIT_SHARE;
    return many_wait ? allocate_from_larger_spare(size) : allocate_alone(size);
}

#endif
