#include "driver/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/base/text.h"

struct arena_entry {
    struct arena_entry *older;
    void *allocation;
};

void *must(void *allocation)
{
    if (!allocation) {
        fputs("mdriver: out of memory\n", stderr);
        exit(STATUS_LACKING);
    }
    return allocation;
}

void *allocate(size_t count, size_t size)
{
    return must(calloc(count ? count : 1, size));
}

void *array_grow(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    bool full = (count & (count - 1)) == 0;
    return full ? must(reallocarray(array, count ? 2 * count : 1, size)) : array;
}

void *arena_adopt(struct arena *arena, void *allocation)
{
    struct arena_entry *entry = allocate(1, sizeof *entry);
    entry->allocation = allocation;
    entry->older = __atomic_exchange_n(&arena->newest, entry, __ATOMIC_ACQ_REL);
    return allocation;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    return arena_adopt(arena, allocate(count, size));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return arena_adopt(arena, text);
}

void arena_release(struct arena *arena)
{
    struct arena_entry *entry = arena->newest;
    arena->newest = NULL;
    while (entry) {
        struct arena_entry *older = entry->older;
        free(entry->allocation);
        free(entry);
        entry = older;
    }
}
