/* The malloc that the program would have without the preloaded library. */
#ifndef PRELOAD_NEXT_H
#define PRELOAD_NEXT_H

#include <stdbool.h>
#include <stddef.h>

extern struct next_malloc {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    size_t (*usable_size)(void *block);
    void (*free)(void *block); /* the last to be found */
} next;

/*
 * Fills in `next`. False if it is called again meanwhile, by dlsym, which can do without memory.
 * There is only one thread at that time, since starting another takes a calloc.
 */
bool next_find(void);

/* The base address of the library that holds it, or NULL. */
void *library_of(const void *symbol);

#endif
