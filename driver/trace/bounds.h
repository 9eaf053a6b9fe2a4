/* A trace beyond any of these is refused. They keep cells within 28 bits and indexes within 32. */
#ifndef TRACE_BOUNDS_H
#define TRACE_BOUNDS_H

enum {
    TRACE_MAX_LINE_BYTES = 64 << 10,
    TRACE_MAX_IDLE_BYTES = 16 << 20, /* of comments and blank lines in a row */
    TRACE_MAX_LINES = 1000000000,
    TRACE_MAX_OPS = 120000000,
    TRACE_MAX_HELD = 50000000, /* blocks that the program holds at once */
    TRACE_MAX_SLOTS = 1000000000,
};

/* Other tools' logs. */
enum {
    IMPORT_MAX_LINE_BYTES = 4 << 20,   /* heaptrack logs a whole command line on one */
    IMPORT_MAX_IDLE_BYTES = 128 << 20, /* in a row without a call: a day of heaptrack's clock */
};

#endif
