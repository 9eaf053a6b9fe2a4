/* Runs of the compiler on no source, which tell its own faults and changes from a submission's. */
#ifndef SUBJECT_COMPILER_PROBE_H
#define SUBJECT_COMPILER_PROBE_H

#include <stdint.h>

#include "driver/base/error.h"

/* A number that differs between makes, versions and targets. */
bool compiler_identify(uint64_t *identity, struct error *error);
/* Fails if the compiler refuses them. `cflags` may be NULL. */
bool compiler_takes_flags(const char *cflags, bool m32, struct error *error);

#endif
