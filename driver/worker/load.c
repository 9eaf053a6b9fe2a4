#include "driver/worker/load.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>

#include "driver/base/amounts.h"
#include "driver/worker/fault.h"
#include "driver/worker/resident.h"

enum { DEFAULT_ALIGNMENT = 8, LOADER_HEAP = 1 << 13, LOADER_MAPPINGS = 1 << 18 };

static void load_malloc_library(struct rig *rig)
{
    void *library = dlopen(rig->job->library, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        fault_with_text(FAULT_LOAD, "it could not be preloaded");
    const char *missing = allocator_bind_malloc(library, &rig->allocator);
    if (missing)
        fault_with_text(FAULT_LOAD, "it does not replace %s", missing);
    image_find(&rig->image, library);
}

/* Returns the bytes that the library holds outside the heap. */
static uint64_t load_library(struct rig *rig)
{
    uint64_t mapped = mapped_bytes(), in_libc = mallinfo2().uordblks;
    void *library = dlopen(rig->job->library, RTLD_NOW);
    if (!library)
        fault_with_text(FAULT_LOAD, "%s", dlerror());
    struct image *image = &rig->image;
    image_find(image, library);
    const char *missing = allocator_bind(library, &rig->allocator);
    if (missing)
        fault_with_text(FAULT_LOAD, "it has no function %s", missing);

    uint64_t taken_by_constructors =
        excess(mapped_bytes(), mapped + image->size + LOADER_MAPPINGS) +
        excess(mallinfo2().uordblks, in_libc + LOADER_HEAP);
    image->at_load = table_new(image->statics_size, 1);
    image->after_first_init = table_new(image->statics_size, 1);
    image_save(image, image->at_load);
    uint64_t buffer = rig->allocator.calls.heap_is_static ? rig->job->buffer_size : 0;
    return excess(image->writable_bytes, buffer) + taken_by_constructors;
}

void load_allocator(struct rig *rig)
{
    struct report *report = rig->report;
    uint64_t static_bytes = 0;
    if (rig->job->heap_kind == HEAP_MALLOC)
        load_malloc_library(rig);
    else
        static_bytes = load_library(rig);

    const struct mdriver_adapter *calls = &rig->allocator.calls;
    size_t declared = calls->alignment ? calls->alignment : DEFAULT_ALIGNMENT;
    rig->alignment = rig->job->alignment ? (size_t)rig->job->alignment : declared;
    if (rig->alignment & (rig->alignment - 1))
        fault_with_text(FAULT_LOAD, "its alignment, %zu, is not a power of two", rig->alignment);

    report->alignment = rig->alignment;
    report->static_bytes = rig->owns_heap ? 0 : excess(static_bytes, FREE_STATIC_BYTES);
    report->is_collector = rig->allocator.collect != NULL;
    if (calls->team_problem)
        snprintf(report->team_problem, sizeof report->team_problem, "%s", calls->team_problem);
}

static void *only_block;

static void *allocate_nothing(size_t size)
{
    (void)size;
    return only_block;
}

static void *allocate_nothing_in_parts(size_t count, size_t size)
{
    return allocate_nothing(count * size);
}

static void *resize_nothing(void *payload, size_t size)
{
    (void)payload;
    return allocate_nothing(size);
}

static void release_nothing(void *payload)
{
    (void)payload;
}

void load_nothing(struct rig *rig)
{
    only_block = table_new(rig->job->peak_payload, 1);
    rig->allocator = (struct allocator){.calls = {.allocate = allocate_nothing,
                                                  .release = release_nothing,
                                                  .resize = resize_nothing,
                                                  .allocate_zeroed = allocate_nothing_in_parts,
                                                  .allocate_aligned = allocate_nothing_in_parts}};
}
