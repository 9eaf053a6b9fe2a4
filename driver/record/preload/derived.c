/* The rest of the family, made from the memalign and realloc that this is linked with. */
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/record/preload/journal.h"

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    size_t total;
    return realloc(ptr, __builtin_mul_overflow(nmemb, size, &total) ? SIZE_MAX : total);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (!block)
        return ENOMEM;
    *memptr = block;
    return 0;
}

EXPORTED void *valloc(size_t size)
{
    return memalign((size_t)getpagesize(), size);
}

EXPORTED void *pvalloc(size_t size)
{
    size_t spare = (size_t)getpagesize() - 1;
    return valloc(size > SIZE_MAX - spare ? SIZE_MAX : (size + spare) & ~spare);
}
