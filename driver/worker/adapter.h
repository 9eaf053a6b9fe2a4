/*
 * What a library that was built from a user's source exports as `mdriver_adapter`, so that the
 * worker can call it whatever its names and prototypes are. NULL means that it has none. A library
 * without an adapter is called by the names in mm.h. Collector functions are always found by name.
 */
#ifndef WORKER_ADAPTER_H
#define WORKER_ADAPTER_H

#include <stddef.h>

struct mdriver_adapter {
    int (*init)(void); /* negative on failure */
    void *(*allocate)(size_t size);
    void (*release)(void *payload);
    void *(*resize)(void *payload, size_t size);
    void *(*allocate_zeroed)(size_t count, size_t size);
    void *(*allocate_aligned)(size_t alignment, size_t size);
    int (*check)(void);       /* 0 if the heap is damaged */
    size_t alignment;         /* 0 if it declares none */
    size_t largest_request;   /* what its size type holds; larger requests fail without a call */
    int restore_statics;      /* it has no init: its static data is put back before each replay */
    int heap_is_static;       /* its heap is a buffer in its static data */
    const char *team_problem; /* what is wrong with its `team`, or NULL */
};

/*
 * The worker exports this. The library calls it in place of libc's malloc, mmap and the like, with
 * that function's name; the run then fails at the current op.
 */
_Noreturn void mdriver_foreign_memory(const char *function);

#endif
