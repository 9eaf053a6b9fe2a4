/* The meaning of a trace: requests by id in, ops by cell out. Here every `f` is still a free. */
#ifndef TRACE_BUILDER_H
#define TRACE_BUILDER_H

#include "driver/trace/cells.h"
#include "driver/trace/held.h"
#include "driver/trace/scanner.h"
#include "driver/trace/spool.h"
#include "driver/trace/trace.h"

enum warning_kind {
    WARN_UNUSED_IDS,
    WARN_ID_BEYOND_HEADER,
    WARN_EXTRA_OPS,
    WARN_MISSING_SIZE,
    WARN_STRAY_FREE,
    WARN_LONG_WRITE,
    WARNING_KINDS
};

enum { SHARED_OPERANDS = 1024 };

struct builder {
    struct trace *trace;
    const struct trace_header *header;
    struct error *error;

    /* Private. */
    uint32_t line, next_line; /* of this op, and after the last one */
    struct spool ops, operands;
    uint32_t shared_index[SHARED_OPERANDS];
    struct operands shared[SHARED_OPERANDS];
    struct cell_pool cells;
    uint64_t *sizes; /* by cell */
    struct held held;
    struct map nulled; /* the ids that a realloc to 0 left as NULL */
    /* The ids ever allocated, 64 to an entry. It is filled only when a free needs it. */
    struct map seen;
    size_t seen_offset;
    int64_t seen_id;
    uint64_t ids_needed, last_size;
    bool has_last_size;
    struct warning {
        char *text;
        uint64_t count;
    } warnings[WARNING_KINDS];
};

struct builder *builder_new(struct trace *trace, const struct trace_header *header,
                            struct error *error);
bool builder_add(struct builder *builder, const struct scanned *batch, size_t count);
/* Checks the body against the header, and gives the trace its arrays and warnings. */
bool builder_finish(struct builder *builder, uint32_t last_line);
void builder_free(struct builder *builder);

#endif
