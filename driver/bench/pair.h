/* One allocator on one trace, from its first check to its entry in the result. */
#ifndef BENCH_PAIR_H
#define BENCH_PAIR_H

#include "driver/bench/heat.h"

struct pair {
    const struct run *run;
    struct entrant *entrant;
    struct pairing pairing;
    struct session session;
    struct trace_result *outcome, unlisted_outcome;
    struct error error; /* STATUS_OK unless the run cannot go on */

    size_t seat, seated; /* at first its column in the heat; how many columns that has */
    bool is_baseline;
    double loop_seconds;
    uint64_t alignment, static_bytes, first_output_bytes;
    struct collector_result *collector;
};

/* An outcome with nothing measured. */
struct trace_result trace_result_blank(const struct planned_trace *planned);

void pair_init(struct pair *pair, const struct run *run, struct entrant *entrant, size_t trace,
               size_t column, size_t columns, bool is_baseline);

/* The steps, in order. Each does nothing to a pair that is skipped or has failed. */
void pair_open(struct pair *pair);
double pair_sample(void *context, uint64_t warm_ups, uint64_t replays);
void pair_clock_ops(struct pair *pair);
void pair_count_work(struct pair *pair);
/* Checks again, and writes the figures or the diagnosis. */
void pair_close(struct pair *pair);
/* Tells the entrant what the worker noticed. One thread at a time. */
void pair_pass_on_remarks(const struct pair *pair);

#endif
