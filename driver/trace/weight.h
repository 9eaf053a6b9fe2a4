#ifndef TRACE_WEIGHT_H
#define TRACE_WEIGHT_H

#include <stdbool.h>

/* What a trace counts for, numbered as in trace headers. Every trace must be valid. */
enum trace_weight { WEIGHT_NONE, WEIGHT_BOTH, WEIGHT_UTILIZATION, WEIGHT_THROUGHPUT };

static inline bool counts_for_utilization(enum trace_weight weight)
{
    return weight == WEIGHT_BOTH || weight == WEIGHT_UTILIZATION;
}

static inline bool counts_for_throughput(enum trace_weight weight)
{
    return weight == WEIGHT_BOTH || weight == WEIGHT_THROUGHPUT;
}

#endif
