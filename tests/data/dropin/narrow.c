/* Right only as 32-bit code: it keeps a pointer in an unsigned. */
#include "memlib.h"

#define GROW mem_sbrk
#include "bump.h"

int mm_init(void)
{
    return 0;
}

void *mm_malloc(size_t size)
{
    return (void *)(size_t)(unsigned)(size_t)bump(size);
}

void mm_free(void *payload)
{
}
