/* What a program's own files declare, define and mention, read from the output of cc -E -dD. */
#ifndef SUBJECT_C_OUTLINE_H
#define SUBJECT_C_OUTLINE_H

#include "driver/base/memory.h"

/* All that is known of one name. System headers are left out. */
struct c_name {
    const char *name;
    bool is_mentioned; /* anywhere */
    bool is_used;      /* in a function's body, or in an initialiser */
    bool is_declared;  /* as a function, in the first file */
    bool is_defined;   /* as a function, in any file */
    bool is_static;
    bool is_variable;           /* or a type, at file scope */
    bool is_pointer;            /* as such a variable or type */
    bool is_initialised;        /* as a variable, in the first file */
    bool is_constant;           /* as a macro without parameters, at the end of the first file */
    unsigned macro_definitions; /* in the first file, and on the command line */
    unsigned parameter_count;
    bool takes_pointer;
    const char *prototype; /* of its definition, if that needs only standard types; or NULL */
};

struct c_outline {
    void *names;        /* a tsearch tree */
    const char **files; /* that were read, but for system headers */
    size_t file_count;
    bool is_balanced; /* every bracket was closed */
};

/* Adds a file; the first call needs a zeroed outline. */
void c_outline_add(struct c_outline *outline, const char *preprocessed, struct arena *arena);
/* Never NULL: a name that is not there has every flag false. */
const struct c_name *c_outline_find(const struct c_outline *outline, const char *name);
void c_outline_release(struct c_outline *outline);

#endif
