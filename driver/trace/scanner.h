/* The syntax of a trace: text in, a header and requests out. It knows nothing of blocks. */
#ifndef TRACE_SCANNER_H
#define TRACE_SCANNER_H

#include <stdio.h>

#include "driver/base/error.h"
#include "driver/trace/request.h"

/* The families agree on the middle two numbers only. */
enum { HEADER_FIRST, HEADER_IDS, HEADER_OPS, HEADER_LAST, HEADER_NUMBERS };

struct trace_header {
    int count; /* 0 or HEADER_NUMBERS, once an op has been read */
    uint64_t numbers[HEADER_NUMBERS];
    uint32_t lines[HEADER_NUMBERS];
};

struct scanned {
    struct request request;
    uint32_t line;
    bool lacks_size; /* an `a` or `r` with only an id */
};

struct scanner {
    FILE *in;
    const char *name;
    struct error *error;
    struct trace_header header;
    uint32_t line; /* the last one read */
    bool failed;

    /* Private. Whole lines lie from `at` to `whole`, and the start of another up to `end`. */
    char *buffer;
    const char *at, *whole, *end;
    size_t idle_bytes;
    bool in_body, unterminated;
};

void scanner_open(struct scanner *scanner, FILE *in, const char *name, struct error *error);
/* Returns fewer than `room` only at the end, or with `failed` set by the line after them. */
size_t scanner_read(struct scanner *scanner, struct scanned *batch, size_t room);
void scanner_close(struct scanner *scanner);

#endif
