#ifndef TRACE_REACHABILITY_H
#define TRACE_REACHABILITY_H

#include "driver/trace/trace.h"

/*
 * Takes a trace in which each `f` is an OP_FREE, and moves every free to the moment when its block
 * becomes unreachable, as op.h describes. Takes linear time and a bounded stack. Refuses a store
 * beyond a block's slots, and resizing a block that has slots or that a reachable block refers to.
 */
bool apply_reachability(struct trace *trace, struct error *error);

#endif
