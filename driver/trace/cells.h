/* Hands out cells densely, the most recently returned first. Zero-initialise it. */
#ifndef TRACE_CELLS_H
#define TRACE_CELLS_H

#include <stdint.h>
#include <stdlib.h>

#include "driver/base/memory.h"

struct cell_pool {
    uint32_t count; /* the most that were ever out at once */
    uint32_t spare_count, *spare;
};

static inline uint32_t cell_take(struct cell_pool *pool)
{
    if (pool->spare_count)
        return pool->spare[--pool->spare_count];
    pool->spare = array_grow(pool->spare, pool->count, sizeof *pool->spare);
    return pool->count++;
}

static inline void cell_return(struct cell_pool *pool, uint32_t cell)
{
    pool->spare[pool->spare_count++] = cell;
}

static inline void cell_pool_release(struct cell_pool *pool)
{
    free(pool->spare);
}

#endif
