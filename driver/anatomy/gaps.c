#include "driver/anatomy/gaps.h"

#include <stdlib.h>

#include "driver/base/memory.h"

enum { GAP_BITS = 10, GAP_RANKS = SIZE_RANKS(GAP_BITS), MOST_UNIT_BITS = 30 };

/* Both ends of a block round up, so neighbours never share a unit. */
static uint64_t to_units(const struct gaps *map, uint64_t offset)
{
    return offset ? ((offset - 1) >> map->unit_bits) + 1 : 0;
}

struct gaps gaps_make(uint64_t lowest, uint64_t heap, uint64_t alignment)
{
    struct gaps map = {.unit_bits = top_bit(alignment)};
    while (heap >> map.unit_bits >> MOST_UNIT_BITS)
        map.unit_bits++;
    map.base = to_units(&map, lowest);
    map.limit = to_units(&map, heap);
    map.edges = bitset_make(map.limit);
    map.past_starts = bitset_make(map.limit);
    map.gap_counts = allocate(GAP_RANKS, sizeof *map.gap_counts);
    map.gap_ranks = bitset_make(GAP_RANKS);
    return map;
}

void gaps_release(struct gaps *map)
{
    bitset_release(&map->edges);
    bitset_release(&map->past_starts);
    bitset_release(&map->gap_ranks);
    free(map->gap_counts);
}

/* The gap above the highest block is not counted, since it changes with the heap's size. */
static inline void count_gap(struct gaps *map, uint64_t from, uint64_t to, int change)
{
    if (to == BITSET_NONE || to <= from)
        return;
    uint64_t rank = size_rank(to - from, GAP_BITS);
    map->gap_counts[rank] += (uint32_t)change;
    if (map->gap_counts[rank])
        bitset_add(&map->gap_ranks, rank);
    else
        bitset_remove(&map->gap_ranks, rank);
}

/* Where the gap that reaches up to `unit` starts. */
static inline uint64_t gap_start(const struct gaps *map, uint64_t unit)
{
    uint64_t last = bitset_below(&map->edges, unit);
    return last == BITSET_NONE ? map->base : last + 1;
}

static uint64_t to_offset(const struct gaps *map, uint64_t unit)
{
    return unit == BITSET_NONE ? NO_NEIGHBOUR : unit << map->unit_bits;
}

/* A block that starts where none did before is part of a split; one that covers a start, a merge.
 */
static void note_habits(struct gaps *map, uint64_t first, uint64_t end)
{
    if (first < map->past_end) {
        map->has_reused = true;
        map->has_split |= !bitset_has(&map->past_starts, first);
        map->has_merged |= bitset_above(&map->past_starts, first) < end;
    }
    bitset_add(&map->past_starts, first);
    if (end > map->past_end)
        map->past_end = end;
}

/* `change` is 1 to add the block, and -1 to remove it. */
static inline uint64_t update(struct gaps *map, struct extent block, int change)
{
    uint64_t first = to_units(map, block.offset), end = to_units(map, block.offset + block.size);
    if (first == end)
        return NO_NEIGHBOUR;
    uint64_t below = gap_start(map, first), above = bitset_above(&map->edges, end - 1);
    count_gap(map, below, above, -change);
    count_gap(map, below, first, change);
    count_gap(map, end, above, change);
    if (change < 0) {
        bitset_remove(&map->edges, first);
        bitset_remove(&map->edges, end - 1);
    } else {
        bitset_add(&map->edges, first);
        bitset_add(&map->edges, end - 1);
        if (!map->has_split || !map->has_merged)
            note_habits(map, first, end);
    }
    return to_offset(map, above);
}

uint64_t gaps_add_block(struct gaps *map, struct extent block)
{
    return update(map, block, 1);
}

uint64_t gaps_remove_block(struct gaps *map, struct extent block)
{
    return update(map, block, -1);
}

uint64_t gaps_next_block(const struct gaps *map, struct extent block)
{
    uint64_t end = to_units(map, block.offset + block.size);
    return end ? to_offset(map, bitset_above(&map->edges, end - 1)) : NO_NEIGHBOUR;
}

uint64_t gaps_largest(const struct gaps *map, uint64_t heap)
{
    uint64_t rank = bitset_below(&map->gap_ranks, GAP_RANKS);
    uint64_t largest = rank == BITSET_NONE ? 0 : rank_size(rank, GAP_BITS);
    uint64_t top = gap_start(map, map->limit), end = heap >> map->unit_bits;
    if (end > top && end - top > largest)
        largest = end - top;
    return largest << map->unit_bits;
}
