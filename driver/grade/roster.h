/* The submissions of a class, and what each one handed in. */
#ifndef GRADE_ROSTER_H
#define GRADE_ROSTER_H

#include <stdint.h>

#include "driver/base/memory.h"

struct submission {
    const char *name, *folder;
    const char *file_stem; /* its name, cut if a file's name could not hold it */

    /* Set by submission_inspect. */
    const char *source;   /* NULL if there is none to grade */
    const char **helpers; /* further sources, beside it */
    size_t helper_count;
    const char *problem; /* why not */
    const char *choice;  /* a note if another file could have been meant, or NULL */
    uint64_t fingerprint;
};

struct roster {
    struct submission *submissions; /* in the order of their names' bytes */
    size_t count;
};

/* By any path. NULL ones are passed over. */
bool folder_is_among(const char *path, const char *const *others, size_t count);

/* Each subfolder is a submission, but for hidden ones, gradebooks and `others`. */
bool roster_read(struct roster *roster, const char *folder, const char *const *others,
                 size_t other_count, struct arena *arena, struct error *error);

/*
 * Finds the shallowest .c file whose name matches the first pattern, and those beside it that match
 * any other, without following links. `patterns` ends in NULL.
 */
void submission_inspect(struct submission *submission, const char *const *patterns,
                        struct arena *arena);

/* Changes with the name and contents of a file, or of each .c and .h under a folder; else 0. */
uint64_t sources_fingerprint(const char *path);
/* The same for the .h files right in a folder, through any links. */
uint64_t headers_fingerprint(const char *folder);

#endif
