/* A loaded allocator, as a table of functions. */
#ifndef WORKER_ALLOCATOR_H
#define WORKER_ALLOCATOR_H

#include <stdbool.h>

#include "allocators/collector.h"
#include "driver/worker/adapter.h"

struct allocator {
    struct mdriver_adapter calls;
    bool has_adapter;
    /* These are NULL unless it is a collector. */
    void (*set_roots)(void **roots, size_t count);
    void *(*allocate_with_slots)(size_t size, size_t slots);
    void (*collect)(void);
    uint64_t (*collections)(void);
    void (*get_stats)(struct gc_stats *stats);
    int (*is_live)(const void *payload);
    size_t (*own_heap_size)(void); /* only for a collector that is not on memlib */
};

/* Each takes a dlopen handle, and names a required function that is missing, or returns NULL. */
const char *allocator_bind(void *library, struct allocator *allocator);
/* Binds malloc and its family, provided that `library` is where this process's calls go. */
const char *allocator_bind_malloc(void *library, struct allocator *allocator);

#endif
