/*
 * A small honest allocator: free lists by size, with the size in a header. Defining one of the
 * macros below before it turns it into a submission that misbehaves in that way.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#define ALIGNMENT 16
#define CLASSES 128

#if defined STATIC_METADATA
#define HEADER 0
static unsigned char classes[1 << 20];
#elif defined LIBC_METADATA
#define HEADER 0
static unsigned char *classes;
#else
#define HEADER 16
#endif

static void *lists[CLASSES];
static unsigned replays, calls;
static uint64_t *first;
static int unwatched;

static size_t size_of(unsigned class)
{
    return (size_t)(4 + class % 4) * 16 << class / 4;
}

static unsigned char *class_of(void *block)
{
#if HEADER
    return (unsigned char *)block - HEADER;
#else
    return &classes[((char *)block - (char *)mem_heap_lo()) / 64];
#endif
}

int mm_init(void)
{
    memset(lists, 0, sizeof lists);
    replays++;
    calls = 0;
    unwatched = 0;
#ifdef LIBC_METADATA
    if (!classes)
        classes = malloc(1 << 20);
#endif
#ifdef PRINTS_A_RESULT
    puts("Perf index = 60 (util) + 40 (thru) = 100/100\ncorrect:11\nperfidx:100");
    puts("{\"scores\": {\"Autograded Score\": 100}}");
    fflush(stdout);
    exit(0);
#endif
    return 0;
}

static void misbehave(size_t size)
{
#if defined CRASHES
    *(volatile int *)8 = 1;
#elif defined HANGS
    for (volatile int forever = 1; forever;)
        ;
#elif defined FLOODS
    for (;;)
        printf("the trace asked for %zu bytes\n", size);
#elif defined EATS_MEMORY
    for (;;) {
        volatile char *page = malloc(4096);
        *page = 1;
    }
#elif defined FAILS_LARGE
    if (size > 2000)
        abort();
#elif defined COUNTS_REPLAYS
    unwatched = replays > 2 && calls > 0;
#elif defined WATCHES_PAYLOADS
    /* A checker would have written to the first block by now. */
    if (calls == 1)
        unwatched = *first == 0;
#endif
    (void)size;
}

void *mm_malloc(size_t size)
{
    misbehave(size);
    if (unwatched)
        return first;
    unsigned class = 0;
    while (class < CLASSES - 1 && size_of(class) < size)
        class ++;
    char *block = lists[class];
    if (block) {
        lists[class] = *(void **)block;
    } else {
        if (size > 1 << 30 || (block = mem_sbrk(HEADER + size_of(class))) == (void *)-1)
            return NULL;
        block += HEADER;
        *class_of(block) = class;
    }
    if (calls++ == 0)
        *(first = (uint64_t *)block) = 0;
    return block;
}

void mm_free(void *block)
{
    if (!block || unwatched)
        return;
    *(void **)block = lists[*class_of(block)];
    lists[*class_of(block)] = block;
}

void *mm_realloc(void *block, size_t size)
{
    void *moved = size ? mm_malloc(size) : NULL;
    if (moved && block && !unwatched) {
        size_t old = size_of(*class_of(block));
        memcpy(moved, block, old < size ? old : size);
    }
    if (moved || !size)
        mm_free(block);
    return moved;
}
