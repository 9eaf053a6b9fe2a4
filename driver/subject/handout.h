/* The settings in a course handout's config.h. */
#ifndef SUBJECT_HANDOUT_H
#define SUBJECT_HANDOUT_H

#include <stdint.h>

#include "driver/subject/subject.h"

/* What the file does not define is 0, NULL or NAN. */
struct handout {
    const char *path; /* NULL if the source has no config.h beside it */
    size_t alignment;
    uint64_t heap_limit;
    double weight;            /* UTIL_WEIGHT */
    double full_ops_per_sec;  /* AVG_LIBC_THRUPUT */
    const char *trace_folder; /* as written */
    const char **traces;
    size_t trace_count;
};

/* Finds the values by compiling the file, and runs nothing from it. */
bool handout_read(const char *source, const struct build_options *options, struct arena *arena,
                  struct handout *handout, struct error *error);

#endif
