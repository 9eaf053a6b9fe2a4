/* The tables that the terminal and the page share. Each lives in `arena`. */
#ifndef REPORTS_TABLES_H
#define REPORTS_TABLES_H

#include "driver/result/result.h"
#include "reports/grid.h"

/* More allocators than this are ranked, but not set side by side unless that is asked for. */
enum { MOST_COMPARED = 12 };

/* A row for each allocator, best first. */
struct grid *ranking_table(struct arena *arena, const struct result *result, bool detailed);
/* A row for each trace. */
struct grid *allocator_table(struct arena *arena, const struct allocator_result *allocator,
                             bool detailed);
enum measures { SHOW_UTILIZATION = 1, SHOW_SPEED = 2, SHOW_BOTH = 3 };
/* A row for each trace, and columns for the `best` allocators. NULL if nothing was measured. */
struct grid *side_by_side_table(struct arena *arena, const struct result *result, size_t best,
                                enum measures measures);
/* A row for each allocator, on one trace. */
struct grid *trace_table(struct arena *arena, const struct allocator_result *const *allocators,
                         size_t count, size_t trace);

/* One allocator on one trace, under the name that tells it from the others in a table. */
struct named_run {
    const char *name;
    const struct trace_result *run;
};

/* `heading` stands over the names. NULL if no run has anything to show. */
struct grid *latency_table(struct arena *arena, const char *heading, const struct named_run *runs,
                           size_t count);
struct grid *collector_table(struct arena *arena, const char *heading, const struct named_run *runs,
                             size_t count);

/* What the columns and marks mean: lines of at most 80 columns. */
void print_legend(FILE *out, const struct result *result);

#endif
