#include <unistd.h>

#define GROW sbrk
#include "bump.h"

void *malloc(size_t size)
{
    return bump(size);
}

void free(void *payload)
{
}
