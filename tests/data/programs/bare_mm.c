/* The least that an allocator can be: no realloc, no reuse, and blocks aligned to just 8. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memlib.h"

#ifndef UNDECLARED
#define ALIGNMENT 8
#endif
#ifndef SKEW
#define SKEW 0
#endif
#ifndef UNIT
#define UNIT 8
#endif

int mm_init(void)
{
#ifdef FAILS_TO_START
    return -1;
#endif
    return mem_sbrk(SKEW) == (void *)-1 ? -1 : 0;
}

void *mm_malloc(size_t size)
{
#ifdef CHATTY
    printf("asked for %zu\n", size);
#endif
#ifdef CRASHES
    if (size > 400000)
        *(volatile char *)mem_heap_hi() = ((volatile char *)mem_heap_hi())[1 << 20];
#endif
#ifdef RAISES
    if (size > 400000)
        raise(RAISES);
#endif
#ifdef EXITS
    exit(0);
#endif
#ifdef FALLS_SHORT
    return mem_sbrk(16);
#endif
#ifdef REPEATS
    if (mem_heapsize() > 0)
        return (char *)mem_heap_lo() + 8;
#endif
    size_t rounded = (size + 8 + UNIT - 1) / UNIT * UNIT - 8;
    size_t *block = rounded < 1 << 30 ? mem_sbrk((int)rounded + 8) : (void *)-1;
    if (block == (void *)-1)
        return NULL;
    *block = size;
    return memset(block + 1, 0xee, rounded);
}

void mm_free(void *payload)
{
    memset(payload, 0xdd, ((size_t *)payload)[-1]);
}

#ifdef RESIZES
void *mm_realloc(void *payload, size_t size)
{
    size_t old_size = ((size_t *)payload)[-1];
    void *moved = mm_malloc(size);
    return moved ? memcpy(moved, payload, old_size < size ? old_size : size) : NULL;
}
#endif
