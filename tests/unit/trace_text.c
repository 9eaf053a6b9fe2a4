#include "tests/unit/trace_text.h"

#include <string.h>

#include "driver/base/memory.h"
#include "driver/trace/writer.h"
#include "tests/unit/testing.h"

struct trace *trace_try_text(const char *text, struct error *error)
{
    FILE *in = must(fmemopen((char *)text, strlen(text), "r"));
    struct trace *trace = trace_read(in, "t", error);
    fclose(in);
    return trace;
}

struct trace *trace_from_text(const char *text)
{
    struct error error = {0};
    struct trace *trace = trace_try_text(text, &error);
    assert_string_equal(error.message, "");
    return must(trace);
}

char *trace_to_text(const struct trace *trace, bool implied)
{
    char *text;
    size_t length;
    FILE *out = must(open_memstream(&text, &length));
    struct trace_walk walk = {.trace = trace};
    while (trace_walk_next(&walk))
        if (implied || !walk.implied) {
            fputs(walk.implied ? "~" : "", out);
            request_write(out, &walk.request);
        }
    trace_walk_release(&walk);
    fclose(out);
    return text;
}
