/*
 * A small collector with planted bugs, chosen with -DBUG=NAME. Without one it is correct.
 * -DNO_IS_LIVE leaves out gc_is_live. It collects at gc(), and at every PERIOD-th allocation.
 */
#include <stdint.h>
#include <string.h>

#include "collector.h"
#include "memlib.h"

enum {
    NONE,
    MISSES_LAST_SLOT,
    MISSES_LAST_ROOT,
    STOPS_AT_DEPTH_2,
    SWEEPS_A_MARKED_BLOCK,
    CHANGES_PAYLOAD,
    CHANGES_REFERENCE,
    SLOTS_NOT_NULL,
    KEEPS_MARKS,
    KEEPS_CYCLES,
    NEVER_SWEEPS,
    KEEPS_GARBAGE_FOR_LOST,
    FOLLOWS_DATA,
    LOOPS_ON_CYCLES,
};
#ifndef BUG
#define BUG NONE
#endif
#ifndef PERIOD
#define PERIOD 1000
#endif

struct header {
    uint32_t size, slots, used, marked; /* the size includes the header */
};

static void **root_table;
static size_t root_count, allocations;
static struct gc_stats totals;

#define EACH_BLOCK(block)                                                     \
    for (struct header *block = mem_heap_lo(); (void *)block < mem_heap_hi(); \
         block += block->size / sizeof *block)

static void **slots_of(struct header *block)
{
    return (void **)(block + 1);
}

static void mark(void *payload, int depth)
{
    if (!payload || (BUG == STOPS_AT_DEPTH_2 && depth > 2))
        return;
    struct header *block = (struct header *)payload - 1;
    while (BUG == LOOPS_ON_CYCLES && *(volatile uint32_t *)&block->marked)
        continue;
    if (block->marked)
        return;
    block->marked = 1;
    size_t slots = block->slots;
    if (BUG == MISSES_LAST_SLOT && slots > 1)
        slots--;
    if (BUG == FOLLOWS_DATA)
        slots++;
    for (size_t slot = 0; slot < slots; slot++)
        mark(slots_of(block)[slot], depth + 1);
}

static void sweep(struct header *block)
{
    if (block->marked && BUG == CHANGES_PAYLOAD && block->slots == 0)
        ((char *)slots_of(block))[3] = 0;
    if (block->marked && BUG == CHANGES_REFERENCE && block->slots == 2)
        slots_of(block)[1] = NULL;
    if (BUG == KEEPS_GARBAGE_FOR_LOST && totals.collections == 2 && block->slots == 1)
        block->marked = !block->marked;
    if (!block->marked || (BUG == SWEEPS_A_MARKED_BLOCK && block->slots == 0)) {
        block->used = 0;
        totals.blocks_in_use--;
        totals.bytes_in_use -= block->size;
        totals.bytes_reclaimed += block->size;
    }
    if (BUG != KEEPS_MARKS)
        block->marked = 0;
}

void gc(void)
{
    totals.collections++;
    for (size_t i = 0; i + (BUG == MISSES_LAST_ROOT) < root_count; i++)
        mark(root_table[i], 0);
    /* As reference counting would: what any block refers to stays. */
    EACH_BLOCK(block)
    if (BUG == KEEPS_CYCLES && block->used && block->slots)
        mark(slots_of(block)[0], 0);
    EACH_BLOCK(block)
    if (block->used && BUG != NEVER_SWEEPS)
        sweep(block);
}

static struct header *find(size_t size)
{
    EACH_BLOCK(block)
    if (!block->used && block->size == size)
        return block;
    struct header *fresh = size < INT32_MAX ? mem_sbrk((intptr_t)size) : (void *)-1;
    return fresh == (void *)-1 ? NULL : fresh;
}

void *gc_malloc(size_t size, size_t slots)
{
    if (size > INT32_MAX)
        return NULL;
    if (++allocations % PERIOD == 0)
        gc();
    size = (size + 15) / 16 * 16 + sizeof(struct header);
    struct header *block = find(size);
    if (!block) {
        gc();
        block = find(size);
    }
    if (!block)
        return NULL;
    *block = (struct header){(uint32_t)size, (uint32_t)slots, 1, 0};
    totals.blocks_in_use++;
    totals.bytes_in_use += size;
    return BUG == SLOTS_NOT_NULL ? block + 1 : memset(block + 1, 0, slots * sizeof(void *));
}

int mm_init(void)
{
    allocations = root_count = 0;
    totals = (struct gc_stats){0};
    return 0;
}

void *mm_malloc(size_t size)
{
    return gc_malloc(size, 0);
}

void mm_free(void *payload)
{
    (void)payload;
}

void gc_set_roots(void **roots, size_t count)
{
    root_table = roots;
    root_count = count;
}

uint64_t gc_collections(void)
{
    return totals.collections;
}

void gc_get_stats(struct gc_stats *stats)
{
    *stats = totals;
}

#ifndef NO_IS_LIVE
int gc_is_live(const void *payload)
{
    return ((const struct header *)payload - 1)->used != 0;
}
#endif
