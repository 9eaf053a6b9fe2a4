#include "driver/trace/peak.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/trace/summary.h"

enum { AHEAD = 24 };

struct peak trace_peak(const struct trace *trace, size_t alignment)
{
    /* Counting in units of the alignment keeps the largest size within 64 bits once padded. */
    int shift = __builtin_ctzl(alignment);
    uint64_t *units = allocate(trace->cell_count, sizeof *units);
    uint128 live = 0;
    struct peak peak = {0};
    for (size_t i = 0; i < trace->op_count; i++) {
        if (i + AHEAD < trace->op_count)
            __builtin_prefetch(&units[op_cell(trace->ops[i + AHEAD])]);
        struct op op = trace->ops[i];
        uint64_t *block = &units[op_cell(op)];
        if (op_releases(op))
            live -= *block;
        if (op_allocates(op)) {
            uint64_t size = op_size(op, trace->operands);
            *block = (size >> shift) + ((size & (alignment - 1)) != 0);
            live += *block;
            if (live > peak.bytes)
                peak = (struct peak){live, i};
        } else if (op_kind(op) == OP_DROP) {
            units[op.argument] = *block;
        }
    }
    free(units);
    peak.bytes <<= shift;
    return peak;
}

double trace_ceiling(const struct trace *trace, size_t alignment)
{
    if (trace->peak_payload == 0)
        return NAN;
    bool saturated = trace->peak_payload == UINT64_MAX;
    uint128 payload = saturated ? trace_peak(trace, 1).bytes : trace->peak_payload;
    return (double)payload / (double)trace_peak(trace, alignment).bytes;
}
