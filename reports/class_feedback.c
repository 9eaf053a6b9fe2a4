/* What a student is told, in a file or through an autograder. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"
#include "reports/class.h"
#include "reports/reports.h"

enum { MOST_BYTES = 60 << 10, WIDTH = 100, MOST_TESTS = 200, DIGITS = 10 };

/* Of the settings, only these: the others may name the instructor's files. */
static void print_ramps(FILE *out, const struct result *one)
{
    for (size_t i = 0; i < one->setting_count; i++) {
        const struct fact *setting = &one->settings[i];
        if (text_ends_with(setting->name, "_ramp")) {
            char *line =
                text_format("%.*s earns its credit from %s", (int)strcspn(setting->name, "_"),
                            setting->name, setting->value);
            text_print_lines(out, "  ", line);
            free(line);
        }
    }
}

static void print_marks(FILE *out, const struct result *one)
{
    const struct allocator_result *submission = one->allocators;
    const struct marks *marks = submission->marks;
    char *name = text_printable(submission->name);
    fprintf(out, "Grade for %s: %.2f out of %g\n", name, marks->total, marks->most_total);
    free(name);
    if (marks->most_correctness > 0)
        fprintf(out,
                "  correctness: %.2f out of %g, for %zu of %zu traces\n"
                "  performance: %.2f out of %g\n",
                marks->correctness, marks->most_correctness, marks->valid_traces,
                marks->valid_traces + marks->failed_traces, marks->performance,
                marks->most_performance);
    if (submission->valid)
        print_ramps(out, one);
    fputc('\n', out);
}

/* Malloc'd, printable lines, cut between characters if there are too many. */
static char *feedback_text(const struct result *one, const char *excuse)
{
    struct bytes text;
    FILE *out = memory_stream(&text.start, &text.length);
    if (one) {
        print_marks(out, one);
        report_table(out, one, &(struct table_style){.verbosity = 1, .width = WIDTH});
    } else {
        text_print_lines(out, "", excuse);
    }
    fclose(out);
    if (text.length <= MOST_BYTES)
        return text.start;
    char *cut = text_format("%.*s\n(The rest is left out.)\n", text_cut_at(text.start, MOST_BYTES),
                            text.start);
    free(text.start);
    return cut;
}

void class_feedback(FILE *out, const struct result *one)
{
    char *text = feedback_text(one, NULL);
    fputs(text, out);
    free(text);
}

/* As the gradebook has it. What was not measured is 0, because a scoreboard sorts numbers. */
static double rounded(double value)
{
    return isfinite(value) ? round(value * 100) / 100 : 0;
}

static json_t *printable_string(const char *text)
{
    char *printable = text_printable(text);
    json_t *string = json_string(printable);
    free(printable);
    return must(string);
}

static void print_json(FILE *out, json_t *json)
{
    json_dumpf(must(json), out, JSON_REAL_PRECISION(DIGITS) | JSON_ENSURE_ASCII);
    fputc('\n', out);
    json_decref(json);
}

static json_t *part_test(const char *name, double points, double most, bool passed)
{
    return json_pack("{ss sf sf ss}", "name", name, "score", rounded(points), "max_score",
                     rounded(most), "status", passed ? "passed" : "failed");
}

static json_t *tests_of(const struct allocator_result *submission)
{
    const struct marks *marks = submission->marks;
    json_t *tests = must(json_array());
    if (marks->most_correctness > 0)
        json_array_append_new(tests, part_test("Correctness", marks->correctness,
                                               marks->most_correctness, submission->valid));
    json_array_append_new(tests, part_test("Performance", marks->performance,
                                           marks->most_performance, submission->valid));
    for (size_t i = 0; i < submission->trace_count && i < MOST_TESTS; i++) {
        const struct trace_result *trace = &submission->traces[i];
        if (trace->status != RUN_SKIPPED && !submission->build_error)
            json_array_append_new(tests,
                                  json_pack("{so ss ss}", "name", printable_string(trace->name),
                                            "status", trace->status == RUN_OK ? "passed" : "failed",
                                            "output", run_status_name(trace->status)));
    }
    return tests;
}

enum { BOARD_COLUMNS = 3 };

static void fill_board(const struct result *one, double board[BOARD_COLUMNS])
{
    board[0] = one ? rounded(one->allocators->marks->total) : 0;
    board[1] = one ? rounded(100 * one->allocators->utilization) : 0;
    board[2] = one ? rounded(100 * one->allocators->relative_speed) : 0;
}

void class_gradescope(FILE *out, const struct result *one, const char *excuse)
{
    double board[BOARD_COLUMNS];
    fill_board(one, board);
    char *text = feedback_text(one, excuse);
    print_json(out,
               json_pack("{sf ss ss ss so s[{ss sf} {ss sf} {ss sf}]}", "score", board[0], "output",
                         text, "output_format", "text", "stdout_visibility", "hidden", "tests",
                         one ? tests_of(one->allocators) : json_array(), "leaderboard", "name",
                         "Grade", "value", board[0], "name", "Utilization (%)", "value", board[1],
                         "name", "Speed (% of reference)", "value", board[2]));
    free(text);
}

static void add_problem(json_t *scores, const char *name, double points)
{
    if (name)
        json_object_set_new(scores, name, json_real(rounded(points)));
}

void class_autolab(FILE *out, const struct result *one, const char *excuse,
                   const struct problems *problems)
{
    char *text = feedback_text(one, excuse);
    fprintf(out, "%s\n", text);
    free(text);

    const struct marks *marks = one ? one->allocators->marks : &(struct marks){0};
    json_t *scores = must(json_object());
    add_problem(scores, problems->total, marks->total);
    add_problem(scores, problems->correctness, marks->correctness);
    add_problem(scores, problems->performance, marks->performance);
    double board[BOARD_COLUMNS];
    fill_board(one, board);
    print_json(out, json_pack("{so s[fff]}", "scores", scores, "scoreboard", board[0], board[1],
                              board[2]));
}
