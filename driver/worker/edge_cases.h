#ifndef WORKER_EDGE_CASES_H
#define WORKER_EDGE_CASES_H

#include "driver/worker/rig.h"

/*
 * Makes one request that traces rarely do, on a small heap, and reports its name and outcome. The
 * name stays empty if the allocator lacks the function.
 */
void edge_case_try(struct rig *rig, size_t index);

#endif
