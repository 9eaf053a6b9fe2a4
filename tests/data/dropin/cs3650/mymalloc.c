/* It has no init, so it is right only if its statics are put back for each replay. */
#define _DEFAULT_SOURCE
#include <debug.h>
#include <malloc.h>
#include <unistd.h>

#define GROW sbrk
#include "bump.h"

static char *expected_break;

void *mymalloc(count_t size)
{
    debug_printf("Malloc %zu bytes\n", size);
    if (expected_break && expected_break != sbrk(0))
        return NULL;
    void *payload = bump(size);
    expected_break = sbrk(0);
    return payload;
}

void myfree(void *payload)
{
}
