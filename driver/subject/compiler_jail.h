/*
 * Confines a compiler that is given hostile source. The kernel (Landlock) lets it read only the
 * toolchain, the adapter and its scratch folder, and write only there.
 */
#ifndef SUBJECT_COMPILER_JAIL_H
#define SUBJECT_COMPILER_JAIL_H

#include "driver/subject/compiler.h"

struct jail {
    const char *compiler; /* as it is looked up on PATH */
    const char *scratch;
    struct words readable;
};

/* Fills in `readable`. Fails with STATUS_LACKING if the kernel cannot confine. */
bool jail_plan(struct jail *jail, struct arena *arena, struct error *error);
/* A command's `prepare`, with the jail as its context. */
bool jail_enter(void *context);

#endif
