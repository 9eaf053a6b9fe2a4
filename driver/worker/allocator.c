#include "driver/worker/allocator.h"

#include <dlfcn.h>
#include <stdalign.h>
#include <string.h>

/* Sets the function pointer, and is true if the library has the function. */
#define BIND(library, name, function) bind_symbol(dlsym(library, name), &(function))

static bool bind_symbol(void *symbol, void *function)
{
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

static const char *bind_by_name(void *library, struct mdriver_adapter *calls)
{
    size_t (*alignment)(void);
    if (BIND(library, "mm_alignment", alignment))
        calls->alignment = alignment();
    BIND(library, "mm_realloc", calls->resize);
    BIND(library, "mm_calloc", calls->allocate_zeroed);
    BIND(library, "mm_memalign", calls->allocate_aligned);
    BIND(library, "mm_check", calls->check);
    if (!BIND(library, "mm_init", calls->init))
        return "mm_init";
    if (!BIND(library, "mm_malloc", calls->allocate))
        return "mm_malloc";
    return BIND(library, "mm_free", calls->release) ? NULL : "mm_free";
}

static const char *bind_collector(void *library, struct allocator *allocator)
{
    BIND(library, "gc_is_live", allocator->is_live);
    BIND(library, "peer_heap_size", allocator->own_heap_size);
    if (!BIND(library, "gc_malloc", allocator->allocate_with_slots))
        return "gc_malloc";
    if (!BIND(library, "gc", allocator->collect))
        return "gc";
    if (!BIND(library, "gc_collections", allocator->collections))
        return "gc_collections";
    return BIND(library, "gc_get_stats", allocator->get_stats) ? NULL : "gc_get_stats";
}

const char *allocator_bind(void *library, struct allocator *allocator)
{
    *allocator = (struct allocator){0};
    const struct mdriver_adapter *adapter = dlsym(library, "mdriver_adapter");
    const char *missing = NULL;
    allocator->has_adapter = adapter != NULL;
    if (adapter)
        allocator->calls = *adapter;
    else
        missing = bind_by_name(library, &allocator->calls);
    if (!allocator->calls.largest_request)
        allocator->calls.largest_request = SIZE_MAX;
    if (!missing && BIND(library, "gc_set_roots", allocator->set_roots))
        missing = bind_collector(library, allocator);
    return missing;
}

/* dlsym also searches a library's dependencies, so it alone would pass glibc off as the library. */
static bool bind_own(void *library, const char *name, void *function)
{
    void *symbol = dlsym(RTLD_DEFAULT, name), *wanted = NULL, *owner = NULL;
    Dl_info info;
    dlinfo(library, RTLD_DI_LINKMAP, &wanted);
    return dladdr1(symbol, &info, &owner, RTLD_DL_LINKMAP) && owner == wanted &&
           bind_symbol(symbol, function);
}

const char *allocator_bind_malloc(void *library, struct allocator *allocator)
{
    *allocator = (struct allocator){
        .calls = {.alignment = alignof(max_align_t), .largest_request = SIZE_MAX}};
    struct mdriver_adapter *calls = &allocator->calls;
    bind_own(library, "realloc", &calls->resize);
    bind_own(library, "calloc", &calls->allocate_zeroed);
    bind_own(library, "memalign", &calls->allocate_aligned);
    if (!bind_own(library, "malloc", &calls->allocate))
        return "malloc";
    return bind_own(library, "free", &calls->release) ? NULL : "free";
}
