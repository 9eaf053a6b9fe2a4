/* The trace reader, and all that the driver then does with a trace. */
#include "driver/trace/summary.h"
#include "driver/trace/writer.h"
#include "tests/fuzz/fuzz.h"

static void write_and_read_back(const struct trace *trace)
{
    struct written written;
    FILE *out = written_open(&written);
    struct trace_walk walk = {.trace = trace};
    while (trace_walk_next(&walk))
        if (!walk.implied)
            request_write(out, &walk.request);
    trace_walk_release(&walk);
    struct trace *copy = written_trace(&written);
    require(copy->op_count == trace->op_count && copy->peak_payload == trace->peak_payload,
            "the copy differs");
    trace_free(copy);
    written_release(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct error error;
    FILE *in = reading(bytes, length);
    struct trace *trace = trace_read(in, "input", &error);
    fclose(in);
    if (!trace)
        return 0;
    struct trace_summary summary;
    trace_summarize(trace, &summary);
    trace_ceiling(trace, 16);
    require(trace_line(trace, trace->peak_op) > 0, "the peak has no line");
    trace_id(trace, trace->peak_op);
    write_and_read_back(trace);
    trace_free(trace);
    return 0;
}
