#include "driver/bench/score.h"

#include <math.h>

const struct scoring default_scoring = {
    .weight = 0.6,
    .utilization = {.full = 1},
    .throughput = {.full = 1},
};

typedef bool weight_test(enum trace_weight weight);

static bool any_weight(enum trace_weight weight)
{
    (void)weight;
    return true;
}

/* When no trace counts for a term, all of them do. */
static weight_test *choose_test(const struct allocator_result *allocator, weight_test *counts)
{
    for (size_t i = 0; i < allocator->trace_count; i++)
        if (allocator->traces[i].status != RUN_SKIPPED && counts(allocator->traces[i].weight))
            return counts;
    return any_weight;
}

static double ratio(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : NAN;
}

static void average_utilization(struct allocator_result *allocator)
{
    weight_test *counts = choose_test(allocator, counts_for_utilization);
    double utilization = 0, ceiling = 0, traces = 0;
    for (size_t i = 0; i < allocator->trace_count; i++) {
        const struct trace_result *trace = &allocator->traces[i];
        if (trace->status == RUN_OK && counts(trace->weight) && !isnan(trace->utilization)) {
            utilization += trace->utilization;
            ceiling += trace->ceiling;
            traces++;
        }
    }
    allocator->utilization = ratio(utilization, traces);
    allocator->ceiling = ratio(ceiling, traces);
}

static void average_speed(const struct scoring *scoring, struct allocator_result *allocator)
{
    weight_test *counts = choose_test(allocator, counts_for_throughput);
    double ops = 0, cost = 0, reference_cost = 0, noise = 0, sampled_cost = 0;
    for (size_t i = 0; i < allocator->trace_count; i++) {
        const struct trace_result *trace = &allocator->traces[i];
        double own = scoring->by_work ? trace->work : trace->timing.seconds;
        double reference = scoring->by_work ? trace->reference_work : trace->libc_timing.seconds;
        if (trace->status != RUN_OK || !counts(trace->weight) || !trace->ops || isnan(own) ||
            isnan(reference))
            continue;
        /* A harmonic mean is the total over one op of each trace. */
        double share = scoring->harmonic ? (double)trace->ops : 1;
        ops += (double)trace->ops / share;
        cost += own / share;
        reference_cost += reference / share;
        /* The traces share one machine, so their noise is not taken to cancel out. */
        if (!isnan(trace->timing.spread)) {
            noise += trace->timing.spread * own / share;
            sampled_cost += own / share;
        }
    }
    allocator->relative_speed = ratio(reference_cost, cost);
    if (!scoring->by_work) {
        allocator->ops_per_sec = ratio(ops, cost);
        allocator->libc_ops_per_sec = ratio(ops, reference_cost);
        allocator->spread = ratio(noise, sampled_cost);
    }
}

/* A term of no weight is 0 even if it was not measured. */
static double term(double weight, const struct ramp *ramp, double value)
{
    double credit = (value - ramp->zero) / (ramp->full - ramp->zero);
    if (weight == 0 || credit < 0)
        return 0;
    return credit > 1 && !ramp->uncapped ? weight : weight * credit;
}

void score_allocator(const struct scoring *scoring, struct allocator_result *allocator)
{
    allocator->utilization = allocator->ceiling = allocator->spread = NAN;
    allocator->ops_per_sec = allocator->libc_ops_per_sec = allocator->relative_speed = NAN;
    allocator->utilization_term = allocator->throughput_term = allocator->score = 0;
    allocator->valid =
        !allocator->build_error && !score_marks(&(struct points){0}, allocator).failed_traces;
    if (!allocator->valid)
        return;

    average_utilization(allocator);
    average_speed(scoring, allocator);
    double speed = scoring->absolute ? allocator->ops_per_sec : allocator->relative_speed;
    if (allocator->utilization < scoring->utilization.floor || speed < scoring->throughput.floor)
        return;
    allocator->utilization_term =
        term(scoring->weight, &scoring->utilization, allocator->utilization);
    allocator->throughput_term = term(1 - scoring->weight, &scoring->throughput, speed);
    allocator->score = allocator->utilization_term + allocator->throughput_term;
}

void score_result(const struct scoring *scoring, struct result *result)
{
    result->weight = scoring->weight;
    for (size_t i = 0; i < result->allocator_count; i++)
        score_allocator(scoring, &result->allocators[i]);
}

struct marks score_marks(const struct points *points, const struct allocator_result *allocator)
{
    struct marks marks = {.most_performance = points->performance};
    for (size_t i = 0; i < allocator->trace_count; i++) {
        enum run_status status = allocator->traces[i].status;
        marks.valid_traces += status == RUN_OK;
        marks.failed_traces += status != RUN_OK && status != RUN_SKIPPED;
    }
    double valid = (double)marks.valid_traces, tried = valid + (double)marks.failed_traces;
    marks.most_correctness = points->per_valid_trace * tried + points->correctness;
    if (marks.valid_traces)
        marks.correctness = points->per_valid_trace * valid + points->correctness * valid / tried;
    if (!isnan(allocator->score))
        marks.performance = points->performance * allocator->score;
    marks.total = marks.correctness + marks.performance;
    marks.most_total = marks.most_correctness + marks.most_performance;
    return marks;
}
