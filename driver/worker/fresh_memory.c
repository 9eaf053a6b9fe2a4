#include "driver/worker/fresh_memory.h"

#include <string.h>

#include "driver/worker/fault.h"
#include "memlib.h"
#include "memlib_control.h"

/* Of a larger growth only the two ends are filled, so that a huge sparse heap stays sparse. */
enum { FILLED_AT_EACH_END = 1 << 19, WATCHED_BELOW = 64 };

static unsigned char untouched[MEM_SLACK];
static struct report *watching;
static uint64_t growing_op;

/* All the way to the guard, so that what is caught does not depend on the size of a page. */
static void verify_past(size_t heap_size)
{
    const unsigned char *past = (unsigned char *)mem_heap_lo() + heap_size;
    size_t rest = mem_slack_end(heap_size) - heap_size - MEM_SLACK;
    if (memcmp(past, untouched, MEM_SLACK) == 0 && memcmp(past + MEM_SLACK, past, rest) == 0)
        return;
    size_t at = 0;
    while (past[at] == *untouched)
        at++;
    fault_raise(
        (struct fault){.kind = FAULT_PAST_BREAK, .value = at, .address = (uintptr_t)(past + at)});
}

void fresh_memory_verify(void)
{
    verify_past(mem_heapsize());
}

static void on_growth(size_t old_size, size_t new_size)
{
    /* A call may write ahead of a break that it goes on to move. */
    if (watching->stage != STAGE_INIT && watching->op != growing_op) {
        growing_op = watching->op;
        verify_past(old_size);
    }
    char *unfilled = (char *)mem_heap_lo() + mem_slack_end(old_size);
    size_t growth = mem_slack_end(new_size) - mem_slack_end(old_size);
    size_t end = growth < FILLED_AT_EACH_END ? growth : FILLED_AT_EACH_END;
    memset(unfilled, *untouched, end);
    if (growth > end)
        memset(unfilled + growth - end, *untouched, end);
}

void fresh_memory_watch(unsigned char filler, struct report *report)
{
    watching = report;
    growing_op = NO_OP;
    memset(untouched, filler, sizeof untouched);
    mem_open_page_below(true);
    memset((char *)mem_heap_lo() - WATCHED_BELOW, filler, WATCHED_BELOW + mem_slack_end(0));
    mem_watch(on_growth);
}

void fresh_memory_guard_start(void)
{
    if (memcmp((char *)mem_heap_lo() - WATCHED_BELOW, untouched, WATCHED_BELOW) != 0)
        watching->wrote_below_heap = true;
    mem_open_page_below(false);
    fresh_memory_verify();
}

void fresh_memory_stop(void)
{
    mem_watch(NULL);
    mem_open_page_below(true);
}
