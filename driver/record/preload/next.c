#include "driver/record/preload/next.h"

#include <dlfcn.h>
#include <string.h>

struct next_malloc next;

static void find(const char *name, void *function)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    memcpy(function, &symbol, sizeof symbol);
}

bool next_find(void)
{
    static volatile bool searching;
    if (searching)
        return false;
    searching = true;
    find("malloc", &next.malloc);
    find("calloc", &next.calloc);
    find("realloc", &next.realloc);
    find("memalign", &next.memalign);
    find("malloc_usable_size", &next.usable_size);
    find("free", &next.free);
    return true;
}
