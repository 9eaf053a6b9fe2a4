/* Takes the place of driver/trace/bounds.h, so that a short input can reach every limit quickly. */
#ifndef TRACE_BOUNDS_H
#define TRACE_BOUNDS_H

enum {
    TRACE_MAX_LINE_BYTES = 256,
    TRACE_MAX_IDLE_BYTES = 1024,
    TRACE_MAX_LINES = 40000,
    TRACE_MAX_OPS = 10000,
    TRACE_MAX_HELD = 2000,
    TRACE_MAX_SLOTS = 1000000000,
};

enum { IMPORT_MAX_LINE_BYTES = 256, IMPORT_MAX_IDLE_BYTES = 1024 };

#endif
