/* The one table of columns behind the terminal tables, the CSV file and the page. */
#ifndef REPORTS_COLUMNS_H
#define REPORTS_COLUMNS_H

#include "driver/result/result.h"
#include "reports/format.h"
#include "reports/grid.h"

/* One allocator on one trace, or over all of them. */
struct row {
    const char *allocator, *trace, *status, *counts, *basis, *edge_cases, *error;
    uint64_t rank, ops, peak_payload, peak_heap, alignment, samples, error_line;
    double utilization, ceiling, seconds, ops_per_sec, spread, libc_ops_per_sec, libc_spread;
    double work, reference_work, relative_speed;
    double overall_utilization, overall_ops_per_sec, utilization_term, throughput_term, score;
    bool total, failed, resident;
};

enum column_name {
    COLUMN_ALLOCATOR,
    COLUMN_TRACE,
    COLUMN_STATUS,
    COLUMN_OPS,
    COLUMN_PAYLOAD,
    COLUMN_HEAP,
    COLUMN_UTILIZATION,
    COLUMN_RATE,
    COLUMN_SPREAD,
    COLUMN_LIBC_RATE,
    COLUMN_LIBC_SPREAD,
    COLUMN_SPEED,
    COLUMN_SECONDS,
    COLUMN_SAMPLES,
    COLUMN_WORK,
    COLUMN_REFERENCE_WORK,
    COLUMN_CEILING,
    COLUMN_BASIS,
    COLUMN_ALIGNMENT,
    COLUMN_COUNTS,
    COLUMN_OVERALL_UTILIZATION,
    COLUMN_OVERALL_RATE,
    COLUMN_UTILIZATION_TERM,
    COLUMN_THROUGHPUT_TERM,
    COLUMN_SCORE,
    COLUMN_ERROR_LINE,
    COLUMN_ERROR,
    COLUMN_RANK,
    COLUMN_EDGE_CASES,
    COLUMNS
};

struct column {
    const char *key;     /* in CSV, or NULL if it is not there */
    const char *heading; /* for people */
    enum format format;
    size_t offset; /* in struct row */
    bool optional; /* a table leaves it out when no row has a value */
};

extern const struct column columns[COLUMNS];

struct row trace_row(const struct allocator_result *allocator, size_t trace);
struct row total_row(struct arena *arena, const struct allocator_result *allocator);

bool column_measured(enum column_name name, const struct row *row);
/* Adds a column that shows the grid's number of rows. Returns its cells, or NULL if left out. */
struct cell *column_add(struct grid *grid, const char *group, enum column_name name,
                        const struct row *rows);

/* The allocators: the valid first, by falling score, and otherwise in the order asked for. */
const struct allocator_result **rank_allocators(struct arena *arena, const struct result *result);
/* Was speed counted in steps of work, and not timed? */
bool counts_work(const struct result *result);
size_t result_trace_count(const struct result *result);
/* NULL if there is none. */
const struct allocator_result *allocator_named(const struct result *result, const char *name);

#endif
