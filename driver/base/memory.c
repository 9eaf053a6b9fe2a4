#include "driver/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"

struct arena_entry {
    struct arena_entry *older;
    void *allocation;
};

void *must(void *allocation)
{
    if (!allocation) {
        fputs("mdriver: out of memory\n", stderr);
        _Exit(STATUS_LACKING); /* exit would flush streams that need memory */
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

struct growing_text {
    char **text;
    size_t *length, capacity;
};

static ssize_t append_text(void *cookie, const char *bytes, size_t count)
{
    struct growing_text *growing = cookie;
    size_t length = *growing->length + count;
    if (length >= growing->capacity) {
        growing->capacity = length + 1 + *growing->length;
        *growing->text = must(realloc(*growing->text, growing->capacity));
    }
    *(char *)mempcpy(*growing->text + *growing->length, bytes, count) = '\0';
    *growing->length = length;
    return (ssize_t)count;
}

static int close_text(void *cookie)
{
    free(cookie);
    return 0;
}

FILE *memory_stream(char **text, size_t *length)
{
    struct growing_text *growing = allocate(1, sizeof *growing);
    *growing = (struct growing_text){text, length, 1};
    *text = allocate(1, 1);
    *length = 0;
    return must(fopencookie(growing, "w",
                            (cookie_io_functions_t){.write = append_text, .close = close_text}));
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
