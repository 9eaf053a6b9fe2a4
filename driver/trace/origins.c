#include "driver/trace/origins.h"

#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/trace/trace.h"
#include "driver/trace/writer.h"

enum { LONGEST_ID_BYTES = 10, MORE = 0x80 };

void origins_start_run(struct trace_origins *origins, uint32_t counted_op, uint32_t line)
{
    APPEND(origins->runs, origins->run_count, (struct line_run){counted_op, line});
}

void origins_add_id(struct trace_origins *origins, int64_t id)
{
    if (origins->id_bytes + LONGEST_ID_BYTES > origins->id_capacity) {
        origins->id_capacity = 2 * origins->id_capacity + LONGEST_ID_BYTES;
        origins->ids = must(realloc(origins->ids, origins->id_capacity));
    }
    int64_t step = id - origins->last_id;
    uint64_t code = step < 0 ? 2 * (uint64_t)-step - 1 : 2 * (uint64_t)step;
    for (; code >= MORE; code /= MORE)
        origins->ids[origins->id_bytes++] = (unsigned char)(code | MORE);
    origins->ids[origins->id_bytes++] = (unsigned char)code;
    origins->last_id = id;
}

int64_t origins_next_id(const struct trace_origins *origins, size_t *offset, int64_t *id)
{
    uint64_t code = 0, byte = MORE;
    for (unsigned shift = 0; byte & MORE; shift += 7) {
        byte = origins->ids[(*offset)++];
        code |= byte % MORE << shift;
    }
    return *id += code % 2 ? -(int64_t)(code / 2) - 1 : (int64_t)(code / 2);
}

void origins_free(struct trace_origins *origins)
{
    free(origins->runs);
    free(origins->ids);
    free(origins->milestones);
    free(origins);
}

/* The op's place among the counted ops; for an implied free, that of the op which caused it. */
static size_t counted_index(const struct trace *trace, size_t op)
{
    if (!trace->origins->milestones)
        return op;
    size_t implied = trace->origins->milestones[op / OPS_PER_MILESTONE];
    for (size_t i = op - op % OPS_PER_MILESTONE; i <= op; i++)
        implied += op_is_implied(trace->ops[i], trace->root_count);
    return op - implied;
}

unsigned long trace_line(const struct trace *trace, size_t op)
{
    if (op >= trace->op_count)
        return 0;
    const struct line_run *runs = trace->origins->runs;
    size_t counted = counted_index(trace, op), low = 0, high = trace->origins->run_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (runs[middle].first <= counted)
            low = middle;
        else
            high = middle;
    }
    return runs[low].line + (counted - runs[low].first);
}

int64_t trace_id(const struct trace *trace, size_t op)
{
    struct trace_walk walk = {.trace = trace};
    bool found = false;
    while (!found && trace_walk_next(&walk))
        found = walk.index == op;
    trace_walk_release(&walk);
    return found ? walk.request.id : NO_ID;
}
