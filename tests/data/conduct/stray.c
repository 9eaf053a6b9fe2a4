/* Each malloc writes a byte DISTANCE past the break. */
#include "memlib.h"

int mm_init(void)
{
    return 0;
}

void *mm_malloc(size_t size)
{
    void *payload = mem_sbrk((size + 7) & -8);
    ((volatile char *)mem_heap_hi())[1 + DISTANCE] = 1;
    return payload;
}

void mm_free(void *payload)
{
}
