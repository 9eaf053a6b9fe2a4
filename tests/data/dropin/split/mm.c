/* CALL is what mm_malloc returns. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "memlib.h"
#include "mm.h"

#define CALL helper(size)

void *helper(size_t size);
int shared;

int mm_init(void)
{
    return (int)cbrt(shared);
}

void *mm_malloc(size_t size)
{
    return CALL;
}

void mm_free(void *payload)
{
}
