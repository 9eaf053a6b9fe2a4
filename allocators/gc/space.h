/*
 * Where blocks come from. Marking leaves the whole heap unswept, and allocation sweeps just as much
 * as it needs. Each stretch between two survivors becomes one free block, a *hole*. A request is
 * cut from the front of the *run*, which is a hole that was taken out of its list for that purpose.
 *
 *   | in use | hole | in use |  the run  | in use | garbage | marked | free | garbage | map |
 *   ^ heap.first             ^ cursor    ^ limit  ^ unswept                           ^ end
 *
 * The run has no tags. Before `unswept` no block is marked, and no two free stretches touch. From
 * there on a block is in use only if it is marked, and no free block is listed. The last block is
 * the collector's own: see map.h.
 */
#ifndef GC_SPACE_H
#define GC_SPACE_H

#include "core/heap.h"
#include "holes.h"
#include "map.h"
#include "object.h"

enum {
    SWEEP_BATCH = 128,  /* holes; they are still in the cache when they are handed out */
    LONG_RUN = 256,     /* shorter holes are left for requests that fit them exactly */
    EXTEND_STEP = 4096, /* the shortest run that the heap grows for */
};

static struct {
    struct block *cursor, *limit, *unswept, *end;
    size_t taken; /* the bytes of the blocks in use, and of the run */
    struct heap heap;
} space;

static inline size_t run_size(void)
{
    return distance(space.cursor, space.limit);
}

static inline struct map space_map(void)
{
    return (struct map){space.heap.first, block_payload(space.end),
                        map_words(distance(space.heap.first, space.end))};
}

/* The size of the block with this header or footer if it is free, and otherwise 0. */
static inline size_t free_size(tag_t tag)
{
    return tag & TAG_ALLOCATED ? 0 : tag_size(tag);
}

static inline void open_run(struct block *hole)
{
    space.cursor = hole;
    space.limit = block_next(hole);
    space.taken += run_size();
}

static inline void close_run(void)
{
    if (run_size() > 0)
        holes_add(space.cursor, run_size());
    space.taken -= run_size();
    space.limit = space.cursor;
}

static inline struct block *take_from_run(size_t size)
{
    struct block *block = space.cursor;
    space.cursor = block_at(block, size);
    return block;
}

static inline struct block *take_exact_hole(size_t size)
{
    struct block *hole = holes_take_exact(size);
    if (hole)
        space.taken += size;
    return hole;
}

struct gap {
    struct block *start, *end;
};

/*
 * Clears the marks of the survivors in one word of the map, and adds the gaps before them at `gap`.
 * Where survivors are `scattered`, a branch on whether there is a gap would often be mispredicted,
 * so it counts instead. Elsewhere the branch is faster.
 */
static inline struct gap *sweep_word(struct map map, size_t word, uint64_t bits,
                                     struct block **swept, struct gap *gap, bool scattered)
{
    for (; bits; bits &= bits - 1) {
        struct block *survivor = map_block(map, word, bits);
        if (scattered || survivor != *swept) {
            *gap = (struct gap){*swept, survivor};
            gap += survivor != *swept;
        }
        *swept = block_next(survivor);
        *block_header(survivor) &= ~TAG_MARKED;
    }
    return gap;
}

/* Goes from survivor to survivor until it has a batch of holes. */
static inline void sweep_batch(void)
{
    struct gap gaps[SWEEP_BATCH + MAP_WORD_BITS], *gap = gaps, *before = gaps;
    struct map map = space_map();
    struct block *swept = space.unswept;
    size_t word = map_word(map, swept);
    for (uint64_t bits = map_bits_from(map, swept);; bits = map.bits[++word]) {
        while (!bits)
            bits = map.bits[++word];
        bool scattered = gap - before > 1; /* as the last word was */
        before = gap;
        gap = scattered ? sweep_word(map, word, bits, &swept, gap, true)
                        : sweep_word(map, word, bits, &swept, gap, false);
        if (swept >= space.end || gap >= gaps + SWEEP_BATCH)
            break;
    }
    space.unswept = swept < space.end ? swept : space.end;
    while (gap != gaps) { /* backwards, so that the lowest is first in its list */
        gap--;
        holes_add(gap->start, distance(gap->start, gap->end));
    }
}

/* Takes over from marking, which found `live` bytes. The last sweep was finished. */
static inline void begin_sweep(size_t live)
{
    map_set(space_map(), space.end); /* the map is the last survivor, so a search always ends */
    space.taken = live;
    space.unswept = space.heap.first;
    holes_reset(&space.heap);
}

/* Leaves a plain boundary-tag heap: no run, no marks, and no garbage that marking found. */
static inline void finish_sweep(void)
{
    close_run();
    while (space.unswept != space.end)
        sweep_batch();
}

/* Opens a run of `size` bytes or more within the heap. If it cannot, the sweep is finished. */
static inline bool find_run(size_t size)
{
    close_run();
    struct block *hole;
    while (!(hole = holes_take(size > LONG_RUN ? size : LONG_RUN)) && space.unswept != space.end)
        sweep_batch();
    if (!hole)
        hole = holes_take(size);
    if (hole)
        open_run(hole);
    return hole != NULL;
}

/* Frees a stretch, merged with the holes beside it. The sweep is finished. */
static inline void release(struct block *start, size_t size)
{
    size_t before = free_size(*tag_before(start));
    size_t after = free_size(*block_header(block_at(start, size)));
    if (after)
        holes_remove(block_at(start, size));
    if (before) {
        start = block_previous(start);
        holes_remove(start);
    }
    holes_add(start, before + size + after);
}

/* Moves the map up by `bytes`, and makes it large enough. The sweep is finished. */
static inline bool move_end(size_t bytes)
{
    uint64_t span = (uint64_t)distance(space.heap.first, space.end) + bytes;
    uint64_t total = span <= MAX_BLOCK ? span + map_block_size((size_t)span) : UINT64_MAX;
    if (total > MAX_BLOCK)
        return false;
    if (total > heap_span(&space.heap))
        heap_extend(&space.heap, (size_t)total - heap_span(&space.heap));
    bool moved = total <= heap_span(&space.heap);
    if (moved)
        space.unswept = space.end = block_at(space.end, bytes);
    object_set(space.end, distance(space.end, space.heap.end), 0);
    return moved;
}

static inline bool space_start(void)
{
    memset(&space, 0, sizeof space);
    if (!heap_start(&space.heap) || !heap_extend(&space.heap, map_block_size(0)))
        return false;
    space.cursor = space.limit = space.end = space.heap.first;
    holes_reset(&space.heap);
    return move_end(0);
}

/* Makes the last block before the map a hole of `size` bytes or more. The sweep is finished. */
static inline bool extend_last_hole(size_t size)
{
    struct block *old_end = space.end;
    size_t tail = free_size(*tag_before(old_end));
    if (tail >= size)
        return true;
    if (!move_end(size - tail))
        return false;
    release(old_end, size - tail);
    return true;
}

/* Opens a run of `size` bytes or more at the heap's end. The sweep is finished. */
static inline bool extend_for_run(size_t size)
{
    if (!(size < EXTEND_STEP && extend_last_hole(EXTEND_STEP)) && !extend_last_hole(size))
        return false;
    struct block *hole = block_previous(space.end);
    holes_remove(hole);
    open_run(hole);
    return true;
}

#endif
