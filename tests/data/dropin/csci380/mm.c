/* Sizes of 32 bits, calls before definitions, and a static checker that returns nothing. */
#include "memlib.h"
#include "mm.h"

#define GROW mem_sbrk
#include "bump.h"

#define ALIGNMENT(size) (((size) + 15) & ~15)

int mm_init(void)
{
    return 0;
}

void *mm_realloc(void *payload, uint32_t size)
{
    return payload ? bump_resize(payload, size) : mm_malloc(size);
}

void *mm_malloc(uint32_t size)
{
    return bump(size);
}

void mm_free(void *payload)
{
}

static void mm_check(void)
{
    puts("the checker ran");
}
