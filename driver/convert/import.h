/* Other tools' logs, read as a stream in linear time. */
#ifndef CONVERT_IMPORT_H
#define CONVERT_IMPORT_H

#include "driver/base/error.h"
#include "driver/convert/transcript.h"

enum {
    IMPORT_MAX_LINE_BYTES = 4 << 20,   /* heaptrack logs a whole command line on one */
    IMPORT_MAX_IDLE_BYTES = 128 << 20, /* in a row without a call: a day of heaptrack's clock */
};

struct import {
    FILE *in;
    const char *name, *format;    /* for messages */
    struct transcript transcript; /* set its `out`, and release it afterwards */
    /* A last line without a line break, as a killed program leaves; or 0. */
    unsigned long unfinished_line;
    bool skipped_unfinished_line; /* it made no sense */
};

/* Adds the log's calls to the transcript. A log without any is refused. */
typedef bool importer(struct import *import, struct error *error);
importer import_mtrace, import_heaptrack, import_android;

#endif
