/* Score, utilization and speed as bars, for pictures and for the terminal. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/capture.h"
#include "reports/charts.h"
#include "reports/gnuplot.h"
#include "reports/reports.h"

struct bar_rows lineup_rows(const struct lineup *lineup, size_t trace)
{
    struct row *rows = arena_allocate(lineup->arena, lineup->count, sizeof *rows);
    for (size_t i = 0; i < lineup->count; i++)
        rows[i] = trace == SIZE_MAX ? total_row(lineup->arena, lineup->allocators[i])
                                    : trace_row(lineup->allocators[i], trace);
    return (struct bar_rows){lineup->arena, rows,  lineup->linetypes,
                             lineup->count, false, lineup->work};
}

/* Empty bars that say why, until they are given a value. */
static struct bar_chart chart_of(struct bar_rows rows, const char *name, const char *title,
                                 const char *axis)
{
    struct bar *bars = arena_allocate(rows.arena, rows.count, sizeof *bars);
    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.rows[i];
        bars[i] = (struct bar){
            .name = rows.by_trace ? row->trace : row->allocator,
            .linetype = rows.linetypes ? rows.linetypes[i] : PLOT_GREY,
            .spread = NAN,
            .mark = NAN,
            .text = strcmp(row->status, "ok") == 0 ? "n/a" : row->status,
        };
    }
    return (struct bar_chart){.name = name,
                              .title = title,
                              .axis = axis,
                              .part_names = {name},
                              .part_count = 1,
                              .bars = bars,
                              .bar_count = rows.count};
}

struct bar_chart score_bars(struct bar_rows rows)
{
    struct bar_chart chart = chart_of(rows, "score", "Score, and its two terms", "score (of 100)");
    chart.full_scale = 100;
    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.rows[i];
        if (row->failed || isnan(row->score))
            continue;
        bool split = isfinite(row->utilization_term + row->throughput_term);
        chart.bars[i].parts[0] = 100 * (split ? row->utilization_term : row->score);
        chart.bars[i].parts[1] = 100 * row->throughput_term;
        chart.bars[i].text =
            arena_format(rows.arena, "%s", format_number(AS_POINTS, row->score).text);
        if (split) {
            chart.part_names[0] = "from utilization";
            chart.part_names[1] = "from speed";
            chart.part_count = 2;
        }
    }
    return chart;
}

struct bar_chart utilization_bars(struct bar_rows rows)
{
    struct bar_chart chart =
        chart_of(rows, "utilization", "Utilization: peak payload / peak heap", "utilization (%)");
    chart.full_scale = 100;
    chart.mark_name = "ceiling";
    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.rows[i];
        if (row->failed || isnan(row->utilization))
            continue;
        chart.bars[i].parts[0] = 100 * row->utilization;
        chart.bars[i].mark = 100 * row->ceiling;
        chart.bars[i].text = arena_format(rows.arena, "%s%s", row->resident ? "~" : "",
                                          format_number(AS_SHARE, row->utilization).text);
        if (row->resident)
            chart.axis = "utilization (%; ~ by resident memory)";
    }
    return chart;
}

struct bar_chart speed_bars(struct bar_rows rows)
{
    struct bar_chart chart =
        rows.work ? chart_of(rows, "throughput", "Speed", "speed (reference's work / own)")
                  : chart_of(rows, "throughput", "Throughput", "throughput (million ops/s)");
    chart.mark_name = rows.work ? "reference" : "libc";
    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.rows[i];
        double value = rows.work ? row->relative_speed : row->ops_per_sec;
        if (row->failed || !isfinite(value))
            continue;
        struct bar *bar = &chart.bars[i];
        bar->parts[0] = rows.work ? value : value / 1e6;
        bar->mark = rows.work ? 1 : row->libc_ops_per_sec / 1e6;
        bool noisy = !rows.work && isfinite(row->spread);
        bar->spread = noisy ? fmin(row->spread, 1) : NAN; /* a longer one would dwarf the bars */
        bar->text = arena_format(
            rows.arena, "%s%s%s", format_number(rows.work ? AS_RATIO : AS_RATE, value).text,
            noisy ? " " : "", noisy ? format_number(AS_SPREAD, row->spread).text : "");
    }
    return chart;
}

static bool has_bars(const struct bar_chart *chart)
{
    for (size_t i = 0; i < chart->bar_count; i++)
        if (chart->bars[i].parts[0] > 0)
            return true;
    return false;
}

struct plot *plot_of_bars(struct arena *arena, const struct bar_chart *chart)
{
    return has_bars(chart) ? bars_plot(arena, chart) : NULL;
}

/* One allocator is shown trace by trace, and several against each other. */
static void write_text_charts(FILE *script, const struct lineup *lineup, int width)
{
    struct bar_rows totals = lineup_rows(lineup, SIZE_MAX), details = totals;
    size_t traces = result_trace_count(lineup->result);
    if (lineup->count == 1 && traces > 1) {
        struct row *rows = arena_allocate(lineup->arena, traces, sizeof *rows);
        for (size_t i = 0; i < traces; i++)
            rows[i] = trace_row(lineup->allocators[0], i);
        details = (struct bar_rows){lineup->arena, rows, NULL, traces, true, lineup->work};
    }
    struct bar_chart charts[] = {utilization_bars(details), speed_bars(details),
                                 score_bars(totals)};
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        if (has_bars(&charts[i]))
            bars_text_script(script, lineup->arena, &charts[i], width);
}

bool report_terminal_plots(FILE *out, const struct result *result, int width, struct error *error)
{
    enum { NARROWEST = 50, WIDEST = 120 };
    struct arena arena = {0};
    struct lineup lineup = lineup_of(&arena, result);
    struct capture capture;
    write_text_charts(capture_start(&capture), &lineup,
                      width < NARROWEST ? NARROWEST
                      : width > WIDEST  ? WIDEST
                                        : width);
    struct bytes script = capture_end(&capture, &arena);

    char *text = gnuplot_print(&arena, script, error);
    bool drawn = text != NULL;
    while (text && *text) {
        const char *line = strsep(&text, "\n");
        line += strspn(line, "\f");
        size_t length = strlen(line);
        while (length > 0 && line[length - 1] == ' ')
            length--;
        fprintf(out, "%.*s\n", (int)length, line);
    }
    if (drawn && script.length == 0)
        fputs("Nothing was measured, so there is nothing to plot.\n", out);
    else if (drawn && lineup.count < result->allocator_count)
        fprintf(out, "The plots show the best %zu of %zu allocators.\n", lineup.count,
                result->allocator_count);
    arena_release(&arena);
    return drawn;
}
