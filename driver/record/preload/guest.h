/*
 * An allocator on memlib, made fit for a real program. It lives in guest.so, which host.c loads
 * into a link namespace of its own, with its own C library. So the names of memlib and the
 * allocator cannot clash with the program's, and an allocator that prints does not re-enter the
 * program's stdio or malloc.
 */
#ifndef PRELOAD_GUEST_H
#define PRELOAD_GUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "driver/base/error.h"
#include "driver/record/shared.h"

#define GUEST_SYMBOL "mdriver_guest"

/* Must not return. */
typedef void guest_failure(enum exit_status status, const char *problem);

/* One call at a time. Blocks are aligned for any type; NULL means that the allocator refused. */
struct guest {
    /* Loads and initialises the allocator. Now and later, any problem goes to `failed`. */
    void (*start)(const char *library, uint64_t heap_limit, guest_failure *failed);
    /* `alignment` is a power of two. */
    void *(*allocate)(size_t alignment, size_t size, bool zeroed);
    /* Needs a block that it owns. */
    void *(*resize)(void *block, size_t size);
    /* False if it does not own the block. */
    bool (*release)(void *block);
    /* False if it does not own the block. */
    bool (*find_size)(void *block, size_t *size);
    /* Safe at any time. */
    bool (*is_in_heap)(const void *address);
    const struct heap_tally *tally;
};

#endif
