/* Where a valid replay put each block: the raw material of an anatomy. */
#ifndef ANATOMY_PLACEMENT_H
#define ANATOMY_PLACEMENT_H

#include "driver/base/memory.h"
#include "driver/result/anatomy.h"
#include "driver/trace/trace.h"
#include "driver/worker/protocol.h"

struct placement {
    /* One for each op. It comes from the worker, so no value in it can be trusted. */
    const struct op_placement *ops;
    uint64_t initial_heap; /* after mm_init */
    uint64_t peak_heap;    /* without static_bytes */
    uint64_t static_bytes; /* count as overhead */
    size_t alignment;
    bool is_collector; /* its holes hold garbage */
};

/* Near-linear in the ops. Advice text goes in `arena`. */
void placement_study(const struct trace *trace, const struct placement *placement,
                     struct arena *arena, struct anatomy *anatomy);

#endif
