/* The simple list of cs3650/chain.h, on memlib. */
#include "core/derived.h"
#include "core/extend.h"
#include "core/policy.h"

#if FIT == FIT_BEST
#define BEST_FIT
#endif
#include "cs3650/chain.h"

/* Alignment leaves gaps between blocks, so only a count shows that the list has lost none. */
static size_t block_count;

static void *more_memory(size_t bytes)
{
    void *start = memlib_break();
    return memlib_extend(bytes) == bytes ? start : NULL;
}

static inline size_t payload_capacity(void *payload)
{
    return header_of(payload)->size;
}

/* The course has no realloc, so a block stays only if it is already large enough. */
static inline void *payload_resize(void *payload, size_t size)
{
    return size <= payload_capacity(payload) ? payload : NULL;
}

int mm_init(void)
{
    chain = NULL;
    block_count = 0;
    return 0;
}

void *mm_memalign(size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment))
        return NULL;
    char *old_break = memlib_break();
    char *payload = chain_take(size, alignment < CHAIN_ALIGNMENT ? CHAIN_ALIGNMENT : alignment);
    block_count += payload && payload > old_break;
    return payload;
}

void *mm_malloc(size_t size)
{
    return mm_memalign(CHAIN_ALIGNMENT, size);
}

void mm_free(void *payload)
{
    if (payload)
        chain_give(payload);
}

/* The list rises through the heap, and no block reaches into the next. */
int mm_check(void)
{
    uintptr_t floor = (uintptr_t)mem_heap_lo(), end = (uintptr_t)memlib_break();
    size_t count = 0;
    for (const struct header *header = chain; header; header = header->next, count++) {
        uintptr_t start = (uintptr_t)header;
        if (start < floor || start >= end || start % CHAIN_ALIGNMENT != 0 ||
            end - start < sizeof *header || header->size == 0 ||
            header->size > end - start - sizeof *header || (unsigned)header->is_free > 1)
            return 0;
        floor = start + sizeof *header + header->size;
    }
    return count == block_count;
}

size_t mm_alignment(void)
{
    return CHAIN_ALIGNMENT;
}
