/* The allocator behind each interface here: a 16-byte header, and no reuse. GROW is its sbrk. */
#include <stddef.h>
#include <string.h>

#ifndef HEADER
#define HEADER 16
#endif

static void *bump(size_t size)
{
    char *block = size > 1 << 30 ? (char *)-1 : GROW(HEADER + (size + 15) / 16 * 16);
    if (block == (char *)-1)
        return NULL;
    *(size_t *)block = size;
    return block + HEADER;
}

static void *bump_resize(void *old, size_t size)
{
    void *moved = size ? bump(size) : NULL;
    size_t kept = old ? *(size_t *)((char *)old - HEADER) : 0;
    if (moved && old)
        memcpy(moved, old, kept < size ? kept : size);
    return moved;
}
