/* What --report writes: the page, its plots, and the results behind them. */
#include <math.h>
#include <stdlib.h>

#include "driver/base/parallel.h"
#include "reports/capture.h"
#include "reports/charts.h"
#include "reports/compare.h"
#include "reports/findings.h"
#include "reports/folder.h"
#include "reports/page.h"
#include "reports/reports.h"
#include "reports/tables.h"

enum overview_plot { SCORE, UTILIZATION, SPEED, TRADEOFF, UTILIZATIONS, SPEEDS, OVERVIEW_PLOTS };

struct report {
    struct arena arena;
    const struct result *result, *baseline;
    struct lineup lineup;
    struct plot **plots; /* the overview's, then TRACE_PLOTS for each trace */
    bool drawn;
    struct error plot_error;
};

static void make_trace_plots(void *context, size_t trace)
{
    struct report *report = context;
    trace_plots(&report->lineup, trace, report->plots + OVERVIEW_PLOTS + trace * TRACE_PLOTS);
}

static size_t make_plots(struct report *report)
{
    const struct lineup *lineup = &report->lineup;
    size_t traces = result_trace_count(report->result);
    size_t count = OVERVIEW_PLOTS + traces * TRACE_PLOTS;
    struct bar_rows totals = lineup_rows(lineup, SIZE_MAX);
    struct bar_chart score = score_bars(totals), utilization = utilization_bars(totals),
                     speed = speed_bars(totals);
    report->plots = arena_allocate(&report->arena, count, sizeof(void *));
    report->plots[SCORE] = bars_plot(&report->arena, &score);
    report->plots[TRADEOFF] = tradeoff_plot(lineup);
    report->plots[UTILIZATION] = plot_of_bars(&report->arena, &utilization);
    report->plots[SPEED] = plot_of_bars(&report->arena, &speed);
    report->plots[UTILIZATIONS] = utilization_by_trace_plot(lineup);
    report->plots[SPEEDS] = speed_by_trace_plot(lineup);
    parallel_for(traces, make_trace_plots, report);
    return count;
}

static void write_advice(FILE *out, struct report *report, size_t trace)
{
    struct capture advice;
    capture_start(&advice);
    for (size_t i = 0; i < report->lineup.count; i++) {
        const struct allocator_result *allocator = report->lineup.allocators[i];
        const struct anatomy *anatomy = allocator->traces[trace].anatomy;
        if (!anatomy || anatomy->advice_count == 0)
            continue;
        fprintf(advice.stream, "%s: %s", display_name(&report->arena, allocator->name, 200),
                anatomy->advice->text);
        if (isfinite(anatomy->advice->gain))
            fprintf(advice.stream, " It would gain about %.1f points.",
                    100 * anatomy->advice->gain);
        fputc('\n', advice.stream);
    }
    page_element(out, "small", capture_end(&advice, &report->arena).start);
}

static void write_trace(FILE *out, struct report *report, size_t trace, bool open)
{
    struct arena *arena = &report->arena;
    const struct lineup *lineup = &report->lineup;
    struct trace_result facts = lineup->allocators[0]->traces[trace];
    struct named_run runs[PLOT_COLOURS];
    size_t failures = 0;
    for (size_t i = 0; i < lineup->count; i++) {
        const struct allocator_result *allocator = lineup->allocators[i];
        runs[i] = (struct named_run){allocator->name, &allocator->traces[trace]};
        failures += trace_row(allocator, trace).failed;
        if (isnan(facts.ceiling))
            facts.ceiling = allocator->traces[trace].ceiling;
    }
    fputs(open ? "<details open><summary>" : "<details><summary>", out);
    page_text(out, display_name(arena, facts.name, 200));
    if (failures > 0)
        fprintf(out, " <span class=\"bad\">%zu failed</span>", failures);
    fputs("</summary>\n", out);

    struct capture summary;
    report_summary(capture_start(&summary), &facts);
    page_element(out, "pre", capture_end(&summary, arena).start);
    page_table(out, trace_table(arena, lineup->allocators, lineup->count, trace));
    write_advice(out, report, trace);
    page_figures(out, report->plots + OVERVIEW_PLOTS + trace * TRACE_PLOTS, TRACE_PLOTS);
    page_table(out, latency_table(arena, "allocator", runs, lineup->count));
    page_table(out, collector_table(arena, "allocator", runs, lineup->count));
    fputs("</details>\n", out);
}

