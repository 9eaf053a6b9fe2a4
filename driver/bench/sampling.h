/* Times several contestants in turn, so that a change in the machine's speed hits all alike. */
#ifndef BENCH_SAMPLING_H
#define BENCH_SAMPLING_H

#include "driver/result/result.h"

struct contestant {
    void *context;
    bool starts_cold;     /* its first replay is not to be trusted, however slow it is */
    struct timing timing; /* the outcome; its seconds are NAN if the contestant failed */
};

/* The mean seconds of `replays` replays that follow `warm_ups` others; NAN if one failed. */
typedef double sample_clock(void *context, uint64_t warm_ups, uint64_t replays);

/* Each gets about `budget` seconds, so a slow one gets fewer samples, and at least one. */
void sampling_run(struct contestant *contestants, size_t count, sample_clock *clock, double budget,
                  struct arena *arena);

/*
 * Where a contestant takes its next sample, if each of `count` began at a seat of its own. No two
 * ever share one. A seat can slow one contestant by chance, and the quartile leaves that out.
 */
size_t sampling_next_seat(size_t seat, size_t count, size_t seat_count);

#endif
