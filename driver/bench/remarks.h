/* What is said about an allocator apart from its score. */
#ifndef BENCH_REMARKS_H
#define BENCH_REMARKS_H

#include "driver/bench/heat.h"

/* Once all of its traces have run: adds its notes and its edge cases. */
void remarks_add(const struct run *run, const struct entrant *entrant);

#endif
