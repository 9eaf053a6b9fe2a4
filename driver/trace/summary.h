/* What a trace asks of any allocator. Plain data, so that a result can hold a copy. */
#ifndef TRACE_SUMMARY_H
#define TRACE_SUMMARY_H

#include <stddef.h>
#include <stdint.h>

#include "driver/trace/op.h"

enum call_kind {
    CALL_MALLOC,
    CALL_FREE,
    CALL_REALLOC,
    CALL_CALLOC,
    CALL_MEMALIGN,
    CALL_WRITE,
    CALL_STORE,
    CALL_COLLECT,
    CALL_KINDS
};

static inline const char *call_name(enum call_kind kind)
{
    static const char *const names[CALL_KINDS] = {"malloc",   "free",  "realloc", "calloc",
                                                  "memalign", "write", "store",   "collect"};
    return names[kind];
}

/* The kind of line that the op comes from. */
static inline enum call_kind op_call(struct op op)
{
    static const enum call_kind calls[1 << OP_KIND_BITS] = {
        [OP_MALLOC] = CALL_MALLOC,       [OP_FREE] = CALL_FREE,
        [OP_MALLOC_SLOTS] = CALL_MALLOC, [OP_CALLOC] = CALL_CALLOC,
        [OP_MEMALIGN] = CALL_MEMALIGN,   [OP_REALLOC_NULL] = CALL_REALLOC,
        [OP_REALLOC] = CALL_REALLOC,     [OP_REALLOC_TO_ZERO] = CALL_REALLOC,
        [OP_FREE_NULL] = CALL_FREE,      [OP_WRITE] = CALL_WRITE,
        [OP_STORE] = CALL_STORE,         [OP_DROP] = CALL_FREE,
        [OP_COLLECT] = CALL_COLLECT,
    };
    return calls[op_kind(op)];
}

enum { COMMON_SIZES = 8 };

struct trace_summary {
    uint64_t calls[CALL_KINDS];
    uint64_t peak_blocks, largest_request, never_freed;
    struct {
        uint64_t size, count;
    } common_sizes[COMMON_SIZES];                         /* commonest first; count 0 ends it */
    uint64_t lifetime_median, lifetime_p90, lifetime_max; /* in ops, of the blocks that are freed */
};

struct trace;
void trace_summarize(const struct trace *trace, struct trace_summary *summary);
/* The best utilization possible when each block is padded to `alignment`; NAN if no payload. */
double trace_ceiling(const struct trace *trace, size_t alignment);

#endif
