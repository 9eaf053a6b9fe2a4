/* Tells a compiler that the machine starved from a source that is wrong, which would score 0. */
#ifndef SUBJECT_COMPILER_SHORTAGE_H
#define SUBJECT_COMPILER_SHORTAGE_H

#include "driver/base/error.h"

/* For a compilation that failed. False, with STATUS_LACKING, if the machine is to blame. */
bool compiler_had_enough(const char *messages, const char *scratch, struct error *error);

#endif
