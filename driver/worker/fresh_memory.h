/*
 * Fills the heap ahead of the break with one byte value. That shows up both a write past the break
 * and an allocator that counts on zeroed memory.
 */
#ifndef WORKER_FRESH_MEMORY_H
#define WORKER_FRESH_MEMORY_H

#define JUNK_BYTE 0x5a

/* Call while the heap is about to start again from empty. */
void fresh_memory_watch(unsigned char filler);
/* Ends the worker with FAULT_PAST_BREAK if a byte past the break has changed. */
void fresh_memory_verify(void);
void fresh_memory_stop(void);

#endif
