#ifndef WORKER_BREAKPOINT_H
#define WORKER_BREAKPOINT_H

#include "driver/worker/protocol.h"

/* `mdriver debug` stops here. It is in the worker's program, which gdb reads before any library. */
void before_the_failing_op(struct report *report);

#endif
