/* What the fuzz targets share. Each other .c file here is one target; see mk/fuzz.mk. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/trace/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static inline FILE *reading(const void *bytes, size_t length)
{
    return must(fmemopen((void *)bytes, length, "r"));
}

/* What a writer puts out, to be read back or dropped. */
struct written {
    FILE *stream;
    char *text;
    size_t length;
};

static inline FILE *written_open(struct written *written)
{
    return written->stream = memory_stream(&written->text, &written->length);
}

static inline void written_release(struct written *written)
{
    fclose(written->stream);
    free(written->text);
}

static inline void require(bool holds, const char *otherwise)
{
    if (!holds) {
        puts(otherwise);
        fflush(stdout);
        abort();
    }
}

/* A trace that mdriver wrote must load, and without a warning. */
static inline struct trace *written_trace(struct written *written)
{
    struct error error;
    fflush(written->stream);
    FILE *in = reading(written->text, written->length);
    struct trace *trace = trace_read(in, "written", &error);
    fclose(in);
    require(trace, error.message);
    require(trace->warning_count == 0, trace->warning_count ? trace->warnings[0] : "");
    return trace;
}

#endif
