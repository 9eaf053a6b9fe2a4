/*
 * Fills the heap ahead of the break with one byte value. That shows up both a write past the break
 * and an allocator that counts on zeroed memory.
 */
#ifndef WORKER_FRESH_MEMORY_H
#define WORKER_FRESH_MEMORY_H

#include "driver/worker/protocol.h"

/* Call before mm_init. The report says which call is under way, and gets what is noticed. */
void fresh_memory_watch(unsigned char filler, struct report *report);
/* Call after mm_init, which alone may touch the bytes just below the heap. */
void fresh_memory_guard_start(void);
/* Ends the worker with FAULT_PAST_BREAK if a byte past the break has changed. */
void fresh_memory_verify(void);
void fresh_memory_stop(void);

#endif
