/*
 *   | guard | heap ... break | slack ... opened | closed ... limit | guard |
 *
 * Pages are opened as the break nears them and stay open, so a second replay makes no system call.
 */
#include "memlib.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "memlib_control.h"

#define GUARD ((size_t)1 << 20)
/* Allocators from some courses keep links as 32-bit offsets from this address. */
#define PREFERRED_START (sizeof(void *) == 8 ? (uintptr_t)(UINT64_C(0x800000000) - GUARD) : 0)

static struct {
    char *start;
    size_t size, opened, limit, reserved;
    intptr_t refused;
    void (*watcher)(size_t old_size, size_t new_size);
} heap;

size_t mem_slack_end(size_t size)
{
    return (size + MEM_SLACK + mem_pagesize() - 1) & ~(mem_pagesize() - 1);
}

static bool open_pages(size_t size)
{
    size_t wanted = mem_slack_end(size);
    if (mprotect(heap.start + heap.opened, wanted - heap.opened, PROT_READ | PROT_WRITE) != 0)
        return false;
    heap.opened = wanted;
    return true;
}

size_t mem_reserve(uint64_t limit)
{
    mem_deinit();
    for (size_t size = limit < SIZE_MAX / 2 ? (size_t)limit : SIZE_MAX / 2; size > 0; size /= 2) {
        char *region = mmap((void *)PREFERRED_START, size + 2 * GUARD, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (region != MAP_FAILED) {
            heap.start = region + GUARD;
            heap.limit = heap.reserved = size;
            return open_pages(0) ? size : 0;
        }
    }
    return 0;
}

void mem_set_limit(size_t limit)
{
    limit = limit < heap.size ? heap.size : limit;
    heap.limit = limit < heap.reserved ? limit : heap.reserved;
}

void mem_open_page_below(bool open)
{
    mprotect(heap.start - mem_pagesize(), mem_pagesize(),
             open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

intptr_t mem_refused_request(void)
{
    return heap.refused;
}

void mem_watch(void (*watcher)(size_t old_size, size_t new_size))
{
    heap.watcher = watcher;
}

void mem_init(void)
{
    if (!heap.start)
        mem_reserve(MEM_DEFAULT_LIMIT);
}

void mem_deinit(void)
{
    if (heap.start)
        munmap(heap.start - GUARD, heap.reserved + 2 * GUARD);
    memset(&heap, 0, sizeof heap);
}

void mem_reset_brk(void)
{
    heap.size = 0;
    heap.refused = 0;
}

static bool is_allowed(intptr_t increment)
{
    return increment >= 0 && (size_t)increment <= heap.limit - heap.size;
}

static bool is_open(size_t size)
{
    return size + MEM_SLACK <= heap.opened;
}

static void *move_break(size_t size)
{
    char *old_break = heap.start + heap.size;
    heap.size = size;
    return old_break;
}

/* Out of line, so that the usual call saves no registers. */
static __attribute__((noinline)) void *sbrk_with_care(intptr_t increment)
{
    size_t old_size = heap.size, new_size = old_size + (size_t)increment;
    if (!is_allowed(increment) || (!is_open(new_size) && !open_pages(new_size))) {
        heap.refused = increment;
        errno = ENOMEM;
        return (void *)-1;
    }
    void *old_break = move_break(new_size);
    if (heap.watcher && increment > 0)
        heap.watcher(old_size, new_size);
    return old_break;
}

void *mem_sbrk(intptr_t increment)
{
    size_t size = heap.size + (size_t)increment;
    bool usual = is_allowed(increment) && is_open(size) && !heap.watcher;
    return __builtin_expect(usual, true) ? move_break(size) : sbrk_with_care(increment);
}

void *mem_heap_lo(void)
{
    return heap.start;
}

void *mem_heap_hi(void)
{
    return (void *)((uintptr_t)heap.start + heap.size - 1);
}

size_t mem_heapsize(void)
{
    return heap.size;
}

size_t mem_pagesize(void)
{
    return (size_t)getpagesize();
}

void *mem_memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

void *mem_memset(void *to, int byte, size_t size)
{
    return memset(to, byte, size);
}

uint64_t mem_read(const void *address, size_t length)
{
    uint64_t value = 0;
    memcpy(&value, address, length < sizeof value ? length : sizeof value);
    return value;
}

void mem_write(void *address, uint64_t value, size_t length)
{
    memcpy(address, &value, length < sizeof value ? length : sizeof value);
}
