/* The simulated heap, as the driver and the tests control it. */
#ifndef MEMLIB_CONTROL_H
#define MEMLIB_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MEM_DEFAULT_LIMIT (UINT64_C(4) << 30)

/*
 * Replaces the heap with an empty one of up to `limit` bytes, between guard pages. Only address
 * space is taken. If there is too little of that, the limit is lowered: returns the one in force,
 * or 0 on failure.
 */
size_t mem_reserve(uint64_t limit);
/* Changes the limit, within what was reserved. */
void mem_set_limit(size_t limit);
/* Opens or closes the guard page just below the heap. It starts closed. */
void mem_open_page_below(bool open);
/* How many bytes the last refused mem_sbrk asked for; 0 if none since mem_reset_brk. */
intptr_t mem_refused_request(void);

/*
 * Calls `watcher` with the heap's old and new size whenever mem_sbrk grows it. NULL stops that.
 * MEM_SLACK bytes past the break are always accessible; further ones may fault.
 */
#define MEM_SLACK 4096
void mem_watch(void (*watcher)(size_t old_size, size_t new_size));
/* Where a heap of `size` bytes may start to fault: at the page boundary after its slack. */
size_t mem_slack_end(size_t size);

#endif
