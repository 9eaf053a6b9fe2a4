#ifndef TRACE_PEAK_H
#define TRACE_PEAK_H

#include "driver/trace/random.h"
#include "driver/trace/trace.h"

struct peak {
    uint128 bytes;
    size_t op; /* the first after which it is reached */
};

/* The most bytes live at once when each block is padded to `alignment`, a power of two. */
struct peak trace_peak(const struct trace *trace, size_t alignment);

#endif
