#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "driver/result/result.h"

/* Lists the machine's facts. `loop_seconds_per_op` is NAN if nothing was timed. */
void machine_describe(struct result *result, double loop_seconds_per_op);

#endif
