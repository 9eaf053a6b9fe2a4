/* The simulated heap, as an allocator sees it. */
#ifndef MEMLIB_H
#define MEMLIB_H

#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

/*
 * Grows the heap by `increment` bytes and returns the old end. The new bytes hold junk. Fails with
 * (void *)-1 and ENOMEM if the increment is negative or the limit would be passed. O(1).
 */
void *mem_sbrk(intptr_t increment);

void *mem_heap_lo(void); /* the first byte; it is page-aligned */
void *mem_heap_hi(void); /* the last byte */
size_t mem_heapsize(void);
size_t mem_pagesize(void);

/* For the program that hosts the allocator. mem_init does nothing if there is a heap already. */
void mem_init(void);
void mem_deinit(void);
void mem_reset_brk(void);

/* Some courses reach the heap through these. `length` is at most 8. */
void *mem_memcpy(void *to, const void *from, size_t size);
void *mem_memset(void *to, int byte, size_t size);
uint64_t mem_read(const void *address, size_t length);
void mem_write(void *address, uint64_t value, size_t length);

#endif
