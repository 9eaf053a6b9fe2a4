#undef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for sbrk under -std=c11 */
#include <string.h>
#include <unistd.h>

#include "chain.h"
#include "debug.h"
#include "malloc.h"

static void *more_memory(size_t bytes)
{
    void *start = sbrk((intptr_t)bytes);
    return start == (void *)-1 ? NULL : start;
}

void *mymalloc(size_t size)
{
    void *payload = chain_take(size, CHAIN_ALIGNMENT);
    if (payload)
        debug_printf("Malloc %zu bytes\n", size);
    return payload;
}

void *mycalloc(size_t count, size_t size)
{
    size_t total;
    void *payload = __builtin_mul_overflow(count, size, &total) ? NULL : mymalloc(total);
    if (!payload)
        return NULL;
    debug_printf("Calloc %zu bytes\n", total);
    return memset(payload, 0, total);
}

void myfree(void *payload)
{
    if (!payload)
        return;
    debug_printf("Freed %zu bytes\n", header_of(payload)->size);
    chain_give(payload);
}

#ifndef SHUSH
__attribute__((destructor)) static void count_unfreed_blocks(void)
{
    size_t count = 0;
    for (const struct header *header = chain; header; header = header->next)
        count += !header->is_free;
    debug_printf("Blocks not freed: %zu\n", count);
}
#endif
