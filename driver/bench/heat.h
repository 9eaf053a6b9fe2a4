/* Some allocators on some traces, with a worker for each pair, all alive at once. */
#ifndef BENCH_HEAT_H
#define BENCH_HEAT_H

#include <stdatomic.h>

#include "driver/result/result.h"
#include "driver/session/session.h"

/* An allocator's place in the run, and what its workers have noticed. */
struct entrant {
    const struct subject *subject;
    struct allocator_result *result; /* NULL for the baseline that nobody asked to see */
    struct variable buffer;
    atomic_bool has_hung, fails_unchecked;

    uint64_t output_bytes, denied_call;
    const char *team_problem, *garbage_note;
    bool wrote_below_heap;
};

struct run {
    const struct plan *plan;
    struct result *result;
    struct entrant *entrants;
    struct entrant baseline;       /* libc, or the reference whose work is counted */
    double loop_seconds, loop_ops; /* the replay loop with no allocator */
    double steps_done, step_count; /* for the progress line */
    double *reference_work;        /* NULL, or where to put that of each trace */
};

/* Fills in those traces' results, for those entrants. */
bool heat_run(struct run *run, size_t first_entrant, size_t entrant_count, size_t first_trace,
              size_t trace_count, struct error *error);

enum { STEPS_PER_PAIR = 3 };

#endif
