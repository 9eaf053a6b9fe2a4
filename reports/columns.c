#include "reports/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/schema.h"

#define SAVED(member, heading, format) #member, heading, format, offsetof(struct row, member)
#define OPTIONAL true
#define ALWAYS false

const struct column columns[COLUMNS] = {
    [COLUMN_ALLOCATOR] = {SAVED(allocator, "allocator", AS_TEXT), ALWAYS},
    [COLUMN_TRACE] = {SAVED(trace, "trace", AS_TEXT), ALWAYS},
    [COLUMN_STATUS] = {SAVED(status, "status", AS_TEXT), ALWAYS},
    [COLUMN_OPS] = {SAVED(ops, "ops", AS_COUNT), ALWAYS},
    [COLUMN_PAYLOAD] = {SAVED(peak_payload, "payload", AS_SIZE), ALWAYS},
    [COLUMN_HEAP] = {SAVED(peak_heap, "heap", AS_HEAP), OPTIONAL},
    [COLUMN_UTILIZATION] = {SAVED(utilization, "util", AS_SHARE), ALWAYS},
    [COLUMN_RATE] = {SAVED(ops_per_sec, "Mops/s", AS_RATE), OPTIONAL},
    [COLUMN_SPREAD] = {SAVED(spread, "spread", AS_SPREAD), OPTIONAL},
    [COLUMN_LIBC_RATE] = {SAVED(libc_ops_per_sec, "libc", AS_RATE), OPTIONAL},
    [COLUMN_LIBC_SPREAD] = {SAVED(libc_spread, "spread", AS_SPREAD), OPTIONAL},
    [COLUMN_SPEED] = {SAVED(relative_speed, "speed", AS_RATIO), OPTIONAL},
    [COLUMN_SECONDS] = {SAVED(seconds, "replay", AS_TIME), OPTIONAL},
    [COLUMN_SAMPLES] = {SAVED(samples, "samples", AS_TALLY), OPTIONAL},
    [COLUMN_WORK] = {SAVED(work, "work", AS_STEPS), OPTIONAL},
    [COLUMN_REFERENCE_WORK] = {SAVED(reference_work, "reference", AS_STEPS), OPTIONAL},
    [COLUMN_CEILING] = {SAVED(ceiling, "ceiling", AS_SHARE), OPTIONAL},
    [COLUMN_BASIS] = {SAVED(basis, "basis", AS_TEXT), OPTIONAL},
    [COLUMN_ALIGNMENT] = {SAVED(alignment, "align", AS_TALLY), OPTIONAL},
    [COLUMN_COUNTS] = {SAVED(counts, "counts for", AS_TEXT), OPTIONAL},
    [COLUMN_OVERALL_UTILIZATION] = {SAVED(overall_utilization, "U", AS_SHARE), ALWAYS},
    [COLUMN_OVERALL_RATE] = {SAVED(overall_ops_per_sec, "T", AS_RATE), ALWAYS},
    [COLUMN_UTILIZATION_TERM] = {SAVED(utilization_term, "from util", AS_POINTS), OPTIONAL},
    [COLUMN_THROUGHPUT_TERM] = {SAVED(throughput_term, "from speed", AS_POINTS), OPTIONAL},
    [COLUMN_SCORE] = {SAVED(score, "score", AS_POINTS), ALWAYS},
    [COLUMN_ERROR_LINE] = {SAVED(error_line, "line", AS_TALLY), OPTIONAL},
    [COLUMN_ERROR] = {SAVED(error, "error", AS_TEXT), OPTIONAL},
    [COLUMN_RANK] = {NULL, "#", AS_TALLY, offsetof(struct row, rank), OPTIONAL},
    [COLUMN_EDGE_CASES] = {NULL, "edge cases", AS_TEXT, offsetof(struct row, edge_cases), OPTIONAL},
};

static struct row allocator_row(const struct allocator_result *allocator)
{
    return (struct row){
        .allocator = allocator->name,
        .basis = allocator->resident ? "resident" : "heap",
        .resident = allocator->resident,
        .alignment = allocator->alignment,
        .overall_utilization = allocator->utilization,
        .overall_ops_per_sec = allocator->ops_per_sec,
        .utilization_term = allocator->utilization_term,
        .throughput_term = allocator->throughput_term,
        .score = allocator->score,
    };
}

struct row trace_row(const struct allocator_result *allocator, size_t trace)
{
    const struct trace_result *run = &allocator->traces[trace];
    struct row row = allocator_row(allocator);
    row.trace = run->name;
    row.status = run_status_name(run->status);
    row.failed = run->status != RUN_OK && run->status != RUN_SKIPPED;
    row.counts = weight_name((int)run->weight);
    row.error = run->error.message;
    row.error_line = run->error.line;
    row.ops = run->ops;
    row.peak_payload = run->peak_payload;
    row.peak_heap = run->peak_heap;
    row.utilization = run->utilization;
    row.ceiling = run->ceiling;
    row.seconds = run->timing.seconds;
    row.samples = run->timing.sample_count;
    row.ops_per_sec = run->ops_per_sec;
    row.spread = run->timing.spread;
    row.libc_ops_per_sec = run->libc_ops_per_sec;
    row.libc_spread = run->libc_timing.spread;
    row.work = run->work;
    row.reference_work = run->reference_work;
    row.relative_speed = isfinite(run->work) ? run->reference_work / run->work
                                             : run->ops_per_sec / run->libc_ops_per_sec;
    return row;
}

