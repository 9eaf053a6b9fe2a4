#include "reports/tables.h"

#include <math.h>
#include <string.h>

#include "reports/columns.h"

static void add_columns(struct grid *grid, const enum column_name *names, size_t count,
                        const struct row *rows)
{
    for (size_t i = 0; i < count; i++)
        column_add(grid, NULL, names[i], rows);
}

static void add_speed_columns(struct grid *grid, const struct row *rows)
{
    static const enum column_name names[] = {COLUMN_RATE, COLUMN_SPREAD,         COLUMN_LIBC_RATE,
                                             COLUMN_WORK, COLUMN_REFERENCE_WORK, COLUMN_SPEED};
    add_columns(grid, names, COUNT_OF(names), rows);
}

struct grid *ranking_table(struct arena *arena, const struct result *result, bool detailed)
{
    const struct allocator_result **ranked = rank_allocators(arena, result);
    struct row *rows = arena_allocate(arena, result->allocator_count, sizeof *rows);
    bool all_valid = true;
    for (size_t i = 0; i < result->allocator_count; i++) {
        rows[i] = total_row(arena, ranked[i]);
        if (ranked[i]->valid && isfinite(ranked[i]->score) && result->allocator_count > 1)
            rows[i].rank = i > 0 && rows[i].score == rows[i - 1].score ? rows[i - 1].rank : i + 1;
        all_valid = all_valid && ranked[i]->valid;
    }
    struct grid *grid = grid_new(arena, result->allocator_count, COLUMNS);
    column_add(grid, NULL, COLUMN_RANK, rows);
    column_add(grid, NULL, COLUMN_ALLOCATOR, rows);
    grid->key_count = grid->column_count;
    column_add(grid, NULL, COLUMN_SCORE, rows);
    if (!all_valid)
        column_add(grid, NULL, COLUMN_STATUS, rows);
    if (detailed) {
        column_add(grid, NULL, COLUMN_UTILIZATION_TERM, rows);
        column_add(grid, NULL, COLUMN_THROUGHPUT_TERM, rows);
    }
    column_add(grid, NULL, COLUMN_UTILIZATION, rows);
    if (detailed)
        column_add(grid, NULL, COLUMN_CEILING, rows);
    add_speed_columns(grid, rows);
    column_add(grid, NULL, COLUMN_ALIGNMENT, rows);
    if (detailed)
        column_add(grid, NULL, COLUMN_EDGE_CASES, rows);
    return grid;
}

/* Each trace, then the total. */
static struct row *rows_of(struct arena *arena, const struct allocator_result *allocator)
{
    struct row *rows = arena_allocate(arena, allocator->trace_count + 1, sizeof *rows);
    for (size_t i = 0; i < allocator->trace_count; i++)
        rows[i] = trace_row(allocator, i);
    rows[allocator->trace_count] = total_row(arena, allocator);
    return rows;
}

static const struct {
    const char *mark, *meaning;
} weights[] = {
    [WEIGHT_NONE] = {"(-)", "is only checked"},
    [WEIGHT_BOTH] = {NULL, NULL},
    [WEIGHT_UTILIZATION] = {"(u)", "counts for util only"},
    [WEIGHT_THROUGHPUT] = {"(s)", "counts for speed only"},
};

/* Marks are for telling traces apart: when none counts, all do. */
static bool any_trace_counts(const struct allocator_result *allocator)
{
    for (size_t i = 0; i < allocator->trace_count; i++)
        if (allocator->traces[i].weight != WEIGHT_NONE)
            return true;
    return false;
}

static struct grid *grid_of_traces(struct arena *arena, const struct allocator_result *allocator,
                                   size_t most_columns)
{
    struct grid *grid = grid_new(arena, allocator->trace_count + 1, most_columns);
    grid->has_total = true;
    struct cell *names = column_add(grid, NULL, COLUMN_TRACE, rows_of(arena, allocator));
    bool marked = any_trace_counts(allocator);
    for (size_t i = 0; marked && i < allocator->trace_count; i++) {
        const char *mark = weights[allocator->traces[i].weight].mark;
        if (mark)
            names[i] = grid_text(grid, TONE_PLAIN, "%s %s", names[i].text, mark);
    }
    return grid;
}

