#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include <stdbool.h>

/*
 * Runs the command under the recorder, and writes its trace to `path` and those of its other
 * processes beside it. Prints what it wrote and what went wrong. Returns the status for main.
 */
int record_command(char *const *argv, const char *path, bool quiet);

#endif
