#ifndef WORKER_LOAD_H
#define WORKER_LOAD_H

#include "driver/worker/rig.h"

/* Loads the job's allocator into the rig and reports what it is, or ends with FAULT_LOAD. */
void load_allocator(struct rig *rig);
/* Replaces it with one that returns the same block every time. */
void load_nothing(struct rig *rig);

#endif
