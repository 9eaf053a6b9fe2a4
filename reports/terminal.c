/* The tables as a terminal shows them. */
#include <math.h>

#include "reports/columns.h"
#include "reports/csv.h"
#include "reports/findings.h"
#include "reports/reports.h"
#include "reports/tables.h"

static void print_table(FILE *out, const struct grid *grid, const struct table_style *style)
{
    if (!grid)
        return;
    grid_print(out, grid, style->width, style->colour);
    fputc('\n', out);
}

static void print_allocator(FILE *out, struct arena *arena,
                            const struct allocator_result *allocator,
                            const struct table_style *style)
{
    if (allocator->build_error)
        return;
    print_table(out, allocator_table(arena, allocator, style->verbosity > 1), style);
    if (style->verbosity < 2)
        return;
    struct named_run *runs = arena_allocate(arena, allocator->trace_count, sizeof *runs);
    for (size_t i = 0; i < allocator->trace_count; i++)
        runs[i] = (struct named_run){allocator->traces[i].name, &allocator->traces[i]};
    print_table(out, latency_table(arena, "trace", runs, allocator->trace_count), style);
    print_table(out, collector_table(arena, "trace", runs, allocator->trace_count), style);
}

/* If both measures do not fit in one table, each has its own, so that rivals stay together. */
static void print_side_by_side(FILE *out, struct arena *arena, const struct result *result,
                               const struct table_style *style)
{
    size_t count = result->allocator_count;
    const struct grid *both = side_by_side_table(arena, result, count, SHOW_BOTH);
    if (grid_width(both) <= style->width) {
        print_table(out, both, style);
        return;
    }
    print_table(out, side_by_side_table(arena, result, count, SHOW_UTILIZATION), style);
    print_table(out, side_by_side_table(arena, result, count, SHOW_SPEED), style);
}

static void print_score(FILE *out, struct arena *arena, const struct allocator_result *allocator,
                        bool colour)
{
    const char *score =
        arena_format(arena, "Score %s of 100", format_number(AS_POINTS, allocator->score).text);
    print_toned(out, isnan(allocator->score) ? "No score" : score,
                allocator->valid ? TONE_STRONG : TONE_BAD, colour);
    if (!allocator->valid)
        fputs(": an allocator must be valid on every trace", out);
    else if (isfinite(allocator->utilization_term + allocator->throughput_term))
        fprintf(out, ": %s from utilization, %s from speed",
                format_number(AS_POINTS, allocator->utilization_term).text,
                format_number(AS_POINTS, allocator->throughput_term).text);
    fputc('\n', out);
    const char *edge_cases = total_row(arena, allocator).edge_cases;
    if (edge_cases)
        fprintf(out, "Edge cases, which are not scored: %s passed\n", edge_cases);
}

static void print_tables(FILE *out, const struct result *result, const struct table_style *style)
{
    struct arena arena = {0};
    const struct allocator_result **ranked = rank_allocators(&arena, result);
    size_t count = result->allocator_count;
    if (style->verbosity > 1 || (style->verbosity == 1 && count == 1)) {
        for (size_t i = 0; i < count; i++)
            print_allocator(out, &arena, ranked[i], style);
    } else if (style->verbosity == 1 && count <= MOST_COMPARED) {
        print_side_by_side(out, &arena, result, style);
    }
    if (count == 1 && style->verbosity > 0)
        print_score(out, &arena, ranked[0], style->colour);
    else
        grid_print(out, ranking_table(&arena, result, style->verbosity > 1), style->width,
                   style->colour);
    if (style->verbosity > 0 && !ranked[0]->build_error) {
        fprintf(out, "%s%s", count > 1 ? "\n" : "", style->colour ? "\033[2m" : "");
        print_legend(out, result);
        if (style->verbosity == 1 && count > MOST_COMPARED)
            fputs("-V shows each allocator on each trace\n", out);
        fputs(style->colour ? "\033[0m" : "", out);
    }
    arena_release(&arena);
}

void report_table(FILE *out, const struct result *result, const struct table_style *style)
{
    if (result->allocator_count == 0)
        return;
    if (style->tabs)
        csv_rows(out, result, '\t');
    else
        print_tables(out, result, style);
    print_all_findings(out, result, style->colour);
}
