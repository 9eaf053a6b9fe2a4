/* Allocation for the driver itself. Running out ends the program with STATUS_LACKING. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdio.h>

#include "driver/base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Returns `allocation`, which must not be NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));
/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for element number `count` in an array that only this function has sized. */
void *array_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/*
 * Like open_memstream, which would drop text without a word when memory runs out. It cannot seek:
 * to start again, flush it and set *length to 0.
 */
FILE *memory_stream(char **text, size_t *length) __attribute__((returns_nonnull));

/* Appends to a pointer-and-count array; release it with free(). */
#define APPEND(array, count, ...)                                      \
    ((array) = array_grow(array, count, sizeof(__typeof__(*(array)))), \
     (array)[(count)++] = __VA_ARGS__)

/* Allocations that are released together. Zero-initialise it. Safe to fill from several threads. */
struct arena {
    struct arena_entry *newest;
};

/* Hands a malloc'd block (or NULL) over to the arena, and returns it. */
void *arena_adopt(struct arena *arena, void *allocation);
void *arena_allocate(struct arena *arena, size_t count, size_t size);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_release(struct arena *arena);

#endif