struct grid *allocator_table(struct arena *arena, const struct allocator_result *allocator,
                             bool detailed)
{
    static const enum column_name first[] = {COLUMN_STATUS, COLUMN_OPS, COLUMN_UTILIZATION};
    static const enum column_name details[] = {COLUMN_PAYLOAD, COLUMN_HEAP, COLUMN_CEILING,
                                               COLUMN_SECONDS, COLUMN_SAMPLES};
    const struct row *rows = rows_of(arena, allocator);
    struct grid *grid = grid_of_traces(arena, allocator, COLUMNS);
    const char *aligned = arena_format(arena, " (%zu-byte alignment)", allocator->alignment);
    grid->title =
        grid_text(grid, TONE_PLAIN, "%s%s", allocator->name, allocator->alignment ? aligned : "")
            .text;
    add_columns(grid, first, COUNT_OF(first), rows);
    add_speed_columns(grid, rows);
    if (detailed)
        add_columns(grid, details, COUNT_OF(details), rows);
    return grid;
}

/* Higher is better. */
static double standing(const struct allocator_result *allocator, size_t trace,
                       enum column_name name)
{
    const struct trace_result *run = &allocator->traces[trace];
    return name == COLUMN_UTILIZATION ? run->utilization
           : name == COLUMN_WORK      ? -run->work
                                      : run->ops_per_sec;
}

static bool leads(const struct allocator_result **ranked, size_t count, size_t index, size_t trace,
                  enum column_name name)
{
    double own = standing(ranked[index], trace, name);
    bool ahead = false, behind = false;
    for (size_t i = 0; i < count; i++) {
        ahead = ahead || own > standing(ranked[i], trace, name);
        behind = behind || own < standing(ranked[i], trace, name);
    }
    return ahead && !behind;
}

/* The best figure of each row stands out. A run that gave none says why, in its first column. */
static void add_measure(struct grid *grid, const struct allocator_result **ranked, size_t count,
                        size_t index, const char *group, enum column_name name)
{
    const struct allocator_result *allocator = ranked[index];
    bool first = grid->columns[grid->column_count - 1].group != group;
    struct cell *cells = column_add(grid, group, name, rows_of(grid->arena, allocator));
    for (size_t i = 0; cells && i < allocator->trace_count; i++) {
        enum run_status status = allocator->traces[i].status;
        if (status != RUN_OK)
            cells[i] = (struct cell){first ? run_status_name(status) : NULL,
                                     status == RUN_SKIPPED ? TONE_FAINT : TONE_BAD};
        else if (leads(ranked, count, index, i, name))
            cells[i].tone = TONE_GOOD;
    }
}

/* In a merged result, the best allocator may not have run a trace that another has. */
static struct row *first_rows_with(struct arena *arena, enum column_name name,
                                   const struct allocator_result *const *ranked, size_t count)
{
    struct row *rows = rows_of(arena, ranked[0]);
    for (size_t trace = 0; trace < ranked[0]->trace_count; trace++)
        for (size_t i = 1; i < count && !column_measured(name, &rows[trace]); i++)
            rows[trace] = trace_row(ranked[i], trace);
    return rows;
}

struct grid *side_by_side_table(struct arena *arena, const struct result *result, size_t best,
                                enum measures measures)
{
    const struct allocator_result **ranked = rank_allocators(arena, result);
    struct grid *grid = grid_of_traces(arena, ranked[0], 2 * best + 2);
    bool work = counts_work(result);
    for (size_t i = 0; i < best; i++) {
        const char *name = grid_text(grid, TONE_PLAIN, "%s", ranked[i]->name).text;
        if (measures & SHOW_UTILIZATION)
            add_measure(grid, ranked, best, i, name, COLUMN_UTILIZATION);
        if (measures & SHOW_SPEED)
            add_measure(grid, ranked, best, i, name, work ? COLUMN_WORK : COLUMN_RATE);
    }
    /* libc needs no second column if it is one of the allocators. */
    bool wanted = measures & SHOW_SPEED;
    for (size_t i = 0; i < best && !work; i++)
        wanted = wanted && strcmp(ranked[i]->name, "libc") != 0;
    enum column_name yardstick = work ? COLUMN_REFERENCE_WORK : COLUMN_LIBC_RATE;
    if (wanted && column_add(grid, work ? "reference" : "libc", yardstick,
                             first_rows_with(arena, yardstick, ranked, best)))
        grid->columns[grid->column_count - 1].heading =
            columns[work ? COLUMN_WORK : COLUMN_RATE].heading;
    return grid->column_count > grid->key_count ? grid : NULL;
}

