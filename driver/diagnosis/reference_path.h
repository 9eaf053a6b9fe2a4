#ifndef DIAGNOSIS_REFERENCE_PATH_H
#define DIAGNOSIS_REFERENCE_PATH_H

#include "driver/base/memory.h"
#include "driver/trace/trace.h"

/*
 * A shortest path, just before op `now`, from a root to the block that op `block` returned:
 * "root id 1 -> [slot 0] id 4". NULL if there is none. Linear in the ops and slots.
 */
const char *reference_path(const struct trace *trace, size_t now, size_t block,
                           struct arena *arena);

#endif
