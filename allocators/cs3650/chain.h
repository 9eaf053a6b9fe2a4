/*
 * One singly linked list of every block, free or not, oldest first:
 *
 *   | size | next | is_free | size bytes ... | size | next | is_free | ...
 *              '-----------------------------^
 *
 * A block is never split, merged or given back, so a freed one serves only a request of its size or
 * less. Allocating is O(blocks), and freeing is O(1). First fit, or best fit under -DBEST_FIT.
 */
#ifndef CS3650_CHAIN_H
#define CS3650_CHAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef BEST_FIT
#define SEEKS_BEST true
#else
#define SEEKS_BEST false
#endif

#define CHAIN_ALIGNMENT ((size_t)16)
/* No sum of a few sizes this large can overflow. */
#define LARGEST_REQUEST (SIZE_MAX / 8)

struct header {
    _Alignas(CHAIN_ALIGNMENT) size_t size; /* of the request that made the block */
    struct header *next;
    int is_free;
};

static struct header *chain;

/* Whoever includes this file defines it: `bytes` more at the break, or NULL. */
static void *more_memory(size_t bytes);

static inline struct header *header_of(void *payload)
{
    return (struct header *)payload - 1;
}

static inline struct header *chain_new_block(size_t size, size_t alignment)
{
    size_t padded = (size + CHAIN_ALIGNMENT - 1) & ~(CHAIN_ALIGNMENT - 1);
    char *start = more_memory(sizeof(struct header) + padded);
    if (!start)
        return NULL;
    /* Other code may have left the break unaligned. Usually it has not, and one call is enough. */
    size_t shift = -((uintptr_t)start + sizeof(struct header)) % alignment;
    if (shift && !more_memory(shift))
        return NULL;
    struct header *header = (struct header *)(start + shift);
    *header = (struct header){.size = size};
    return header;
}

/* `alignment` is a power of two, at least CHAIN_ALIGNMENT. NULL for 0 bytes. */
static inline void *chain_take(size_t size, size_t alignment)
{
    if (size == 0 || size > LARGEST_REQUEST || alignment > LARGEST_REQUEST)
        return NULL;
    struct header *found = NULL, **link = &chain;
    for (; *link; link = &(*link)->next) {
        struct header *header = *link;
        if (!header->is_free || header->size < size || ((uintptr_t)(header + 1) & (alignment - 1)))
            continue;
        if (!found || header->size < found->size)
            found = header;
        if (!SEEKS_BEST || header->size == size)
            break;
    }
    if (!found)
        found = *link = chain_new_block(size, alignment);
    if (!found)
        return NULL;
    found->is_free = false;
    return found + 1;
}

static inline void chain_give(void *payload)
{
    header_of(payload)->is_free = true;
}

#endif
