/* The times are made up, and are powers of two wherever the arithmetic has to be exact. */
#include <math.h>
#include <stdlib.h>

#include "driver/bench/score.h"
#include "driver/cli/rubric.h"
#include "tests/unit/testing.h"

static const struct scoring halves = {
    .weight = 0.5, .utilization = {.full = 1}, .throughput = {.full = 1}};

static struct trace_result run(enum trace_weight weight, double utilization, uint64_t ops,
                               double seconds, double libc_seconds)
{
    return (struct trace_result){.weight = weight,
                                 .utilization = utilization,
                                 .ops = ops,
                                 .timing = {.seconds = seconds, .spread = NAN},
                                 .libc_timing = {.seconds = libc_seconds}};
}

static struct allocator_result score(struct scoring scoring, struct trace_result *traces,
                                     size_t count)
{
    struct allocator_result allocator = {.name = "a", .traces = traces, .trace_count = count};
    score_allocator(&scoring, &allocator);
    return allocator;
}

static void takes_the_mean_utilization_and_the_total_throughput(void **state)
{
    (void)state;
    struct trace_result traces[] = {
        run(WEIGHT_BOTH, 0.5, 1000, 1, 0.5), run(WEIGHT_UTILIZATION, 1, 9, 9, 9),
        run(WEIGHT_THROUGHPUT, 0.1, 7000, 3, 0.5), run(WEIGHT_NONE, 0.1, 9, 9, 9)};
    traces[0].timing.spread = 0.5;
    struct allocator_result got = score(halves, traces, 4);
    assert_true(got.valid && got.utilization == 0.75 && got.spread == 0.5);
    assert_true(got.ops_per_sec == 2000 && got.libc_ops_per_sec == 8000);
    assert_true(got.utilization_term == 0.375 && got.throughput_term == 0.125 && got.score == 0.5);
    assert_true(score(default_scoring, traces, 4).score == 0.6 * 0.75 + (1 - 0.6) * 0.25);
}

static void caps_speed_and_counts_all_when_none_counts(void **state)
{
    (void)state;
    struct trace_result traces[] = {run(WEIGHT_NONE, 0.5, 8, 1, 4), run(WEIGHT_BOTH, 1, 8, 1, 1)};
    traces[1].status = RUN_SKIPPED;
    struct allocator_result got = score(halves, traces, 2);
    assert_true(got.valid && got.relative_speed == 4 && got.score == 0.75);
    assert_true(isnan(score(halves, traces + 1, 1).score));
}

static void leaves_out_a_trace_that_libc_cannot_run(void **state)
{
    (void)state;
    struct trace_result traces[] = {run(WEIGHT_BOTH, 1, 8, 2, 1),
                                    run(WEIGHT_BOTH, 0.5, 8, 99, NAN)};
    struct allocator_result got = score(halves, traces, 2);
    assert_true(got.utilization == 0.75 && got.ops_per_sec == 4 && got.libc_ops_per_sec == 8);
    assert_true(isnan(score(halves, traces + 1, 1).score));
    struct scoring space_only = halves;
    space_only.weight = 1;
    assert_true(score(space_only, traces + 1, 1).score == 0.5);
}

static void any_failure_scores_zero_but_earns_partial_credit(void **state)
{
    (void)state;
    for (enum run_status status = RUN_INVALID; status < RUN_SKIPPED; status++) {
        struct trace_result traces[] = {run(WEIGHT_BOTH, 1, 8, 1, 1), run(WEIGHT_NONE, 1, 8, 1, 1),
                                        run(WEIGHT_BOTH, 1, 8, 1, 1)};
        traces[1].status = status;
        traces[2].status = RUN_SKIPPED;
        struct allocator_result got = score(halves, traces, 3);
        assert_true(!got.valid && got.score == 0 && isnan(got.utilization));
        struct marks marks = score_marks(&(struct points){5, 30, 60}, &got);
        assert_true(marks.valid_traces == 1 && marks.failed_traces == 1);
        assert_true(marks.total == 20 && marks.most_total == 100);
    }
}

