/* A row for each trace, with a mark for each allocator. */
#include <math.h>

#include "reports/charts.h"

static double value_of(const struct lineup *lineup, size_t member, size_t trace, bool speed)
{
    struct row row = trace_row(lineup->allocators[member], trace);
    double value = speed ? row.relative_speed : 100 * row.utilization;
    return value > 0 && isfinite(value) ? value : NAN;
}

static void add_speed_axis(struct plot *plot, const struct lineup *lineup, struct rows rows,
                           double least, double most)
{
    plot_log_axis(plot, 'x',
                  lineup->work ? "reference's work / own (log scale)"
                               : "throughput / libc's (log scale)",
                  fmin(least, 1), fmax(most, 1));
    plot_command(plot, "set for [row = 0:%zu] arrow from 1, row - %.3f to 1, row + %.3f nohead %s",
                 result_trace_count(lineup->result) - 1, rows.half, rows.half, plot_mark_style);
}

static struct plot *by_trace_plot(const struct lineup *lineup, const char *name, const char *title,
                                  bool speed)
{
    size_t traces = result_trace_count(lineup->result);
    const char **names = arena_allocate(lineup->arena, traces, sizeof *names);
    double least = NAN, most = NAN;
    for (size_t trace = 0; trace < traces; trace++) {
        names[trace] = lineup->allocators[0]->traces[trace].name;
        for (size_t i = 0; i < lineup->count; i++) {
            least = fmin(least, value_of(lineup, i, trace, speed));
            most = fmax(most, value_of(lineup, i, trace, speed));
        }
    }
    if (traces < 2 || isnan(most))
        return NULL;

    struct plot *plot = plot_new(lineup->arena, name, title);
    for (size_t i = 0; i < lineup->count; i++)
        lineup_key(plot, lineup, i, KEY_POINT);
    struct rows rows = plot_add_rows(plot, names, traces, 12 + (int)lineup->count, 2 * PLOT_MARGIN);
    if (speed)
        add_speed_axis(plot, lineup, rows, least, most);
    else
        plot_linear_axis(plot, 'x', "utilization (%)", 0, fmax(most, 100), 5);
    plot_command(plot,
                 "set for [row = 0:%zu] object rect from graph 0, first row - %.3f to graph 1, "
                 "first row + %.3f behind fc rgb '#f3f3f3' fs solid 1 noborder",
                 traces - 1, rows.half, rows.half);
    for (size_t i = lineup->count; i-- > 0;) {
        /* Marks are staggered within a row, so that equal values all show. */
        double shift = 1.5 * ((double)i - (double)(lineup->count - 1) / 2) / rows.pitch;
        for (size_t trace = 0; trace < traces; trace++)
            PLOT_ROW(plot, (double)trace, value_of(lineup, i, trace, speed));
        plot_series(plot, lineup->allocators[i]->name,
                    "using 2:($1%+.3f) with points lt %d lw 1.5 ps 0.8", shift,
                    lineup->linetypes[i]);
    }
    return plot_finish(plot);
}

struct plot *utilization_by_trace_plot(const struct lineup *lineup)
{
    return by_trace_plot(lineup, "utilization-by-trace", "Utilization on each trace", false);
}

struct plot *speed_by_trace_plot(const struct lineup *lineup)
{
    return by_trace_plot(lineup, "throughput-by-trace", "Speed on each trace", true);
}
