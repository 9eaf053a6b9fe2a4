/*
 * The part of a trace that is made while the program still runs, on another core. It waits in the
 * scratch folder, since the program must not come across a file of ours in its own.
 */
#ifndef RECORD_HEAD_START_H
#define RECORD_HEAD_START_H

#include "driver/record/events.h"

/* Zero-initialise it. */
struct head_start {
    struct event_reader reader; /* after head_start_copy, it goes on from there */

    int file;
    off_t file_bytes;
    /* The newest lines. If the file has no room for them they stay here, and the head start ends.
     */
    FILE *newest;
    char *text;
    size_t length;
};

/* A pastime's step. */
bool head_start_extend(struct head_start *start, const struct launched_process *process,
                       const char *folder);
bool head_start_copy(const struct head_start *start, FILE *out, struct error *error);
void head_start_release(struct head_start *start);

#endif