struct row total_row(struct arena *arena, const struct allocator_result *allocator)
{
    struct row row = allocator_row(allocator);
    size_t failures = 0, passed = 0;
    for (size_t i = 0; i < allocator->trace_count; i++)
        failures += trace_row(allocator, i).failed;
    for (size_t i = 0; i < allocator->edge_case_count; i++)
        passed += allocator->edge_cases[i].passed;
    row.total = true;
    row.trace = "overall";
    row.failed = !allocator->valid;
    row.status = allocator->valid         ? "ok"
                 : allocator->build_error ? "did not run"
                 : failures               ? arena_format(arena, "%zu failed", failures)
                                          : "failed";
    if (allocator->edge_case_count > 0)
        row.edge_cases = arena_format(arena, "%zu of %zu", passed, allocator->edge_case_count);
    row.utilization = allocator->utilization;
    row.ceiling = allocator->ceiling;
    row.ops_per_sec = allocator->ops_per_sec;
    row.spread = allocator->spread;
    row.libc_ops_per_sec = allocator->libc_ops_per_sec;
    row.relative_speed = allocator->relative_speed;
    row.seconds = row.libc_spread = row.work = row.reference_work = NAN;
    return row;
}

bool column_measured(enum column_name name, const struct row *row)
{
    const void *value = (const char *)row + columns[name].offset;
    switch (columns[name].format) {
    case AS_TEXT:
        return *(const char *const *)value != NULL;
    case AS_COUNT:
    case AS_SIZE:
        return !row->total;
    case AS_TALLY:
    case AS_HEAP:
        return *(const uint64_t *)value != 0;
    default:
        return isfinite(*(const double *)value);
    }
}

static struct cell column_cell(const struct grid *grid, enum column_name name,
                               const struct row *row)
{
    const void *value = (const char *)row + columns[name].offset;
    enum format format = columns[name].format;
    if (!column_measured(name, row)) {
        bool blank = format == AS_TEXT || name == COLUMN_RANK || (row->total && grid->has_total);
        return (struct cell){blank && name != COLUMN_UTILIZATION ? "" : "n/a", TONE_FAINT};
    }
    enum tone tone = name == COLUMN_STATUS && row->failed                      ? TONE_BAD
                     : name == COLUMN_SCORE || (row->total && grid->has_total) ? TONE_STRONG
                                                                               : TONE_PLAIN;
    if (format == AS_TEXT)
        return (struct cell){*(const char *const *)value, tone};
    struct short_text text = format <= AS_TALLY  ? format_count(*(const uint64_t *)value)
                             : format <= AS_HEAP ? size_text(*(const uint64_t *)value)
                                                 : format_number(format, *(const double *)value);
    bool resident = row->resident && (name == COLUMN_UTILIZATION || name == COLUMN_HEAP);
    return grid_text(grid, tone, "%s%s", resident ? "~" : "", text.text);
}

struct cell *column_add(struct grid *grid, const char *group, enum column_name name,
                        const struct row *rows)
{
    enum { WIDEST_NAME = 60 };
    bool wanted = !columns[name].optional;
    for (size_t i = 0; i < grid->row_count && !wanted; i++)
        wanted = column_measured(name, &rows[i]);
    if (!wanted)
        return NULL;
    struct cell *cells =
        grid_add_column(grid, group, columns[name].heading, columns[name].format == AS_TEXT);
    for (size_t i = 0; i < grid->row_count; i++)
        cells[i] = column_cell(grid, name, &rows[i]);
    if (columns[name].format == AS_TEXT)
        grid_fit_names(grid, cells, WIDEST_NAME);
    return cells;
}

static double merit(const struct allocator_result *allocator)
{
    return !allocator->valid ? -2 : isnan(allocator->score) ? -1 : allocator->score;
}

static int by_merit(const void *left, const void *right)
{
    const struct allocator_result *a = *(const struct allocator_result *const *)left;
    const struct allocator_result *b = *(const struct allocator_result *const *)right;
    if (merit(a) != merit(b))
        return merit(a) > merit(b) ? -1 : 1;
    return (a > b) - (a < b);
}

const struct allocator_result **rank_allocators(struct arena *arena, const struct result *result)
{
    const struct allocator_result **ranked =
        arena_allocate(arena, result->allocator_count, sizeof(void *));
    for (size_t i = 0; i < result->allocator_count; i++)
        ranked[i] = &result->allocators[i];
    qsort(ranked, result->allocator_count, sizeof(void *), by_merit);
    return ranked;
}

size_t result_trace_count(const struct result *result)
{
    return result->allocator_count ? result->allocators->trace_count : 0;
}

const struct allocator_result *allocator_named(const struct result *result, const char *name)
{
    for (size_t i = 0; i < result->allocator_count; i++)
        if (strcmp(result->allocators[i].name, name) == 0)
            return &result->allocators[i];
    return NULL;
}

bool counts_work(const struct result *result)
{
    for (size_t i = 0; i < result->allocator_count; i++)
        for (size_t trace = 0; trace < result->allocators[i].trace_count; trace++)
            if (isfinite(result->allocators[i].traces[trace].work))
                return true;
    return false;
}
