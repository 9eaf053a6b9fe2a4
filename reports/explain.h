/* One trace's anatomy, in the terminal. */
#ifndef REPORTS_EXPLAIN_H
#define REPORTS_EXPLAIN_H

#include <stdio.h>

#include "driver/result/result.h"

/* `trace` has an anatomy. Fits `width` columns, if that is at least 60. */
void report_explanation(FILE *out, const struct allocator_result *allocator,
                        const struct trace_result *trace, int width, bool colour);

#endif
