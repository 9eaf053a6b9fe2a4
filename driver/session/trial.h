/* Checked replays in a worker of their own, with no timing and no diagnosis. */
#ifndef SESSION_TRIAL_H
#define SESSION_TRIAL_H

#include "driver/session/session.h"

/* Enough to show up state that leaks from one replay into later ones. */
enum { CHECKED_REPLAYS = 3 };

struct trial {
    uint64_t replays;           /* at most; it stops at the first failure */
    struct worker_request each; /* what every replay asks for */
    struct worker_request last; /* what the last asks for, if `last.order` is set */
    double hang_seconds;
};

/* The checks that the plan's level calls for. */
struct worker_request plan_check_request(const struct plan *plan);

/* Leaves the session closed, with its failure (FAULT_NONE if valid) and its last report. */
bool trial_run(const struct pairing *pairing, const struct trial *trial, struct session *session,
               struct error *error);

#endif
