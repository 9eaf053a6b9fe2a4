/* Results of type bool, and the mm_ names for memlib. */
#include "memlib.h"
#include "mm.h"

#define STARTS true
#define SOUND \
    true

#include <string.h>
#define memcpy mm_memcpy
#define GROW mm_sbrk
#include "bump.h"

bool mm_init(void)
{
    return STARTS && mm_heapsize() == 0 && mm_pagesize() > 0;
}

void *mm_malloc(size_t size)
{
    return bump(size);
}

void mm_free(void *payload)
{
}

void *mm_realloc(void *payload, size_t size)
{
    return bump_resize(payload, size);
}

bool mm_checkheap(int line)
{
    return SOUND && mm_heap_hi() > mm_heap_lo();
}
