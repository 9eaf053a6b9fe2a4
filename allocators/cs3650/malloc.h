/*
 * The simple list under the names of Northeastern's CS3650, on the real sbrk. With this folder on
 * the include path, <malloc.h> sends a program's malloc, calloc and free here. Each call, and at
 * exit the count of blocks not freed, is logged on standard error unless SHUSH is defined.
 */
#ifndef CS3650_MALLOC_H
#define CS3650_MALLOC_H

#include <stddef.h>

/* 16-byte aligned. NULL for 0 bytes, or if sbrk fails. */
void *mymalloc(size_t size);
/* The same, zeroed. NULL if count * size overflows. */
void *mycalloc(size_t count, size_t size);
/* Accepts NULL. */
void myfree(void *payload);

#define malloc(size) mymalloc(size)
#define calloc(count, size) mycalloc(count, size)
#define free(payload) myfree(payload)

#endif
