/* The gradebook, the leaderboard and the spread of grades. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/class.h"
#include "reports/columns.h"
#include "reports/csv.h"

enum { BINS = 20, HISTOGRAM_HEIGHT = 300, LONGEST_NAME = 40, LONGEST_REASON = 200 };

static const struct trace_result *first_failure(const struct allocator_result *submission)
{
    for (size_t i = 0; i < submission->trace_count; i++)
        if (submission->traces[i].status != RUN_OK && submission->traces[i].status != RUN_SKIPPED)
            return &submission->traces[i];
    return NULL;
}

const char *class_status(const struct allocator_result *submission)
{
    const char *error = submission->build_error;
    if (error)
        return strncmp(error, CLASS_MISSING, strlen(CLASS_MISSING)) ? "build-error" : "missing";
    const struct trace_result *failure = first_failure(submission);
    return run_status_name(failure ? failure->status : RUN_OK);
}

/* One line; of a compiler's words, the first that is an error. */
static const char *reason(struct arena *arena, const struct allocator_result *submission)
{
    const struct trace_result *failure = first_failure(submission);
    const char *text = submission->build_error;
    if (text) {
        const char *line = strstr(text, "error");
        while (line && line > text && line[-1] != '\n')
            line--;
        text = line ? line : text;
    } else if (failure && failure->error.line) {
        text = arena_format(arena, "%s:%lu: %s", failure->name, failure->error.line,
                            failure->error.message);
    } else {
        text = failure ? arena_format(arena, "%s: %s", failure->name, failure->error.message) : "";
    }
    return display_name(arena, arena_format(arena, "%.*s", (int)strcspn(text, "\n"), text),
                        LONGEST_REASON);
}

void class_csv(FILE *out, const struct result *result)
{
    fputs("name,grade,out_of,status,valid_traces,failed_traces,correctness_points,"
          "performance_points,score,utilization,ops_per_sec,relative_speed,error\n",
          out);
    for (size_t i = 0; i < result->allocator_count; i++) {
        struct arena arena = {0};
        const struct allocator_result *submission = &result->allocators[i];
        const struct marks *marks = submission->marks;
        const double figures[] = {submission->score, submission->utilization,
                                  submission->ops_per_sec, submission->relative_speed};
        csv_text(out, submission->name, ',');
        fprintf(out, ",%.2f,%.10g,%s,%zu,%zu,%.2f,%.2f,", marks->total, marks->most_total,
                class_status(submission), marks->valid_traces, marks->failed_traces,
                marks->correctness, marks->performance);
        for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
            fprintf(out, isnan(figures[figure]) ? "n/a," : "%.10g,", figures[figure]);
        csv_text(out, reason(&arena, submission), ',');
        fputc('\n', out);
        arena_release(&arena);
    }
}

static int best_first(const void *left, const void *right)
{
    const struct allocator_result *a = left, *b = right;
    if (a->marks->total != b->marks->total)
        return a->marks->total > b->marks->total ? -1 : 1;
    return a->valid != b->valid ? b->valid - a->valid : strcmp(a->name, b->name);
}

static const struct allocator_result *rank(struct arena *arena, const struct result *result)
{
    struct allocator_result *ranked =
        arena_allocate(arena, result->allocator_count, sizeof *ranked);
    for (size_t i = 0; i < result->allocator_count; i++)
        ranked[i] = result->allocators[i];
    qsort(ranked, result->allocator_count, sizeof *ranked, best_first);
    return ranked;
}

