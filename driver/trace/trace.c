#include "driver/trace/trace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/trace/builder.h"
#include "driver/trace/origins.h"
#include "driver/trace/peak.h"
#include "driver/trace/reachability.h"

/* Lines are scanned in batches, so that the builder can fetch their ids' entries ahead of use. */
enum { BATCH = 256 };

static bool read_ops(struct trace *trace, FILE *in, struct error *error)
{
    struct scanner scanner;
    scanner_open(&scanner, in, trace->path, error);
    struct builder *builder = builder_new(trace, &scanner.header, error);
    bool good = true;
    for (size_t count = BATCH; good && count == BATCH;) {
        struct scanned batch[BATCH];
        count = scanner_read(&scanner, batch, BATCH);
        /* An earlier line's error replaces the scanner's. */
        good = builder_add(builder, batch, count) && !scanner.failed;
    }
    good = good && builder_finish(builder, scanner.line);

    /* A larger first number is the csapp heap hint. That family's drivers ignore its weight. */
    uint64_t first = scanner.header.numbers[HEADER_FIRST];
    bool has_weight = scanner.header.count && first <= WEIGHT_THROUGHPUT;
    trace->weight = has_weight ? (enum trace_weight)first : WEIGHT_BOTH;
    builder_free(builder);
    scanner_close(&scanner);
    return good;
}

struct trace *trace_read(FILE *in, const char *name, struct error *error)
{
    struct trace *trace = allocate(1, sizeof *trace);
    trace->path = must(strdup(name));
    trace->origins = allocate(1, sizeof *trace->origins);
    if (!read_ops(trace, in, error) ||
        (trace->has_references && !apply_reachability(trace, error))) {
        trace_free(trace);
        return NULL;
    }
    struct peak peak = trace_peak(trace, 1);
    trace->peak_payload = peak.bytes < UINT64_MAX ? (uint64_t)peak.bytes : UINT64_MAX;
    trace->peak_op = peak.op;
    return trace;
}

struct trace *trace_load(const char *path, struct error *error)
{
    FILE *in = fopen(path, "re");
    if (!in) {
        fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct trace *trace = trace_read(in, path, error);
    fclose(in);
    return trace;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    spool_unmap(trace->ops, trace->op_count * sizeof *trace->ops, trace->ops_file);
    spool_unmap(trace->operands, trace->operand_count * sizeof *trace->operands,
                trace->operands_file);
    for (size_t i = 0; i < trace->warning_count; i++)
        free(trace->warnings[i]);
    free(trace->warnings);
    origins_free(trace->origins);
    free(trace->path);
    free(trace);
}
