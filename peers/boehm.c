/*
 * The Boehm-Demers-Weiser collector behind mm.h and collector.h. libgc is found at run time, so
 * neither it nor its headers are needed to build this. It keeps its own heap, which lasts from one
 * mm_init to the next, and its default tuning.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "collector.h"
#include "mm.h"

/* libgc's heap in bytes, without its mark bits and block headers. */
size_t peer_heap_size(void);

static struct {
    void (*init)(void);
    void (*set_no_dls)(int skip_static_data);
    void *(*malloc)(size_t size);
    void *(*malloc_atomic)(size_t size);
    void *(*realloc)(void *payload, size_t size);
    void (*free)(void *payload);
    void *(*base)(void *inside);
    size_t (*size)(const void *base);
    void (*add_roots)(void *start, void *end);
    void (*remove_roots)(void *start, void *end);
    void (*gcollect)(void);
    unsigned long (*get_gc_no)(void);
    size_t (*get_heap_size)(void);
    size_t (*get_memory_use)(void);
    size_t (*get_total_bytes)(void);
    void (*set_warn_proc)(void (*warn)(char *format, unsigned long argument));
    void (*ignore_warn_proc)(char *format, unsigned long argument);
} libgc;

static bool started;
static void **root_table;
static size_t root_count;
static unsigned long collections_before;

#define BIND(library, name) bind_symbol(dlsym(library, "GC_" #name), &libgc.name)

static bool bind_symbol(void *symbol, void *function)
{
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool start(void)
{
    void *library = dlopen("libgc.so.1", RTLD_NOW);
    if (!(library && BIND(library, init) && BIND(library, set_no_dls) && BIND(library, malloc) &&
          BIND(library, malloc_atomic) && BIND(library, realloc) && BIND(library, free) &&
          BIND(library, base) && BIND(library, size) && BIND(library, add_roots) &&
          BIND(library, remove_roots) && BIND(library, gcollect) && BIND(library, get_gc_no) &&
          BIND(library, get_heap_size) && BIND(library, get_memory_use) &&
          BIND(library, get_total_bytes) && BIND(library, set_warn_proc) &&
          BIND(library, ignore_warn_proc)))
        return false;
    /* Otherwise it gives free pages back between replays, while memlib's stay warm. */
    setenv("GC_UNMAP_THRESHOLD", "0", 1);
    libgc.set_warn_proc(libgc.ignore_warn_proc);
    /* The worker's own static data would count as roots, whose size sets how far the heap grows. */
    libgc.set_no_dls(1);
    libgc.init();
    collections_before = libgc.get_gc_no();
    return true;
}

int mm_init(void)
{
    started = started || start();
    return started ? 0 : -1;
}

void gc_set_roots(void **roots, size_t count)
{
    if (roots == root_table && count == root_count)
        return;
    if (root_count)
        libgc.remove_roots(root_table, root_table + root_count);
    if (count)
        libgc.add_roots(roots, roots + count);
    root_table = roots;
    root_count = count;
}

void *mm_malloc(size_t size)
{
    return libgc.malloc_atomic(size);
}

/* libgc clears a block that may hold references, and takes any word of it for one. */
void *gc_malloc(size_t size, size_t slots)
{
    return slots ? libgc.malloc(size) : libgc.malloc_atomic(size);
}

void mm_free(void *payload)
{
    libgc.free(libgc.base(payload));
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    char *base = libgc.base(payload);
    if (base == payload)
        return libgc.realloc(payload, size);
    size_t kept = libgc.size(base) - (size_t)((char *)payload - base); /* mm_memalign made it */
    void *moved = size ? mm_malloc(size) : NULL;
    return moved ? memcpy(moved, payload, kept < size ? kept : size) : NULL;
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    void *payload = __builtin_mul_overflow(count, size, &bytes) ? NULL : mm_malloc(bytes);
    return payload ? memset(payload, 0, bytes) : NULL;
}

/* GC_memalign's blocks are scanned, and it aborts on an alignment beyond a page. */
void *mm_memalign(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0 || size > SIZE_MAX - alignment)
        return NULL;
    if (alignment <= mm_alignment())
        return mm_malloc(size);
    char *block = mm_malloc(size + alignment - mm_alignment());
    return block ? block + -(uintptr_t)block % alignment : NULL;
}

size_t mm_alignment(void)
{
    return 2 * sizeof(void *);
}

void gc(void)
{
    libgc.gcollect();
}

uint64_t gc_collections(void)
{
    return libgc.get_gc_no() - collections_before;
}

/* libgc does not count blocks, and counts bytes in use by whole pages. */
void gc_get_stats(struct gc_stats *stats)
{
    size_t allocated = libgc.get_total_bytes(), in_use = libgc.get_memory_use();
    *stats = (struct gc_stats){.collections = gc_collections(),
                               .bytes_reclaimed = allocated > in_use ? allocated - in_use : 0,
                               .bytes_in_use = in_use};
}

size_t peer_heap_size(void)
{
    return libgc.get_heap_size();
}
