/* A running worker. The session owns its deadlines, caps its output, and doubts its reports. */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include <sys/types.h>

#include "driver/session/launch.h"

/* Processor seconds in one op, after which the allocator counts as hung. */
#define HANG_SECONDS 3.0
/* The same, once it is known to be broken. */
#define SHORT_HANG_SECONDS 0.25

enum { OUTPUT_HEAD = 4096 };

/* Ops and offsets in it are within range, and its strings end. */
struct failure {
    struct fault fault; /* FAULT_NONE: nothing has failed */
    enum stage stage;
    uint64_t op; /* NO_OP if it is not known */
    uint64_t replay;
    bool unchecked; /* it happened while the replay was timed or counted */
    bool in_collector;
};

struct session {
    struct pairing pairing;
    struct launch launch;
    pid_t worker; /* 0 once it has ended */
    int channel, output_pipe;
    double hang_seconds;
    double slowest_replay; /* in processor seconds */
    uint64_t reserved_heap;

    struct report report;  /* as of the last answer */
    double answer_seconds; /* how long that answer took */
    struct failure failure;
    char output[OUTPUT_HEAD + 1];
    uint64_t output_bytes;
};

/*
 * Starts a worker and has it load the allocator. False is the machine's fault or the user's; the
 * allocator's own is left in `failure`. Close the session in every case.
 */
bool session_open(struct session *session, const struct pairing *pairing, double hang_seconds,
                  struct error *error);
/* False if the allocator has failed, now or before; the worker has then ended. */
bool session_ask(struct session *session, struct worker_request request);
/* Fails the allocator for a figure that cannot be true. */
void session_reject(struct session *session, const char *figure);
/* Ends the worker. The report, failure and output stay. */
void session_close(struct session *session);

static inline bool session_failed(const struct session *session)
{
    return session->failure.fault.kind != FAULT_NONE;
}

/* Half of the machine's memory: what one worker may have resident. */
uint64_t session_memory_limit(void);

#endif
