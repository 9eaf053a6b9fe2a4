/* Decides which of a source's functions the adapter calls, and where the source's calls go. */
#ifndef SUBJECT_SOURCE_BINDING_H
#define SUBJECT_SOURCE_BINDING_H

#include "driver/subject/c_outline.h"
#include "driver/subject/compiler.h"
#include "driver/subject/subject.h"

struct binding {
    const char *problem;    /* why the source fits no interface, or NULL */
    const char *macros;     /* for adapter/prelude.h and adapter/adapter.h */
    const char *prototypes; /* for a source that has no header of its own */
    struct words flags;
    struct function_names functions;
};

struct binding binding_choose(const struct c_outline *outline, const char *source,
                              struct arena *arena);

#endif
