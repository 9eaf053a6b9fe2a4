/* Every plot of a report. Each is finished, or NULL if nothing was measured for it. */
#ifndef REPORTS_CHARTS_H
#define REPORTS_CHARTS_H

#include "reports/bars.h"
#include "reports/columns.h"
#include "reports/lineup.h"

/* A bar for each of `rows`, named after its allocator or else its trace. */
struct bar_rows {
    struct arena *arena;
    const struct row *rows;
    const int *linetypes; /* NULL in a terminal */
    size_t count;
    bool by_trace, work;
};
/* For the lineup on one trace, or with SIZE_MAX on all together. */
struct bar_rows lineup_rows(const struct lineup *lineup, size_t trace);
struct bar_chart score_bars(struct bar_rows rows);
struct bar_chart utilization_bars(struct bar_rows rows);
struct bar_chart speed_bars(struct bar_rows rows);
/* NULL if no bar has a length. */
struct plot *plot_of_bars(struct arena *arena, const struct bar_chart *chart);

struct plot *tradeoff_plot(const struct lineup *lineup);
struct plot *utilization_by_trace_plot(const struct lineup *lineup);
struct plot *speed_by_trace_plot(const struct lineup *lineup);

enum { TRACE_PLOTS = 6 };
void trace_plots(const struct lineup *lineup, size_t trace, struct plot *plots[TRACE_PLOTS]);

#endif
