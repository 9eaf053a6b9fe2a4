#include "driver/worker/fresh_memory.h"

#include <string.h>

#include "driver/worker/fault.h"
#include "memlib.h"
#include "memlib_control.h"

/* Of a larger growth only the two ends are filled, so that a huge sparse heap stays sparse. */
enum { FILLED_AT_EACH_END = 1 << 19 };

static unsigned char untouched[MEM_SLACK];

static void verify(size_t heap_size, size_t length)
{
    const unsigned char *past = (unsigned char *)mem_heap_lo() + heap_size;
    if (memcmp(past, untouched, length) == 0)
        return;
    size_t at = 0;
    while (past[at] == *untouched)
        at++;
    fault_raise((struct fault){.kind = FAULT_PAST_BREAK,
                               .value = at,
                               .address = (uintptr_t)(past + at),
                               .found = past[at]});
}

static void on_growth(size_t old_size, size_t new_size)
{
    size_t growth = new_size - old_size;
    verify(old_size, growth < MEM_SLACK ? growth : MEM_SLACK);
    char *unfilled = (char *)mem_heap_lo() + old_size + MEM_SLACK;
    size_t end = growth < FILLED_AT_EACH_END ? growth : FILLED_AT_EACH_END;
    memset(unfilled, *untouched, end);
    if (growth > end)
        memset(unfilled + growth - end, *untouched, end);
}

void fresh_memory_watch(unsigned char filler)
{
    memset(untouched, filler, sizeof untouched);
    memset(mem_heap_lo(), filler, MEM_SLACK);
    mem_watch(on_growth);
}

void fresh_memory_verify(void)
{
    verify(mem_heapsize(), MEM_SLACK);
}

void fresh_memory_stop(void)
{
    mem_watch(NULL);
}
