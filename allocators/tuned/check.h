/*
 * The heap checker. It trusts nothing that it reads from the heap, and that includes the map. To
 * compare two sets of blocks without a table, it compares the sums of their places. It changes
 * only junk in the map.
 */
#ifndef TUNED_CHECK_H
#define TUNED_CHECK_H

#include "growth.h"
#include "spares.h"

static bool lies_under_top(granules start, granules size)
{
    return start != NONE && start < heap.top && size > 0 && size <= heap.top - start;
}

/* The size of the well-formed used block at `block`, or 0. */
static granules checked_used_size(granules block)
{
    if (!lies_under_top(block, 1) || has_free_code(block))
        return 0;
    uint64_t code = code_of(address_of(block));
    if (code == 0)
        return 0;
    granules size = used_size(address_of(block));
    bool sound = lies_under_top(block, size) && !follows_free(block + size) &&
                 (size > SMALL_MAX) == (small_size(code) == ESCAPE);
    return sound ? size : 0;
}

/* The size of the well-formed free block at `block`, merged as far as it must be; or 0. */
static granules checked_free_size(granules block)
{
    granules size = lies_under_top(block, 1) ? free_block(block)->size : 0;
    bool sound = size > 0 && lies_under_top(block, size + 1) && follows_free(block + size) &&
                 free_block(block + size - 1)->size == size &&
                 (size <= FRAGMENT_MAX || (has_free_code(block) && !follows_free(block)));
    return sound ? size : 0;
}

/* Adds up the places of the holes. A cycle overruns the total. */
static bool check_bins(uint64_t *holes)
{
    granules unseen = bins.total;
    for (size_t bin = 0; bin < NO_BIN; bin++) {
        if ((filled_from(bin) == bin) != (bins.first[bin] != NONE))
            return false;
        for (granules block = bins.first[bin], previous = NONE; block;
             previous = block, block = free_block(block)->next) {
            granules size = checked_free_size(block);
            if (size == 0 || size > unseen || bin_of(size) != bin ||
                free_block(block)->bin != bin ||
                (previous && free_block(block)->previous != previous))
                return false;
            unseen -= size;
            *holes += size > FRAGMENT_MAX ? block : 0;
        }
    }
    return unseen == 0;
}

static bool is_waiting_well(const void *block, granules size)
{
    granules place = place_of(block);
    return size > 0 && checked_used_size(place) == size && address_of(place) == block &&
           (place < heap.pending.start || place >= heap.pending.end);
}

/* A block that was freed twice is both held and listed, or overruns the total with a cycle. */
static bool check_list(const struct waiting_block *block, granules size, granules *unseen)
{
    for (; block; block = block->next) {
        if (!is_waiting_well(block, size) || block == quick.held || *unseen < size)
            return false;
        *unseen -= size;
    }
    return true;
}

static bool check_quick_lists(void)
{
    granules unseen = quick_total();
    if (quick.held != &quick.dummy && !is_waiting_well(quick.held, quick.held_size))
        return false;
    for (granules size = 1; size <= SMALL_MAX; size++)
        if (!check_list(quick.first[size], size, &unseen))
            return false;
    return unseen == 0;
}

static bool check_spares(void)
{
    granules unseen = spares.total;
    if (!check_list(spares.favourites, spares.favourite, &unseen))
        return false;
    for (size_t list = 0; is_busy() && list < SPARE_CLASSES; list++) {
        for (granules block = by_class[list]; block; block = free_block(block)->next) {
            granules size = checked_used_size(block);
            if (size <= SMALL_MAX || free_block(block)->size != size ||
                spare_list_of(size) != list || unseen < size)
                return false;
            unseen -= size;
        }
    }
    return unseen == 0;
}

/* Do the blocks tile the heap, with the holes that the bins hold, and with these among them? */
static bool check_tiling(uint64_t holes)
{
    granules held = quick.held == &quick.dummy ? NONE : place_of(quick.held);
    granules stock = length_of(heap.stock) > 0 ? heap.stock.start : NONE;
    uint64_t landmarks = held + stock + growth.map.start + heap.pending.start;
    for (granules block = 1, size; block < heap.top; block += size) {
        bool is_free = block != stock && has_free_code(block);
        size = block == stock ? length_of(heap.stock)
               : is_free      ? checked_free_size(block)
                              : checked_used_size(block);
        if (!lies_under_top(block, size))
            return false;
        holes -= is_free ? block : 0;
        if (!is_free && (block == held || block == stock || block == growth.map.start ||
                         block == heap.pending.start))
            landmarks -= block;
    }
    return holes == 0 && landmarks == 0;
}

static bool check_heap(void)
{
    uint64_t holes = 0;
    bool sound = heap.top <= heap.room && heap.room == lesser(heap.end, heap.mapped) &&
                 (uintptr_t)address_of(heap.end) - 1 <= (uintptr_t)mem_heap_hi() &&
                 free_block(NONE)->size == 0 && !follows_free(1) &&
                 checked_used_size(growth.map.start) == length_of(growth.map) &&
                 check_bins(&holes) && check_quick_lists() && check_spares();
    if (!sound)
        return false;
    disguise_fragments(true);
    sound = check_tiling(holes);
    disguise_fragments(false);
    return sound;
}

#endif