struct grid *trace_table(struct arena *arena, const struct allocator_result *const *allocators,
                         size_t count, size_t trace)
{
    static const enum column_name first[] = {COLUMN_ALLOCATOR, COLUMN_STATUS, COLUMN_HEAP,
                                             COLUMN_UTILIZATION, COLUMN_CEILING};
    struct row *rows = arena_allocate(arena, count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = trace_row(allocators[i], trace);
    struct grid *grid = grid_new(arena, count, COLUMNS);
    add_columns(grid, first, COUNT_OF(first), rows);
    add_speed_columns(grid, rows);
    return grid;
}

static struct grid *grid_with_headings(struct arena *arena, size_t rows,
                                       const char *const *headings, size_t count)
{
    struct grid *grid = grid_new(arena, rows, count);

    for (size_t i = 0; i < count; i++)
        grid_add_column(grid, NULL, headings[i], i == 0);
    return grid;
}

static struct cell plain(const struct grid *grid, const char *text)
{
    return grid_text(grid, TONE_PLAIN, "%s", text);
}

struct grid *latency_table(struct arena *arena, const char *heading, const struct named_run *runs,
                           size_t count)
{
    const char *headings[] = {heading, "call", "count", "median", "p99", "p99.9", "max", "at line"};
    size_t rows = 0;
    double clock = NAN;
    for (size_t i = 0; i < count; i++) {
        for (int kind = 0; runs[i].run->latency && kind < CALL_KINDS; kind++) {
            rows += runs[i].run->latency->calls[kind].count > 0;
            clock = fmin(clock, runs[i].run->latency->clock_nanoseconds);
        }
    }
    if (rows == 0)
        return NULL;
    struct grid *grid = grid_with_headings(arena, rows, headings, COUNT_OF(headings));
    grid->title = arena_format(arena, "Latency of each call, less the clock's own cost of %s",
                               format_number(AS_TIME, clock * 1e-9).text);
    for (size_t i = 0, row = 0; i < count; i++) {
        const char *name = runs[i].name;
        for (enum call_kind kind = 0; runs[i].run->latency && kind < CALL_KINDS; kind++) {
            const struct call_latency *call = &runs[i].run->latency->calls[kind];
            if (call->count == 0)
                continue;
            grid_set_row(grid, row++,
                         (struct cell[]){
                             plain(grid, name),
                             plain(grid, call_name(kind)),
                             plain(grid, format_count(call->count).text),
                             grid_number(grid, AS_TIME, call->median * 1e-9),
                             grid_number(grid, AS_TIME, call->p99 * 1e-9),
                             grid_number(grid, AS_TIME, call->p999 * 1e-9),
                             grid_number(grid, AS_TIME, call->max * 1e-9),
                             call->slowest_line
                                 ? grid_text(grid, TONE_PLAIN, "%lu", call->slowest_line)
                                 : plain(grid, "n/a"),
                         });
            name = "";
        }
    }
    return grid;
}

struct grid *collector_table(struct arena *arena, const char *heading, const struct named_run *runs,
                             size_t count)
{
    const char *headings[] = {heading,      "collections", "reclaimed",
                              "all pauses", "longest",     "garbage left"};
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += runs[i].run->collector != NULL;
    if (rows == 0)
        return NULL;
    struct grid *grid = grid_with_headings(arena, rows, headings, COUNT_OF(headings));
    grid->title = "Garbage collection";
    for (size_t i = 0, row = 0; i < count; i++) {
        const struct collector_result *collector = runs[i].run->collector;
        if (collector)
            grid_set_row(
                grid, row++,
                (struct cell[]){
                    plain(grid, runs[i].name),
                    plain(grid, format_count(collector->collections).text),
                    plain(grid, size_text(collector->bytes_reclaimed).text),
                    grid_number(grid, AS_TIME, collector->total_pause),
                    grid_number(grid, AS_TIME, collector->longest_pause),
                    plain(grid,
                          collector->surviving_garbage >= 0 && collector->surviving_garbage < 0x1p63
                              ? format_count((uint64_t)collector->surviving_garbage).text
                              : "n/a"),
                });
    }
    return grid;
}

void print_legend(FILE *out, const struct result *result)
{
    bool scored = false, resident = false, used[COUNT_OF(weights)] = {false};
    for (size_t i = 0; i < result->allocator_count; i++) {
        resident = resident || result->allocators[i].resident;
        scored = scored || result->allocators[i].score > 0;
    }
    for (size_t i = 0; i < result_trace_count(result); i++)
        used[result->allocators->traces[i].weight] = true;
    if (scored)
        fprintf(out, "the score weighs util %g and %s %g; speed = %s\n", 100 * result->weight,
                counts_work(result) ? "work" : "throughput", 100 * (1 - result->weight),
                counts_work(result) ? "reference's work / own" : "throughput / libc's");
    if (counts_work(result))
        fputs("work is counted in steps, so the machine's load does not change it\n", out);
    if (resident)
        fputs("~ by resident memory, which is not a heap size\n", out);
    if (result->allocator_count == 0 || !any_trace_counts(result->allocators))
        return;
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        if (used[i] && weights[i].mark) {
            fprintf(out, "%s%s %s", separator, weights[i].mark, weights[i].meaning);
            separator = "; ";
        }
    }
    fputs(*separator ? "\n" : "", out);
}
