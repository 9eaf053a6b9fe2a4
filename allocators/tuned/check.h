/* The heap checker. It trusts nothing that it reads from the heap. */
#ifndef TUNED_CHECK_H
#define TUNED_CHECK_H

#include "quick.h"

/* The size of the well-formed used block at `block`, or 0. */
static granules checked_used_size(granules block)
{
    if (block == NONE || block >= heap.top || code_at(block) == FREE ||
        codes_from(block) == 0)
        return 0;
    granules size = used_size(block);
    bool sound = size > 0 && size <= heap.top - block && code_at(block + size - 1) == LAST &&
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
        bool is_used = code_at(block) != FREE;
        size = is_used ? checked_used_size(block) : checked_free_size(block);
        if (size == 0)
            return false;
        *free_places += is_used ? 0 : block;
        map_seen |= is_used && block == heap.map_block;
    }
    return map_seen;
}

/* Do the bins hold just those free blocks? The backward links rule out a cycle. */
static bool check_bins(uint64_t free_places)
{
    for (unsigned bin = 0; bin <= LAST_BIN; bin++) {
        if ((bins.filled[bin / 64] >> bin % 64 & 1) != (bins.first[bin] != NONE))
            return false;
        granules previous = NONE;
        for (granules block = bins.first[bin]; block; block = free_block(block)->next) {
            granules size = checked_free_size(block);
            if (size == 0 || bin_of(size) != bin || free_block(block)->bin != bin || free_block(block)->previous != previous)
                return false;
            free_places -= block;
            previous = block;
        }
    }
    return free_places == 0;
}

/* A block that was freed twice makes a cycle, which overruns the count. */
static bool check_list(size_t list, granules size, granules *unseen)
{
    for (struct waiting_block *block = quick.first[list]; block; block = block->next) {
        granules place = place_of(block);
        if (address_of(place) != block || size == 0 || checked_used_size(place) != size ||
            *unseen < size)
            return false;
        *unseen -= size;
    }
    return true;
}

static bool check_quick_lists(void)
{
    granules unseen = quick.waiting;
    for (granules list = 1; list < SHARED + SHARED_LISTS; list++)
        if (!check_list(list, list < SHARED ? list : quick.shared_size[list - SHARED], &unseen))
            return false;
    return unseen == 0;
}

static bool check_heap(void)
{
    uint64_t free_places = 0;
    return heap.top <= heap.room && heap.room <= lesser(heap.end, heap.mapped) &&
           (char *)address_of(heap.end) - 1 <= (char *)mem_heap_hi() &&
           check_blocks(&free_places) && check_bins(free_places) && check_quick_lists();
}

#endif
