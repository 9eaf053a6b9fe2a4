/* From each trace's figures to an allocator's score, and from that to a grade. */
#ifndef BENCH_SCORE_H
#define BENCH_SCORE_H

#include "driver/result/marks.h"
#include "driver/result/result.h"

/* Credit rises in a straight line, from none at `zero` to all at `full`. */
struct ramp {
    double zero, full;
    double floor;  /* below it the whole score is 0 */
    bool uncapped; /* credit goes on rising beyond `full` */
};

/* P = weight * utilization's credit + (1 - weight) * throughput's credit */
struct scoring {
    double weight;
    struct ramp utilization, throughput;
    bool absolute; /* the throughput ramp is in ops a second, and not in multiples of libc's */
    bool harmonic; /* T is the harmonic mean of the traces' rates, and not total ops / total time */
    bool by_work;  /* the reference's counted work over the allocator's stands for T / Tlibc */
};

/* P = 0.6 U + 0.4 min(1, T / Tlibc) */
extern const struct scoring default_scoring;

/* Fills in the overall figures. One that failed a trace scores 0, and its others are NAN. */
void score_allocator(const struct scoring *scoring, struct allocator_result *allocator);
void score_result(const struct scoring *scoring, struct result *result);

/* What each part of a grade is worth. */
struct points {
    double per_valid_trace;
    double correctness; /* shared equally among the traces that were not skipped */
    double performance; /* for P = 1 */
};

struct marks score_marks(const struct points *points, const struct allocator_result *allocator);

#endif
