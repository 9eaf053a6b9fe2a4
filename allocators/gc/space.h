/*
 * Where blocks come from. Marking leaves the whole heap unswept, and allocation sweeps just as much
 * as it needs. Each stretch of free and unmarked blocks becomes the *run*, which is handed out from
 * the front, or, if it is too small for the request at hand, a *hole* in a free list.
 *
 *   | in use | hole | in use |  the run  | in use | marked | garbage | free | marked |
 *   ^ heap.first             ^ cursor    ^ limit  ^ unswept                          ^ heap.end
 *
 * The run has no tags. Before `unswept` no block is marked, and no two free stretches touch. From
 * there on a block is in use only if it is marked, and no free block is listed.
 */
#ifndef GC_SPACE_H
#define GC_SPACE_H

#include "core/heap.h"
#include "holes.h"
#include "object.h"

enum {
    SWEEP_STEP = 8192, /* a run of this size is still in the cache when it is handed out */
    EXTEND_STEP = 4096,
};

static struct {
    struct block *cursor, *limit, *unswept;
    size_t taken; /* the bytes of the blocks in use, and of the run */
    struct heap heap;
} space;

static inline size_t distance(struct block *from, struct block *to)
{
    return (size_t)((char *)to - (char *)from);
}

static inline size_t run_size(void)
{
    return distance(space.cursor, space.limit);
}

/* The size of the block with this header or footer if it is free, and otherwise 0. */
static inline size_t free_size(tag_t tag)
{
    return tag & TAG_ALLOCATED ? 0 : tag_size(tag);
}

static inline void open_run(struct block *start, size_t size)
{
    space.cursor = start;
    space.limit = block_at(start, size);
    space.taken += size;
}

static inline void close_run(void)
{
    size_t rest = run_size();
    if (!rest)
        return;
    if (space.limit == space.unswept && space.unswept != space.heap.end) {
        block_set(space.cursor, rest, TAG_FREE); /* garbage may follow: the sweep joins the two */
        space.unswept = space.cursor;
    } else {
        holes_add(space.cursor, rest);
    }
    space.taken -= rest;
    space.limit = space.cursor;
}

/* Makes a block of the run's first bytes, and returns its payload. */
static inline void *take_from_run(size_t size, size_t slots)
{
    struct block *block = space.cursor;
    space.cursor = block_at(block, size);
    object_set(block, size, slots);
    return block_payload(block);
}

/* Clears marks up to the first block without one, which may be the fence. */
static inline struct block *pass_survivors(struct block *block)
{
    for (tag_t tag; (tag = *block_header(block)) & TAG_MARKED;) {
        *block_header(block) = tag & ~TAG_MARKED;
        block = block_at(block, tag_size(tag));
    }
    return block;
}

/* Goes up to the first marked block, or the first at or past `stop`. */
static inline struct block *pass_garbage(struct block *block, struct block *stop)
{
    while (block < stop && !object_is_marked(block))
        block = block_next(block);
    return block;
}

/* Sweeps until it can open a run of `size` bytes or more. The old run is closed. */
static inline bool sweep_for(size_t size)
{
    struct block *block = space.unswept, *end = space.heap.end;
    size_t enough = size > SWEEP_STEP ? size : SWEEP_STEP;
    while ((block = pass_survivors(block)) != end) {
        struct block *start = block;
        block = pass_garbage(start, enough < distance(start, end) ? block_at(start, enough) : end);
        if (distance(start, block) >= size) {
            space.unswept = block;
            open_run(start, distance(start, block));
            return true;
        }
        holes_add(start, distance(start, block));
    }
    space.unswept = end;
    return false;
}

/* Leaves a plain boundary-tag heap: no run, no marks, and no garbage that marking found. */
static inline void finish_sweep(void)
{
    close_run();
    if (space.unswept != space.heap.end)
        sweep_for(SIZE_MAX);
}

/* Opens a run of `size` bytes or more within the heap. If it cannot, the sweep is finished. */
static inline bool find_run(size_t size)
{
    close_run();
    struct block *hole = holes_find(size);
    if (!hole)
        return sweep_for(size);
    holes_remove(hole);
    open_run(hole, block_size(hole));
    return true;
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

/* Makes the heap end in a hole of `size` bytes or more. The sweep is finished. */
static inline bool extend_last_hole(size_t size)
{
    struct block *old_end = space.heap.end;
    size_t tail = free_size(*tag_before(old_end));
    if (tail >= size)
        return true;
    size_t added = heap_extend(&space.heap, size - tail);
    space.unswept = space.heap.end;
    if (added)
        release(old_end, added);
    return tail + added >= size;
}

/* Opens a run of `size` bytes or more at the heap's end. The sweep is finished. */
static inline bool extend_for_run(size_t size)
{
    if (!(size < EXTEND_STEP && extend_last_hole(EXTEND_STEP)) && !extend_last_hole(size))
        return false;
    struct block *hole = block_previous(space.heap.end);
    holes_remove(hole);
    open_run(hole, block_size(hole));
    return true;
}

#endif
