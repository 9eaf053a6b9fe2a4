/*
 * The cell of each id that the program holds. Zero-initialise it.
 *
 * Most traces count their ids up from 0, and those are looked up in an array, which is several
 * times faster than hashing. It grows only in step with the ids added, so sparse ids go to a map.
 */
#ifndef TRACE_HELD_H
#define TRACE_HELD_H

#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/trace/map.h"
#include "driver/trace/op.h"

struct held {
    uint32_t *dense; /* NO_CELL where the id is not held, or is in `sparse` */
    size_t dense_length, dense_capacity, added;
    struct map sparse;
};

/* NO_CELL if the id is not held. */
static inline uint32_t held_find(const struct held *held, uint64_t id)
{
    if (id < held->dense_length && held->dense[id] != NO_CELL)
        return held->dense[id];
    const uint64_t *cell = held->sparse.count ? map_find(&held->sparse, id) : NULL;
    return cell ? (uint32_t)*cell : NO_CELL;
}

/* The id must not be held. */
static inline void held_add(struct held *held, uint64_t id, uint32_t cell)
{
    enum { STRIDE = 4096 };
    held->added++;
    if (id >= held->dense_length && id < 2 * held->added + STRIDE) {
        size_t length = id + STRIDE;
        if (length > held->dense_capacity) {
            held->dense_capacity = 2 * length;
            held->dense = must(reallocarray(held->dense, held->dense_capacity, sizeof(uint32_t)));
        }
        while (held->dense_length < length)
            held->dense[held->dense_length++] = NO_CELL;
    }
    if (id < held->dense_length)
        held->dense[id] = cell;
    else
        *map_add(&held->sparse, id) = cell;
}

/* Returns its cell, or NO_CELL if the id was not held. */
static inline uint32_t held_remove(struct held *held, uint64_t id)
{
    uint64_t cell = id < held->dense_length ? held->dense[id] : NO_CELL;
    if (cell != NO_CELL)
        held->dense[id] = NO_CELL;
    else
        map_remove(&held->sparse, id, &cell);
    return (uint32_t)cell;
}

/* See map_prefetch. */
static inline __attribute__((always_inline)) void held_prefetch(const struct held *held,
                                                                uint64_t id)
{
    if (id < held->dense_length)
        __builtin_prefetch(&held->dense[id]);
    else
        map_prefetch(&held->sparse, id);
}

static inline void held_release(struct held *held)
{
    free(held->dense);
    map_release(&held->sparse);
}

#endif
