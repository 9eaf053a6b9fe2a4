/* A built allocator, loaded into the test itself. */
#ifndef TESTS_LOADED_ALLOCATOR_H
#define TESTS_LOADED_ALLOCATOR_H

#include <stddef.h>

struct loaded_allocator {
    int (*init)(void);
    void *(*malloc)(size_t size);
    void (*free)(void *payload);
    void *(*realloc)(void *payload, size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    int (*check)(void);
    size_t (*alignment)(void);
};

/* A built-in, or a variant from mk/allocators.mk, initialised on a new heap of the default limit.
 */
struct loaded_allocator allocator_start(const char *name);

#endif
