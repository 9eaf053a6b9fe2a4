#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

/*
 * Calls task(context, i) for each i below count, on every core, and returns when all are done.
 * A call from inside a task runs on that task's thread.
 */
void parallel_for(size_t count, void (*task)(void *context, size_t index), void *context);

#endif
