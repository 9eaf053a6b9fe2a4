/* The heap checker. It trusts nothing that it reads from the heap, and that includes the map. */
#ifndef TUNED_CHECK_H
#define TUNED_CHECK_H

#include "memlib.h"
#include "spares.h"

/* The size of the well-formed used block at `block`, or 0. */
static granules checked_used_size(granules block)
{
    if (block == NONE || block >= heap.top || code_at(block) == FREE || codes_from(block) == 0)
        return 0;
    granules size = used_size(block);
    bool sound = size > 0 && size <= heap.top - block && code_at(block - 1) & LAST &&
                 code_at(block + size - 1) == LAST &&
                 (size > SMALL_MAX) == (code_at(block) == LARGE);
    return sound ? size : 0;
}

/* The size of the well-formed, fully merged free block at `block`, or 0. */
static granules checked_free_size(granules block)
{
    if (block == NONE || block >= heap.top || code_at(block) != FREE)
        return 0;
    granules size = free_block(block)->size;
    bool sound = size > 0 && size < heap.top - block && code_at(block - 1) == LAST &&
                 code_at(block + size - 1) == FREE && free_block(block + size - 1)->size == size;
    return sound ? size : 0;
}

/* Do the blocks tile the heap? Adds up the places of the free ones. */
static bool check_blocks(uint64_t *free_places)
{
    bool map_seen = heap.map_block == NONE;
    for (granules block = 1, size; block < heap.top; block += size) {
        bool is_free = code_at(block) == FREE;
        size = is_free ? checked_free_size(block) : checked_used_size(block);
        if (size == 0)
            return false;
        *free_places += is_free ? block : 0;
        map_seen |= !is_free && block == heap.map_block && size >= heap.mapped / BYTE_COVERS;
    }
    return map_seen;
}

static bool check_filled_bits(const struct classes *classes)
{
    for (size_t list = 0; list < NO_LIST; list++)
        if ((filled_from(classes, list) == list) != (classes->first[list] != NONE))
            return false;
    return true;
}

/* Do the bins hold just those free blocks? With sound backward links, a walk must come round. */
static bool check_bins(uint64_t free_places)
{
    for (size_t bin = 0; (bin = filled_from(&bins, bin)) != NO_LIST; bin++) {
        granules block = bins.first[bin];
        do {
            granules size = checked_free_size(block);
            if (size == 0 || bin_of(size) != bin || free_block(block)->bin != bin)
                return false;
            granules next = free_block(block)->next;
            if (next >= heap.top || free_block(next)->previous != block)
                return false;
            free_places -= block;
            block = next;
        } while (block != bins.first[bin]);
    }
    return free_places == 0;
}

/* A block that was freed twice is both held and listed, or overruns the total with a cycle. */
static bool check_quick_lists(void)
{
    granules unseen = quick.total, held = quick.held_size ? place_of(quick.held) : NONE;
    if (checked_used_size(held) != quick.held_size)
        return false;
    for (granules size = 1; size <= QUICK_MAX; size++) {
        for (struct waiting_block *block = quick.first[size - 1]; block; block = block->next) {
            granules place = place_of(block);
            if (checked_used_size(place) != size || address_of(place) != block || place == held ||
                unseen < size)
                return false;
            unseen -= size;
        }
    }
    return unseen == 0;
}

static bool check_spares(void)
{
    granules unseen = spares.total;
    for (size_t list = 0; list < NO_LIST; list++) {
        for (granules block = spares.lists.first[list]; block;
             block = load_granules(spare_link(block))) {
            granules size = checked_used_size(block);
            if (size <= QUICK_MAX || spare_list_of(size) != list || unseen < size)
                return false;
            unseen -= size;
        }
    }
    return unseen == 0;
}

static bool check_heap(void)
{
    uint64_t free_places = 0;
    return heap.top <= heap.room && heap.room == lesser(heap.end, heap.mapped) &&
           (uintptr_t)address_of(heap.end) - 1 <= (uintptr_t)mem_heap_hi() &&
           free_block(NONE)->size == 0 && check_blocks(&free_places) && check_filled_bits(&bins) &&
           check_bins(free_places) && check_filled_bits(&spares.lists) && check_spares() &&
           check_quick_lists();
}

#endif