static void write_introduction(FILE *out, const struct report *report)
{
    size_t allocators = report->result->allocator_count,
           traces = result_trace_count(report->result);
    fprintf(
        out,
        "<p>%zu allocator%s on %zu trace%s, each replayed on one thread. The figures are also in "
        "<a href=\"results.json\">results.json</a> and <a href=\"results.csv\">results.csv</a>.",
        allocators, plural(allocators), traces, plural(traces));
    if (report->lineup.count < allocators)
        fprintf(out, " Plots and the sections on traces show the best %zu.", report->lineup.count);
    if (report->lineup.with_history < report->lineup.count)
        fprintf(out, " To keep this page small, timelines and heap maps cover only the best %zu.",
                report->lineup.with_history);
    fputs("</p>\n", out);
    if (!report->drawn)
        page_element(out, "pre", report->plot_error.message);
}

static void write_comparisons(FILE *out, struct report *report)
{
    page_element(out, "h2", "Against the baseline");
    for (size_t i = 0; i < report->result->allocator_count; i++) {
        struct compared compared =
            compare_describe(&report->arena, report->result, i, report->baseline);
        page_table(out, compared.table);
        page_element(out, "p", compared.remark);
    }
    page_element(out, "p", compare_caveat(&report->arena, report->result, report->baseline));
}

static void write_page(FILE *out, struct report *report)
{
    struct arena *arena = &report->arena;
    const struct result *result = report->result;
    struct capture legend, findings;
    page_begin(out, "Allocator report");
    write_introduction(out, report);

    page_element(out, "h2", "Ranking");
    page_table(out, ranking_table(arena, result, true));
    print_legend(capture_start(&legend), result);
    page_element(out, "small", capture_end(&legend, arena).start);
    page_figures(out, report->plots, UTILIZATIONS);

    print_all_findings(capture_start(&findings), result, false);
    if (capture_end(&findings, arena).length > 0) {
        page_element(out, "h2", "Failures and notes");
        page_element(out, "pre", findings.text.start);
    }

    if (report->baseline)
        write_comparisons(out, report);
    page_element(out, "h2", "All traces");
    page_table(out, side_by_side_table(arena, result, report->lineup.count, SHOW_BOTH));
    page_figures(out, report->plots + UTILIZATIONS, OVERVIEW_PLOTS - UTILIZATIONS);
    page_element(out, "h2", "Each trace");
    size_t traces = result_trace_count(result), shown = 0;
    while (shown + 1 < traces && result->allocators->traces[shown].weight == WEIGHT_NONE)
        shown++;
    for (size_t trace = 0; trace < traces; trace++)
        write_trace(out, report, trace, trace == shown);
    page_facts(out, "Machine", result->machine, result->machine_count);
    page_facts(out, "Settings", result->settings, result->setting_count);
    page_end(out);
}

bool report_folder(const char *path, const struct result *result, const struct result *baseline,
                   bool png, struct error *error)
{
    struct report report = {.result = result, .baseline = baseline};
    struct folder folder;
    struct capture json, csv, page;
    folder_open(&folder, &report.arena, path);
    report.lineup = lineup_of(&report.arena, result);

    size_t plot_count = make_plots(&report);
    report.drawn = folder_put_plots(&folder, report.plots, plot_count, png, &report.plot_error);
    report_json(capture_start(&json), result);
    folder_put(&folder, REPORT_RESULTS_NAME, capture_end(&json, &report.arena));
    report_csv(capture_start(&csv), result);
    folder_put(&folder, "results.csv", capture_end(&csv, &report.arena));
    write_page(capture_start(&page), &report);
    folder_put(&folder, "index.html", capture_end(&page, &report.arena));

    bool written = folder_commit(&folder, error);
    if (written && !report.drawn)
        *error = report.plot_error;
    arena_release(&report.arena);
    return written && report.drawn;
}
