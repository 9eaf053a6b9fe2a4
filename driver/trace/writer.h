/* Traces as lines by id: writing them, and getting them back from a loaded trace. */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include <stdbool.h>
#include <stdio.h>

#include "driver/trace/request.h"
#include "driver/trace/trace.h"

/* Writes one line, without locking the stream. Errors are left in the stream for its owner. */
void request_write(FILE *out, const struct request *request);

/*
 * Visits every op of a trace in order, in memory that follows its cells:
 *
 *     struct trace_walk walk = {.trace = trace};
 *     while (trace_walk_next(&walk))
 *         if (!walk.implied)
 *             request_write(out, &walk.request);
 *     trace_walk_release(&walk);
 *
 * That writes a trace with the same ops and no warnings; any free of NULL becomes `f -1`. To see
 * what a manual allocator sees, keep the implied frees, skip OP_DROP and name blocks by `block`.
 */
struct trace_walk {
    const struct trace *trace;

    size_t index; /* of the op just visited */
    struct op op;
    struct request request;
    bool implied;  /* a free that stands on no line */
    int64_t block; /* blocks are numbered from 0 as they appear; a realloc keeps it; or NO_ID */

    /* Private. */
    size_t visited, id_offset;
    int64_t last_id, block_count;
    struct walk_cell *cells;
};

bool trace_walk_next(struct trace_walk *walk);
void trace_walk_release(struct trace_walk *walk);

#endif
