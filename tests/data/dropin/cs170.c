#include "my_malloc.h"

static _Alignas(16) unsigned char buffer[MAX_MALLOC_SIZE];
static int used;

void InitMyMalloc()
{
    used = 0;
}

void *MyMalloc(int size)
{
    if (size < 0 || size > MAX_MALLOC_SIZE - 32 - used)
        return NULL;
    unsigned char *payload = buffer + used + 16;
    used += 16 + (size + 15) / 16 * 16;
    return payload;
}

void MyFree(void *payload)
{
}
