/*
 * Counts the steps of a library that was built with -fsanitize-coverage=trace-pc, and with its
 * memory copies wrapped by the linker. A step is a basic block, or some bytes copied or set.
 */
#ifndef WORKER_WORK_COUNTER_H
#define WORKER_WORK_COUNTER_H

#include <stdint.h>

uint64_t work_done(void);

#endif
