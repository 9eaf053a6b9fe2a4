/* The built-in allocators and their parameters. */
#ifndef SUBJECT_CATALOG_H
#define SUBJECT_CATALOG_H

#include <stdint.h>

#include "driver/base/error.h"
#include "driver/base/memory.h"

struct parameter {
    const char *name, *about;
    const char *usual; /* the default */
    /* A choice is passed as -DMACRO=MACRO_CHOICE, and a number as -DMACRO=N. */
    const char *macro;
    const char *const *choices; /* ends in NULL; NULL for a whole number */
    uint64_t least, most;
};

struct builtin {
    const char *name; /* its source is allocators/NAME.c, built as allocators/NAME.so */
    const char *about;
    const struct parameter *parameters;
    size_t parameter_count;
    uint64_t largest_heap; /* that its tags can describe; 0 if it has no such limit */
};

/* The table ends with a NULL name. */
extern const struct builtin builtins[];

/* NULL if there is none. */
const struct builtin *builtin_find(const char *name);
/* The -D flag that sets a parameter. If it is unknown: NULL, and an error with the valid ones. */
const char *builtin_define(const struct builtin *builtin, const char *parameter, const char *value,
                           struct arena *arena, struct error *error);
/* "first, next or best", "0 to 100" */
const char *parameter_values(const struct parameter *parameter, struct arena *arena);

#endif
