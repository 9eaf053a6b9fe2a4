/* The address-ordered list of cs170/records.h, on a heap that grows through memlib. */
#include "core/derived.h"
#include "core/extend.h"
#include "core/policy.h"

#if !MERGE
#define NO_COALESCE
#endif
#include "cs170/records.h"

/* No sum of a few sizes this large can overflow. */
#define LARGEST_REQUEST (SIZE_MAX / 4)

static struct record *first;

static inline size_t payload_capacity(void *payload)
{
    return record_of(payload)->size;
}

/* The course has no realloc, so a block stays only if it is already large enough. */
static inline void *payload_resize(void *payload, size_t size)
{
    return size <= payload_capacity(payload) ? payload : NULL;
}

/* Adds a free block of `bytes`, record included; or a smaller one if memory runs out. */
static bool add_memory(size_t bytes)
{
    void *start = memlib_break();
    size_t added = memlib_extend(bytes);
    if (added)
        records_give(record_make(start, added));
    return added == bytes;
}

/* Grows the heap so that `size` bytes fit. A free block at its end makes up part of them. */
static bool grow(size_t size)
{
    struct record *last = free_list;
    while (last && last->next)
        last = last->next;
    size_t lacking = sizeof *last + size;
    if (COALESCES && last && record_after(last) == (void *)memlib_break())
        lacking = size - last->size < sizeof *last ? sizeof *last : size - last->size;
    size_t step = rounded_size(GROWTH_STEP);
    return (step > lacking && add_memory(step)) || add_memory(lacking);
}

int mm_init(void)
{
    size_t padding = -(uintptr_t)memlib_break() % RECORD_ALIGNMENT;
    if (memlib_extend(padding) < padding)
        return -1;
    first = (struct record *)memlib_break();
    free_list = NULL;
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size > LARGEST_REQUEST)
        return NULL;
    size = rounded_size(size ? size : 1);
    void *buffer = records_take(size);
    return buffer || !grow(size) ? buffer : records_take(size);
}

void mm_free(void *payload)
{
    if (payload)
        records_give(record_of(payload));
}

/* Takes a block with room to spare, then gives back what lies before and after the aligned part. */
void *mm_memalign(size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment > LARGEST_REQUEST || size > LARGEST_REQUEST)
        return NULL;
    if (alignment <= RECORD_ALIGNMENT)
        return mm_malloc(size);
    size = rounded_size(size ? size : 1);
    unsigned char *buffer = mm_malloc(size + alignment + 2 * sizeof(struct record));
    if (!buffer)
        return NULL;
    struct record *front = record_of(buffer);
    struct record *aligned = record_split(front, -(uintptr_t)(buffer + sizeof *front) % alignment);
    records_give(record_split(aligned, size));
    records_give(front);
    return aligned->buffer;
}

/* Walks all the blocks, and expects to meet those of the free list in the same order. */
int mm_check(void)
{
    struct record *expected = free_list, *prev = NULL, *end = (struct record *)memlib_break();
    for (struct record *record = first; record != end; record = record_after(record)) {
        size_t room = (uintptr_t)end - (uintptr_t)record;
        if (!record || room < sizeof *record || record->size > room - sizeof *record ||
            record->size % RECORD_ALIGNMENT != 0 || record->buffer != (void *)(record + 1))
            return 0;
        if (record != expected)
            continue;
        if (record->prev != prev || (COALESCES && prev && record_after(prev) == record))
            return 0;
        prev = record;
        expected = record->next;
    }
    return expected == NULL;
}

size_t mm_alignment(void)
{
    return RECORD_ALIGNMENT;
}
