/* Percentiles and collector pauses from the duration of each op. */
#ifndef BENCH_LATENCY_H
#define BENCH_LATENCY_H

#include "driver/result/result.h"
#include "driver/trace/trace.h"
#include "driver/worker/protocol.h"

/* A collector's frees are not calls, and a manual allocator's collections are not. */
void latency_summarize(const struct trace *trace, const struct op_duration *durations,
                       double clock_nanoseconds, bool is_collector, struct latency *latency);
/* A pause is an op during which the count of collections went up. */
void latency_find_pauses(const struct trace *trace, const struct op_duration *durations,
                         struct arena *arena, struct collector_result *collector);

#endif
