#ifndef GENERATE_GENERATOR_H
#define GENERATE_GENERATOR_H

#include <stdio.h>

#include "driver/generate/workload.h"

/*
 * Writes the workload's trace under a csapp header: the same bytes on every machine, in memory that
 * follows the live blocks. Fails, before it writes anything, if the trace would be too large to
 * load. Write errors are left in the stream.
 */
bool workload_generate(const struct workload *workload, FILE *out, struct error *error);

#endif
