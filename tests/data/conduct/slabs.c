/* Carves blocks from a region for each power of two, and never reuses one. */
#include <string.h>

#include "memlib.h"

#define OVERHEAD sizeof(size_t)
#define COPIED (*((size_t *)old - 1) - 1 - OVERHEAD)

enum { CLASSES = 20, REGION = 4096 };
static char *next[CLASSES], *end[CLASSES];

int mm_init(void)
{
    memset(next, 0, sizeof next);
    memset(end, 0, sizeof end);
    return 0;
}

void *mm_malloc(size_t request)
{
    size_t class = 0, size = 16;
    for (; size - OVERHEAD < request; size *= 2)
        if (++class == CLASSES)
            return NULL;
    if (next[class] == end[class]) {
        size_t region = size > REGION ? size : REGION;
        next[class] = mem_sbrk(region);
        end[class] = next[class] + region;
    }
    size_t *header = (size_t *)next[class];
    next[class] += size;
    *header = size | 1;
    return header + 1;
}

void mm_free(void *payload)
{
    (void)payload;
}

void *mm_realloc(void *old, size_t request)
{
    void *payload = mm_malloc(request);
    return payload && old ? memcpy(payload, old, COPIED < request ? COPIED : request) : payload;
}