static void follows_ramps_caps_and_floors(void **state)
{
    (void)state;
    struct scoring scoring = {
        0.5, {0.5, 0.75, 0.25, false}, {100, 500, 50, false}, .absolute = true};
    static const double cases[][3] = {{0.625, 200, 0.375}, {1, 999, 1},     {0.25, 500, 0.5},
                                      {0.125, 500, 0},     {0.75, 50, 0.5}, {0.75, 49, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace_result trace = run(WEIGHT_BOTH, cases[i][0], (uint64_t)cases[i][1], 1, 1e-9);
        assert_true(score(scoring, &trace, 1).score == cases[i][2]);
    }
    struct trace_result perfect = run(WEIGHT_BOTH, 1, 999, 1, 1);
    scoring.utilization.uncapped = true;
    assert_true(score(scoring, &perfect, 1).score == 1.5);
}

static void takes_a_harmonic_mean_or_counts_work(void **state)
{
    (void)state;
    struct trace_result traces[] = {run(WEIGHT_BOTH, 1, 8, 1, 1), run(WEIGHT_BOTH, 1, 64, 24, 8)};
    struct scoring scoring = halves;
    scoring.harmonic = true;
    struct allocator_result got = score(scoring, traces, 2);
    assert_true(got.ops_per_sec == 4 && got.libc_ops_per_sec == 8);

    scoring = halves;
    scoring.by_work = true;
    traces[0].work = traces[1].work = 400;
    traces[0].reference_work = traces[1].reference_work = 100;
    got = score(scoring, traces, 2);
    assert_true(got.score == 0.625 && isnan(got.ops_per_sec));
}

/* Two traces at this utilization and speed, where libc does 20,000 Kops. */
static void expect_lines(const char *profile, double utilization, uint64_t kops, bool fails,
                         const char *expected)
{
    const struct flag_group flags = {"", (struct flag[]){{.name = "profile", .argument = ""}, {0}}};
    const struct usage usage = {.groups = (const struct flag_group *[]){&flags, NULL}};
    struct arena arena = {0};
    struct arguments arguments;
    struct settings settings;
    struct rubric rubric;
    struct error error;
    char *argv[] = {(char[]){"mdriver"}, arena_format(&arena, "--profile=%s", profile), NULL};
    assert_true(arguments_parse(&usage, 2, argv, &arena, &arguments, &error));
    assert_true(settings_open(&settings, &arguments, &arena, &error));
    assert_true(rubric_read(&rubric, &settings, &error));

    struct trace_result traces[2];
    traces[0] = traces[1] = run(WEIGHT_BOTH, utilization, kops * 1000, 1, (double)kops / 20000);
    traces[1].status = fails ? RUN_CRASHED : RUN_OK;
    struct allocator_result allocator = score(rubric.scoring, traces, 2);
    struct course_report report = rubric_report(&rubric, &allocator);
    char lines[400];
    FILE *out = fmemopen(lines, sizeof lines, "w");
    course_print_index(out, &report, false);
    course_print_grade(out, &report);
    fclose(out);
    assert_string_equal(lines, expected);
    arena_release(&arena);
}

static void each_profile_prints_its_courses_lines(void **state)
{
    (void)state;
    expect_lines("csapp", 0.74, 300, false,
                 "Perf index = 44 (util) + 20 (thru) = 64/100\ncorrect:2\nperfidx:64\n");
    expect_lines("csapp", 0.74, 300, true, "Terminated with 1 errors\ncorrect:1\nperfidx:0\n");
    expect_lines("csci380-explicit", 0.8, 500, false,
                 "Perf index = 64.00 (util) + 20.00 (thru) = 84.00/100\n\n{ \"scores\": "
                 "{\"correct\": 10.00, \"performance\": 29.40}, \"scoreboard\": [\"39.40\"] }\n");
    expect_lines("csci380-implicit", 0.75, 105, false,
                 "Perf index = 60.00 (util) + 20.00 (thru) = 80.00/100\n\n{ \"scores\": "
                 "{\"correct\": 10.00, \"performance\": 28.00}, \"scoreboard\": [\"38.00\"] }\n");
    expect_lines("cmu-2013", 0.84, 5150, false,
                 "Perf index = 47 (util) & 8 (thru) = 55/100\n\nAUTORESULT_STRING=2:55:5150:84\n");
    expect_lines("cmu-2016", 0.645, 16000, false,
                 "Perf index = 30.0 (util) + 30.0 (thru) = 60.0/100\n{\"scores\": "
                 "{\"Autograded Score\": 60.0}, \"scoreboard\": [60.0, 0, 16000, 64.5]}\n");
    expect_lines("psu-473", 0.62, 12000, false,
                 "Perf index = 30.0 (util) + 20.0 (thru) = 50.0/100\n"
                 "Score: Checkpoint 1: 50 / 50, Checkpoint 2: 100 / 100, Final: 50 / 100\n");
    expect_lines("psu-473", 0.39, 110, false,
                 "Perf index = 0.0 (util) + 0.0 (thru) = 0.0/100\n"
                 "Score: Checkpoint 1: 50 / 50, Checkpoint 2: 5 / 100, Final: 0 / 100\n");
    expect_lines("psu-473", 0.9, 20000, true,
                 "Terminated with 1 errors\n"
                 "Score: Checkpoint 1: 25 / 50, Checkpoint 2: 0 / 100, Final: 0 / 100\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_mean_utilization_and_the_total_throughput),
        cmocka_unit_test(caps_speed_and_counts_all_when_none_counts),
        cmocka_unit_test(leaves_out_a_trace_that_libc_cannot_run),
        cmocka_unit_test(any_failure_scores_zero_but_earns_partial_credit),
        cmocka_unit_test(follows_ramps_caps_and_floors),
        cmocka_unit_test(takes_a_harmonic_mean_or_counts_work),
        cmocka_unit_test(each_profile_prints_its_courses_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
