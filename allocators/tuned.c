/*
 * tuned: little waste and high speed at once. docs/tuned.md explains the design.
 *
 * Blocks have no headers. The heap is counted in granules of 16 bytes, and each part builds on the
 * one before it:
 *
 *   map.h     two bits a granule, kept aside, tell where blocks end and which are free
 *   bins.h    free blocks by size, for a nearly best fit in O(1)
 *   heap.h    splitting, merging and growing
 *   quick.h   lists of unmerged blocks, which serve most calls in a few instructions
 *   resize.h  growing and shrinking in place
 *   check.h   mm_check
 */
#include "mm.h"

#ifndef COUNT
#define COUNT(a, b)
#endif
#include "tuned/check.h"
#include "tuned/resize.h"

/* How many bytes of the block may be used; 0 for NULL. */
size_t mm_usable_size(void *payload);

#define REQUEST_MAX ((uint64_t)HEAP_MAX / 64 * 62 * GRANULE)

ALWAYS_INLINE granules granules_for(size_t bytes)
{
    return (granules)((bytes + GRANULE - 1) / GRANULE);
}

int mm_init(void)
{
    quick_clear();
    return heap_init() ? 0 : -1;
}

__attribute__((aligned(64))) void *mm_malloc(size_t bytes)
{
    if (likely(bytes - 1 < QUICK_MAX * GRANULE)) {
        size_t size = (bytes + GRANULE - 1) / GRANULE;
        if (likely(quick.first[size]))
            return quick_pop(size, (granules)size);
        return size <= SMALL_MAX ? allocate_small((granules)size) : allocate_medium((granules)size);
    }
    if (unlikely(bytes - 1 >= REQUEST_MAX))
        return bytes == 0 ? mm_malloc(1) : NULL;
    return allocate_shared(granules_for(bytes));
}

OUT_OF_LINE void free_large(granules block, granules size)
{
    release(block, size);
}

__attribute__((aligned(64))) void mm_free(void *payload)
{
    if (unlikely(!payload))
        return;
    granules block = place_of(payload), size = used_size(block);
    if (likely(!(codes_from(block) & LARGE) || size <= QUICK_MAX))
        quick_push(size, payload, size);
    else if (quick.shared_size[shared_list(size)] == size)
        quick_push(SHARED + shared_list(size), payload, size);
    else
        free_large(block, size);
}

OUT_OF_LINE void *resize(granules block, granules old_size, granules size)
{
    if (size < old_size) {
        trim(block, old_size, size);
        return address_of(block);
    }
    size += size / HEADROOM_SHARE;
    granules place = extend(block, old_size, size);
    if (place)
        return address_of(place);
    void *moved = mm_malloc((size_t)size * GRANULE);
    if (moved) {
        memcpy(moved, address_of(block), (size_t)old_size * GRANULE);
        mm_free(address_of(block));
    }
    return moved;
}

void *mm_realloc(void *payload, size_t bytes)
{
    if (!payload)
        return mm_malloc(bytes);
    if (bytes == 0) {
        mm_free(payload);
        return NULL;
    }
    if (bytes > REQUEST_MAX)
        return NULL;
    granules block = place_of(payload), old_size = used_size(block), size = granules_for(bytes);
    if (old_size - size <= size / HEADROOM_SHARE)
        return payload;
    return resize(block, old_size, size);
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    void *payload = mm_malloc(bytes);
    return payload ? memset(payload, 0, bytes) : NULL;
}

void *mm_memalign(size_t alignment, size_t bytes)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        return NULL;
    if (alignment <= GRANULE)
        return mm_malloc(bytes);
    if (bytes > REQUEST_MAX || alignment > REQUEST_MAX - bytes)
        return NULL;
    granules size = granules_for(bytes + !bytes), span = size + granules_for(alignment) - 1;
    void *stretch = mm_malloc((size_t)span * GRANULE);
    if (!stretch)
        return NULL;
    granules start = place_of(stretch), skipped = granules_for(-(uintptr_t)stretch % alignment);
    trim(start + skipped, span - skipped, size);
    if (skipped > 0)
        free_large(start, skipped);
    return address_of(start + skipped);
}

size_t mm_usable_size(void *payload)
{
    return payload ? (size_t)used_size(place_of(payload)) * GRANULE : 0;
}

int mm_check(void)
{
    return check_heap();
}

size_t mm_alignment(void)
{
    return GRANULE;
}
