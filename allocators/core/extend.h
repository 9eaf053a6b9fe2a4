/* Getting memory from any driver's memlib. */
#ifndef CORE_EXTEND_H
#define CORE_EXTEND_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "memlib.h"

/* The classic mem_sbrk takes an int. This is the largest that keeps the break aligned. */
#define LARGEST_SBRK ((size_t)INT_MAX / 16 * 16)

/* The address just past the heap. */
static inline char *memlib_break(void)
{
    return (char *)mem_heap_lo() + mem_heapsize();
}

/* Returns how many bytes were added: fewer than `bytes` if memory ran out on the way. */
static inline size_t memlib_extend(size_t bytes)
{
    size_t added = 0;
    while (added < bytes) {
        size_t step = bytes - added < LARGEST_SBRK ? bytes - added : LARGEST_SBRK;
        void *start = mem_sbrk((intptr_t)step);
        if (start == (void *)-1 || !start) /* some courses' memlib fails with NULL */
            break;
        added += step;
    }
    return added;
}

#endif
