/* Copies of a user's files in a scratch folder, as the compiler is to see them. */
#ifndef SUBJECT_SOURCE_STAGE_H
#define SUBJECT_SOURCE_STAGE_H

#include "driver/subject/compiler.h"
#include "driver/subject/subject.h"

#define LARGEST_SOURCE ((size_t)4 << 20)

/* NAME=VALUE from the spec. */
struct setting {
    const char *name, *value;
};

struct stage {
    const char *source;
    const struct build_options *options;
    const struct setting *macros; /* their #defines in the copies are put out of the way */
    size_t macro_count;
    struct arena *arena;

    const char *scratch;
    const char *jail;     /* for an untrusted source: all that is taken from its folder; or NULL */
    struct words units;   /* the files to compile; the first ends by including the adapter */
    struct words search;  /* the flags that find headers */
    const char *rejected; /* why the user's files cannot be used, or NULL */
};

/* Fills in the second group of members. False only if the machine or the settings are at fault. */
bool stage_fill(struct stage *stage, struct error *error);
/* A message in which the copies of the sources have their bare names. */
const char *stage_without_paths(const struct stage *stage, const char *text);
/* Writes a file in the scratch folder. */
bool stage_write(const struct stage *stage, const char *name, const char *text,
                 struct error *error);
/* The folder that holds `path`: "." if it names none. */
const char *folder_of(const char *path, struct arena *arena);

#endif
