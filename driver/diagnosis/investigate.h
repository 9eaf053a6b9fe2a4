/* Experiments that trace a failure back to the first op that did damage, and to its cause. */
#ifndef DIAGNOSIS_INVESTIGATE_H
#define DIAGNOSIS_INVESTIGATE_H

#include "driver/session/trial.h"

struct finding {
    struct failure symptom; /* where the replay could go no further */
    struct failure damage;  /* the earliest broken rule; often the symptom itself */
    struct failure tags;    /* the first break in the inferred boundary tags, or FAULT_NONE */
    struct worker_request request; /* the checked replay that shows it */

    bool repeats;        /* a fresh worker fails too */
    bool only_unchecked; /* it fails only while its payloads are left alone */
    bool needs_zeroes;   /* it passes on a zeroed heap */
    bool stale_statics;  /* it passes when its statics are put back before each replay */
    uint64_t stale_count, stale_words[MOST_STALE_WORDS];
};

/* An experiment that cannot be run only makes the finding less exact. */
void investigate(const struct pairing *pairing, const struct failure *failure,
                 struct finding *finding);

/* With 64 KiB pages, the guard can start more than a page past the break. */
enum { GUARD_REACH = 1 << 17 };

/* An access that the guard pages around the heap stopped. */
bool fault_is_near_heap(const struct fault *fault);
/* A write by an allocation into the last bytes of a payload: its block is too small. */
bool failure_suggests_too_small(const struct failure *failure, const struct trace *trace);
/* A built-in returned NULL because its heap could not be any larger. */
bool failure_is_at_largest_heap(const struct failure *failure, const struct pairing *pairing);

#endif
