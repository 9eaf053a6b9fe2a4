/* Other tools' logs, read as a stream in linear time. */
#ifndef CONVERT_IMPORT_H
#define CONVERT_IMPORT_H

#include "driver/base/error.h"
#include "driver/convert/transcript.h"

struct import {
    FILE *in;
    const char *name, *format;    /* for messages */
    struct transcript transcript; /* set its `out`, and release it afterwards */
    /* A last line without its line break or its sequel, as a killed program leaves; or 0. */
    unsigned long unfinished_line;
    bool skipped_unfinished_line; /* it made no sense */
};

/* Adds the log's calls to the transcript. A log without any is refused. */
typedef bool importer(struct import *import, struct error *error);
importer import_mtrace, import_heaptrack, import_android;

#endif
