/* Runs a class, a few submissions at a time. Whatever a submission does is a result. */
#ifndef GRADE_GRADING_H
#define GRADE_GRADING_H

#include "driver/bench/score.h"
#include "driver/grade/roster.h"
#include "driver/session/plan.h"

struct grading {
    const struct plan *plan; /* with no subjects */
    const struct scoring *scoring;
    const struct points *points;
    struct roster roster;
    const char *const *patterns; /* as submission_inspect takes them */
    const char *folder;          /* where saved/ goes; NULL writes nothing */

    /* Set by grading_run. */
    struct result result; /* a marked allocator for each submission */
    size_t resumed;       /* how many did not have to run again */
    struct arena *parts;  /* of the smaller results that it was put together from */
    size_t part_count;
};

bool grading_run(struct grading *grading, struct error *error);
/* Needed whether or not the run succeeded. */
void grading_release(struct grading *grading);

#endif
