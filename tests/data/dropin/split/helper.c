#include "memlib.h"

#define GROW mem_sbrk
#include "bump.h"

int shared;

void *helper(size_t size)
{
    return bump(size);
}
