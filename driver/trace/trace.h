/* A loaded trace. Once loaded it is only read, from any thread. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "driver/base/error.h"
#include "driver/trace/op.h"
#include "driver/trace/weight.h"

struct trace {
    char *path;
    enum trace_weight weight; /* from the header; WEIGHT_BOTH if it gives none */

    /* Both arrays are mapped from sealed memory files, which workers map too: one copy in all. */
    const struct op *ops;
    const struct operands *operands;
    size_t op_count, operand_count; /* op_count includes implied frees */
    int ops_file, operands_file;

    uint64_t counted_ops; /* the ops that stand in the file */
    uint32_t cell_count, root_count;
    bool has_references;   /* any slots, stores or collections */
    uint64_t peak_payload; /* saturates at UINT64_MAX */
    size_t peak_op;        /* the first op after which the payload is at its peak */

    char **warnings; /* each starts "FILE:LINE:"; the caller prints them */
    size_t warning_count;

    struct trace_origins *origins; /* private: lines and ids */
};

/* NULL on failure. */
struct trace *trace_load(const char *path, struct error *error);
struct trace *trace_read(FILE *in, const char *name, struct error *error);
void trace_free(struct trace *trace);

/* The op's line in the file. An implied free has the line of the op that caused it. */
unsigned long trace_line(const struct trace *trace, size_t op);
/* The id of the block that the op acts on; -1 if none. May take O(ops). */
int64_t trace_id(const struct trace *trace, size_t op);

#endif
