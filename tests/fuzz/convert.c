/* Every converter, on the same input. What one accepts must come out as a valid trace. */
#include "driver/convert/import.h"
#include "driver/convert/stock.h"
#include "tests/fuzz/fuzz.h"

static void convert_log(bool (*read)(struct import *, struct error *), FILE *in)
{
    struct error error;
    struct written written;
    struct import import = {
        .in = in, .name = "input", .format = "log", .transcript.out = written_open(&written)};
    if (read(&import, &error))
        trace_free(written_trace(&written));
    transcript_release(&import.transcript);
    written_release(&written);
}

static void convert_trace(const struct trace *trace, struct stock_options options)
{
    struct error error;
    struct written written;
    struct stock_counts counts = {0};
    if (stock_write(trace, &options, written_open(&written), &counts, &error))
        trace_free(written_trace(&written));
    written_release(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    bool (*const readers[])(struct import *, struct error *) = {import_mtrace, import_heaptrack,
                                                                import_android};
    FILE *in = reading(bytes, length);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        convert_log(readers[i], in);
        rewind(in);
    }
    struct error error;
    struct trace *trace = trace_read(in, "input", &error);
    for (enum header_family family = 0; trace && family <= FAMILY_NONE; family++)
        convert_trace(trace, (struct stock_options){family, length % 7, length % 2});
    trace_free(trace);
    fclose(in);
    return 0;
}
