/*
 * A first allocator: correct, slow and wasteful. Copy it to a folder of your own, run `mdriver`
 * there, and improve it one step at a time.
 *
 * The heap is a row of blocks. Each starts with a header that holds its size, header included, and
 * whether it is in use. Adding the size to a block's address gives the next block.
 *
 *   | padding | header | payload ... | header | payload ... |
 *   ^ mem_heap_lo()    ^ a multiple of ALIGNMENT            ^ mem_heap_hi() + 1
 *
 * Things to try, roughly in the order in which they pay:
 *   1. mm_malloc walks over every block, used or not. Link the free ones in a list, through their
 *      payloads, and walk that.
 *   2. A block can find its neighbour on the right only. With a copy of the size at its end,
 *      mm_free could merge with both at once.
 *   3. mm_realloc moves every block that grows, even when the next one is free or the heap ends.
 *   4. The heap grows by a whole block, even when it ends in a free one.
 *   5. One list for each range of sizes finds a closer fit, and sooner.
 */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

/* mdriver reads this macro, and checks every payload's address against it. */
#define ALIGNMENT 16

/* Sizes are multiples of ALIGNMENT, which leaves their lowest bit for a flag. */
#define IN_USE ((uint64_t)1)

/* Larger requests are refused before any sum can overflow. Some mem_sbrks take only an int. */
#define LARGEST_REQUEST ((size_t)INT32_MAX - 2 * ALIGNMENT)

struct block {
    uint64_t header;
    char payload[];
};

/* mm_init runs again before every replay, so it has to set every global. */
static struct block *first_block;
static struct block *heap_end; /* where the next new block goes */

static size_t size_of(const struct block *block)
{
    return (size_t)(block->header & ~IN_USE);
}

static bool is_free(const struct block *block)
{
    return !(block->header & IN_USE);
}

static struct block *next_block(struct block *block)
{
    return (struct block *)((char *)block + size_of(block));
}

static struct block *block_of(void *payload)
{
    return (struct block *)((char *)payload - sizeof(struct block));
}

/* The first free block of at least `size` bytes, or NULL. Merges free neighbours on its way. */
static struct block *find_fit(size_t size)
{
    for (struct block *block = first_block; block != heap_end; block = next_block(block)) {
        if (!is_free(block))
            continue;
        while (next_block(block) != heap_end && is_free(next_block(block)))
            block->header += size_of(next_block(block));
        if (size_of(block) >= size)
            return block;
    }
    return NULL;
}

/* A new free block at the end of the heap, or NULL. New memory holds junk, not zeroes. */
static struct block *grow_heap(size_t size)
{
    struct block *block = mem_sbrk((int)size);
    if (block == (void *)-1)
        return NULL;
    block->header = size;
    heap_end = next_block(block);
    return block;
}

/* Takes the first `size` bytes of a free block. What is left becomes a free block of its own. */
static void take(struct block *block, size_t size)
{
    size_t left = size_of(block) - size;
    block->header = size | IN_USE;
    if (left > 0)
        next_block(block)->header = left;
}

int mm_init(void)
{
    /* The heap starts aligned. This much padding aligns the first payload, and so all the rest. */
    int padding = ALIGNMENT - sizeof(struct block);
    char *start = mem_sbrk(padding);
    if (start == (void *)-1)
        return -1;
    first_block = heap_end = (struct block *)(start + padding);
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size == 0 || size > LARGEST_REQUEST)
        return NULL;
    size_t needed = (sizeof(struct block) + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct block *block = find_fit(needed);
    if (!block)
        block = grow_heap(needed);
    if (!block)
        return NULL;
    take(block, needed);
    return block->payload;
}

void mm_free(void *payload)
{
    if (payload)
        block_of(payload)->header &= ~IN_USE;
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(payload);
        return NULL;
    }
    size_t room = size_of(block_of(payload)) - sizeof(struct block);
    if (size <= room)
        return payload;
    /* If there is no new block, the old one has to stay as it is. */
    void *moved = mm_malloc(size);
    if (moved) {
        memcpy(moved, payload, room);
        mm_free(payload);
    }
    return moved;
}

/*
 * Non-zero if the heap is sound. `mdriver -D` calls it after every op, so each rule that you add
 * here catches a bug on the line where it happens.
 */
int mm_check(void)
{
    for (struct block *block = first_block; block != heap_end; block = next_block(block)) {
        size_t room = (size_t)((char *)heap_end - (char *)block);
        if (size_of(block) == 0 || size_of(block) % ALIGNMENT != 0 || size_of(block) > room)
            return 0;
    }
    return (char *)heap_end == (char *)mem_heap_hi() + 1;
}
