/* The instructor's files: the gradebook, the results and the page; and the feedback. */
#include <inttypes.h>
#include <string.h>

#include "driver/base/hash.h"
#include "driver/base/text.h"
#include "reports/capture.h"
#include "reports/charts.h"
#include "reports/class.h"
#include "reports/folder.h"
#include "reports/page.h"
#include "reports/reports.h"

enum { PLOTS = 2, LONGEST_NAME = 40 };
static const char gradebook_name[] = "grades.csv";

static struct grid *hardest_traces(struct arena *arena, const struct result *result)
{
    size_t count = result_trace_count(result);
    struct grid *grid = grid_new(arena, count, 4);
    struct cell *names = grid_add_column(grid, NULL, "trace", true);
    struct cell *passes = grid_add_column(grid, NULL, "valid", false);
    struct cell *failures = grid_add_column(grid, NULL, "failed", false);
    struct cell *means = grid_add_column(grid, NULL, "mean utilization", false);
    for (size_t trace = 0; trace < count; trace++) {
        size_t passed = 0, failed = 0;
        double utilization = 0;
        for (size_t i = 0; i < result->allocator_count; i++) {
            const struct trace_result *run = &result->allocators[i].traces[trace];
            passed += run->status == RUN_OK;
            failed += run->status != RUN_OK && run->status != RUN_SKIPPED &&
                      !result->allocators[i].build_error;
            utilization += run->status == RUN_OK ? run->utilization : 0;
        }
        names[trace].text = result->allocators->traces[trace].name;
        passes[trace] = grid_text(grid, TONE_PLAIN, "%zu", passed);
        failures[trace] = grid_text(grid, failed ? TONE_BAD : TONE_PLAIN, "%zu", failed);
        means[trace] = grid_text(grid, TONE_PLAIN, "%s",
                                 format_number(AS_SHARE, utilization / (double)passed).text);
    }
    grid_fit_names(grid, names, LONGEST_NAME);
    return grid;
}

static void write_failures(FILE *out, struct arena *arena, const struct result *result)
{
    const char *heading = "What went wrong";
    for (size_t i = 0; i < result->allocator_count; i++) {
        const struct allocator_result *submission = &result->allocators[i];
        if (submission->valid)
            continue;
        struct capture findings;
        report_findings(capture_start(&findings), submission, false);
        page_element(out, "h2", heading);
        heading = "";
        fputs("<details>", out);
        page_element(out, "summary",
                     arena_format(arena, "%s: %s", submission->name, class_status(submission)));
        page_element(out, "pre", capture_end(&findings, arena).start);
        fputs("</details>\n", out);
    }
}

static void write_page(FILE *out, struct arena *arena, const struct result *result,
                       struct plot *const *plots)
{
    page_begin(out, "Class report");
    page_element(out, "p", class_summary(arena, result));
    page_figures(out, plots, PLOTS);
    page_element(out, "h2", "Leaderboard");
    page_table(out, class_leaderboard(arena, result));
    page_element(out, "h2", "Traces");
    page_table(out, hardest_traces(arena, result));
    page_element(out, "small", "Of the submissions that compiled.");
    write_failures(out, arena, result);
    page_facts(out, "Settings", result->settings, result->setting_count);
    page_facts(out, "Machine", result->machine, result->machine_count);
    page_end(out);
}

const char *class_file_stem(const char *name, struct arena *arena)
{
    enum { LONGEST = 200 };
    size_t length = strlen(name);
    return length <= LONGEST ? name
                             : arena_format(arena, "%.*s-%" PRIx64, text_cut_at(name, LONGEST),
                                            name, hash_bytes(HASH_START, name, length));
}

bool class_is_in(const char *folder)
{
    return folder_lists(folder, gradebook_name);
}

static void put_feedback(struct folder *folder, const struct result *result)
{
    struct result one = *result;
    one.allocator_count = 1;
    for (size_t i = 0; i < result->allocator_count; i++, one.allocators++) {
        struct capture text;
        class_feedback(capture_start(&text), &one);
        folder_put(folder,
                   arena_format(folder->arena, "feedback/%s.txt",
                                class_file_stem(one.allocators->name, folder->arena)),
                   capture_end(&text, folder->arena));
    }
}

bool class_report(const char *path, const struct result *result, struct error *error)
{
    struct arena arena = {0};
    struct folder folder;
    struct lineup lineup = lineup_of(&arena, result);
    struct plot *plots[PLOTS] = {class_histogram(&arena, result), tradeoff_plot(&lineup)};
    folder_open(&folder, &arena, path);
    if (!folder_put_plots(&folder, plots, PLOTS, false, error))
        error_report(error);

    struct capture csv, json, page;
    class_csv(capture_start(&csv), result);
    folder_put(&folder, gradebook_name, capture_end(&csv, &arena));
    report_json(capture_start(&json), result);
    folder_put(&folder, REPORT_RESULTS_NAME, capture_end(&json, &arena));
    write_page(capture_start(&page), &arena, result, plots);
    folder_put(&folder, "index.html", capture_end(&page, &arena));
    put_feedback(&folder, result);
    bool written = folder_commit(&folder, error);
    arena_release(&arena);
    return written;
}
