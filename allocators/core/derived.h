/* mm_realloc and mm_calloc, for any allocator that includes this once and defines two hooks. */
#ifndef CORE_DERIVED_H
#define CORE_DERIVED_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "../mm.h"

/* How many bytes the block can hold. */
static inline size_t payload_capacity(void *payload);
/* Resizes without a new allocation. NULL, with the block intact, if it cannot. */
static inline void *payload_resize(void *payload, size_t size);

static inline bool is_power_of_two(size_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(payload);
        return NULL;
    }
    void *resized = payload_resize(payload, size);
    if (resized)
        return resized;
    void *moved = mm_malloc(size);
    if (moved) {
        memcpy(moved, payload, payload_capacity(payload));
        mm_free(payload);
    }
    return moved;
}

void *mm_calloc(size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / size)
        return NULL;
    void *payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

#endif
