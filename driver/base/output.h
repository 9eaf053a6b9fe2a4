/* An output file that is written whole and then renamed, so a failure keeps the earlier one. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdio.h>

#include "driver/base/error.h"

struct output {
    FILE *stream;
    char *path;
    char *draft; /* NULL for standard output, a pipe or a device, which are written directly */
};

/* The file behind a descriptor is the shell's, and may hold other output, so it is added to. */
bool output_is_descriptor(const char *path);
/* "-" is standard output. Open before long work, so that a bad path fails early. */
bool output_open(struct output *output, const char *path, struct error *error);
/* Checks every write so far and puts the file in place. The output is closed either way. */
bool output_commit(struct output *output, struct error *error);
/* Does nothing to a zeroed or closed output. */
void output_discard(struct output *output);

/* Opens, writes and commits. */
bool output_write_file(const char *path, const void *bytes, size_t length, struct error *error);
/* Like mkdir -p. */
bool output_make_folder(const char *path, struct error *error);

#endif
