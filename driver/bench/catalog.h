/* The built-in allocators and their parameters. */
#ifndef BENCH_CATALOG_H
#define BENCH_CATALOG_H

#include "driver/base/error.h"
#include "driver/base/memory.h"

struct builtin {
    const char *name; /* its source is allocators/NAME.c, built as allocators/NAME.so */
    const char *about;
    const struct parameter *parameters;
    size_t parameter_count;
};

/* The table ends with a NULL name. */
extern const struct builtin builtins[];

/* NULL if there is none. */
const struct builtin *builtin_find(const char *name);
/* The -D flag, in `arena`, that sets a parameter. NULL, listing the valid ones, if it is unknown.
 */
const char *builtin_define(const struct builtin *builtin, const char *parameter, const char *value,
                           struct arena *arena, struct error *error);

#endif
