/* Cuts a failing trace down to a few ops that fail in the same way. */
#ifndef DIAGNOSIS_SHRINK_H
#define DIAGNOSIS_SHRINK_H

#include "driver/diagnosis/excerpt.h"
#include "driver/session/plan.h"

struct shrunk {
    struct excerpt excerpt; /* the caller frees its steps */
    const char *message;    /* how it fails */
    bool is_minimal;        /* no one line or block can go; false if time ran out */
    size_t trials;
};

/*
 * Takes the plan's first subject and trace, and searches for about `seconds` at most. Fails if the
 * allocator does not.
 */
bool shrink(const struct plan *plan, double seconds, struct arena *arena, struct shrunk *shrunk,
            struct error *error);

#endif