struct grid *class_leaderboard(struct arena *arena, const struct result *result)
{
    static const enum column_name figures[] = {COLUMN_UTILIZATION, COLUMN_RATE, COLUMN_SPEED};
    size_t count = result->allocator_count;
    const struct allocator_result *ranked = rank(arena, result);
    struct row *rows = arena_allocate(arena, count, sizeof *rows);
    struct grid *grid = grid_new(arena, count, 5 + COUNT_OF(figures));
    struct cell *places = grid_add_column(grid, NULL, "#", false);
    struct cell *names = grid_add_column(grid, NULL, "submission", true);
    struct cell *grades = grid_add_column(grid, NULL, "grade", false);
    struct cell *statuses = grid_add_column(grid, NULL, "status", true);
    struct cell *valid = grid_add_column(grid, NULL, "valid", false);
    grid->key_count = 2;
    for (size_t i = 0, place = 1; i < count; i++) {
        const struct marks *marks = ranked[i].marks;
        place = i > 0 && marks->total < ranked[i - 1].marks->total ? i + 1 : place;
        places[i] = grid_text(grid, TONE_FAINT, "%zu", place);
        names[i] = (struct cell){ranked[i].name, TONE_PLAIN};
        grades[i] = grid_text(grid, TONE_STRONG, "%.2f", marks->total);
        statuses[i] =
            (struct cell){class_status(&ranked[i]), ranked[i].valid ? TONE_PLAIN : TONE_BAD};
        valid[i] = grid_text(grid, TONE_PLAIN, "%zu of %zu", marks->valid_traces,
                             marks->valid_traces + marks->failed_traces);
        rows[i] = total_row(arena, &ranked[i]);
    }
    grid_fit_names(grid, names, LONGEST_NAME);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        column_add(grid, NULL, figures[i], rows);
    return grid;
}

static double quantile(const struct allocator_result *ranked, size_t count, double share)
{
    double place = (1 - share) * (double)(count - 1);
    double above = ranked[(size_t)floor(place)].marks->total;
    return above + (ranked[(size_t)ceil(place)].marks->total - above) * (place - floor(place));
}

const char *class_summary(struct arena *arena, const struct result *result)
{
    const struct allocator_result *ranked = rank(arena, result);
    size_t count = result->allocator_count, valid = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        valid += ranked[i].valid;
        sum += ranked[i].marks->total;
    }
    return arena_format(
        arena,
        "%zu submission%s, %zu valid on every trace.\n"
        "Out of %g: mean %.1f, lowest %.1f, quartiles %.1f, %.1f and %.1f, highest %.1f.",
        count, plural(count), valid, ranked->marks->most_total, sum / (double)count,
        quantile(ranked, count, 0), quantile(ranked, count, 0.25), quantile(ranked, count, 0.5),
        quantile(ranked, count, 0.75), quantile(ranked, count, 1));
}

struct plot *class_histogram(struct arena *arena, const struct result *result)
{
    double most = 1, all[BINS] = {0}, failed[BINS] = {0}, tallest = 4;
    for (size_t i = 0; i < result->allocator_count; i++) {
        const struct marks *marks = result->allocators[i].marks;
        most = fmax(most, fmax(marks->total, marks->most_total));
    }
    for (size_t i = 0; i < result->allocator_count; i++) {
        size_t bin = (size_t)fmin(result->allocators[i].marks->total * BINS / most, BINS - 1);
        tallest = fmax(tallest, ++all[bin]);
        failed[bin] += !result->allocators[i].valid;
    }
    static const char valid_style[] = "lt 1 fs solid 1 noborder";
    const char *failed_style = arena_format(arena, "lt %d fs solid 1 noborder", PLOT_GREY);
    struct plot *plot = plot_new(arena, "grades", "The spread of grades");
    plot_key(plot, KEY_BOX, arena_format(arena, "fc %s", valid_style), "valid on every trace");
    plot_key(plot, KEY_BOX, arena_format(arena, "fc %s", failed_style), "the others");
    plot_add_frame(plot, PLOT_AXIS_WIDTH, 2 * PLOT_MARGIN, HISTOGRAM_HEIGHT);
    plot_linear_axis(plot, 'x', "grade (points)", 0, most, 10);
    plot_linear_axis(plot, 'y', "submissions", 0, tallest, 4);
    plot_command(plot, "set boxwidth %g", 0.9 * most / BINS);
    for (int series = 0; series < 2; series++) {
        const double *counts = series ? failed : all;
        for (int bin = 0; bin < BINS; bin++)
            if (counts[bin] > 0)
                PLOT_ROW(plot, (bin + 0.5) * most / BINS, counts[bin]);
        plot_series(plot, series ? "not valid" : "all", "using 1:2 with boxes %s",
                    series ? failed_style : valid_style);
    }
    return plot_finish(plot);
}
