/* A collector that keeps the roots' blocks, and does not follow their references. */
#include <string.h>

#include "collector.h"
#include "memlib.h"

struct block {
    size_t size;
    enum { DEAD, LIVE, MARKED } state;
};

static void **roots;
static size_t root_count;
static struct gc_stats stats;

int mm_init(void)
{
    stats = (struct gc_stats){0};
    return 0;
}

void *mm_malloc(size_t size)
{
    size = sizeof(struct block) + (size + 15) / 16 * 16;
    struct block *block = mem_sbrk(size);
    if (block == (void *)-1)
        return NULL;
    *block = (struct block){size, LIVE};
    stats.blocks_in_use++;
    return block + 1;
}

void mm_free(void *payload)
{
}

void gc_set_roots(void **table, size_t count)
{
    roots = table;
    root_count = count;
}

void *gc_malloc(size_t size, size_t slots)
{
    void *payload = mm_malloc(size);
    return payload ? memset(payload, 0, slots * sizeof(void *)) : NULL;
}

void gc(void)
{
    for (size_t i = 0; i < root_count; i++)
        if (roots[i])
            ((struct block *)roots[i])[-1].state = MARKED;
    stats.blocks_in_use = 0;
    for (char *at = mem_heap_lo(); at < (char *)mem_heap_hi(); at += ((struct block *)at)->size) {
        struct block *block = (struct block *)at;
        block->state = block->state == MARKED ? LIVE : DEAD;
        stats.blocks_in_use += block->state == LIVE;
    }
    stats.collections++;
}

uint64_t gc_collections(void)
{
    return stats.collections;
}

void gc_get_stats(struct gc_stats *out)
{
    *out = stats;
}
