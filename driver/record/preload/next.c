#include "driver/record/preload/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

struct next_malloc next;

static int (*next_posix_memalign)(void **block, size_t alignment, size_t size);

void *library_of(const void *symbol)
{
    Dl_info info;
    return dladdr(symbol, &info) ? info.dli_fbase : NULL;
}

static void *find(const char *name, void *function)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol;
}

static void *memalign_by_posix(size_t alignment, size_t size)
{
    void *block = NULL;
    int problem =
        next_posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size);
    errno = problem ? problem : errno;
    return block;
}

bool next_find(void)
{
    static volatile bool searching;
    if (searching)
        return false;
    searching = true;
    const void *library = library_of(find("malloc", &next.malloc));
    find("calloc", &next.calloc);
    find("realloc", &next.realloc);
    /* glibc's memalign would hand out blocks that the library's free does not know. */
    if (library_of(find("memalign", &next.memalign)) != library &&
        library_of(find("posix_memalign", &next_posix_memalign)) == library)
        next.memalign = memalign_by_posix;
    find("malloc_usable_size", &next.usable_size);
    find("free", &next.free);
    return true;
}
