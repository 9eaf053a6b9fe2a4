/* What an allocator on memlib exports. Only the first three functions are required. */
#ifndef MM_H
#define MM_H

#include <stddef.h>

/* Starts an empty heap and forgets all earlier state. Returns 0, or -1 if mem_sbrk fails. */
int mm_init(void);
/* NULL if the heap cannot grow enough. May be NULL for 0 bytes. */
void *mm_malloc(size_t size);
/* Accepts NULL. */
void mm_free(void *payload);

/* NULL acts as mm_malloc, and size 0 as mm_free. On failure the old block is left intact. */
void *mm_realloc(void *payload, size_t size);
/* NULL if count * size overflows. */
void *mm_calloc(size_t count, size_t size);
/* NULL unless `alignment` is a power of two. */
void *mm_memalign(size_t alignment, size_t size);
/* Non-zero exactly when the heap is consistent. Changes nothing. O(blocks). */
int mm_check(void);
/* Every payload's address is a multiple of this. */
size_t mm_alignment(void);

#endif
