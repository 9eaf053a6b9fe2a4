#ifndef BENCH_RUN_H
#define BENCH_RUN_H

#include "driver/result/result.h"
#include "driver/session/plan.h"

/*
 * Fills a zeroed result with all but its weight, its settings and each allocator's overall figures
 * (valid, utilization ... score), which scoring adds. An allocator's failure is a result; false
 * means that the run itself could not be done.
 */
bool plan_run(const struct plan *plan, struct result *result, struct error *error);
/* Runs the plan's reference alone. Returns its work on each trace, NAN if skipped; or NULL. */
const double *plan_count_reference(const struct plan *plan, struct arena *arena,
                                   struct error *error);

#endif
