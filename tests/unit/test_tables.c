/* The terminal's tables, the findings and the CSV file. */
#include <math.h>
#include <string.h>

#include "reports/format.h"
#include "reports/reports.h"
#include "tests/unit/sample_result.h"
#include "tests/unit/testing.h"

static struct table_style style;

static void print_table(FILE *out, const struct result *result)
{
    report_table(out, result, &style);
}

static char *table(struct result *result, int verbosity, int width)
{
    style = (struct table_style){.verbosity = verbosity, .width = width};
    return rendered(print_table, result);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void expect_once(const char *text, const char *part)
{
    if (occurrences(text, part) != 1)
        fail_msg("expected `%s` once in:\n%s", part, text);
}

static void numbers_read_well(void **state)
{
    (void)state;
    assert_string_equal(format_number(AS_RATE, 123456).text, "0.123");
    assert_string_equal(format_number(AS_RATE, 99.96e6).text, "100");
    assert_string_equal(format_number(AS_RATE, NAN).text, "n/a");
    assert_string_equal(format_number(AS_TIME, 999.7e-9).text, "1.00 µs");
    assert_string_equal(format_number(AS_RATIO, 0.0042).text, "0.0042x");
    assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void one_allocator_has_a_row_for_each_trace(void **state)
{
    (void)state;
    struct result result;
    sample_result(&result, 1, 2);
    assert_string_equal(
        table(&result, 1, 80),
        "a0 (8-byte alignment)\n"
        "trace    status    ops   util  Mops/s  spread  libc  speed\n"
        "----------------------------------------------------------\n"
        "t0.rep   ok      6,000  90.0%     100   ±2.0%  80.0  1.25x\n"
        "t1.rep   ok      6,000  85.5%     120   ±2.0%  80.0  1.50x\n"
        "----------------------------------------------------------\n"
        "overall  ok             90.0%     100   ±1.0%  80.0  1.25x\n"
        "\n"
        "Score 94.0 of 100: 54.0 from utilization, 40.0 from speed\n"
        "the score weighs util 60 and throughput 40; speed = throughput / libc's\n");
    arena_release(&result.arena);
}

static void the_best_come_first_and_equals_share_a_rank(void **state)
{
    (void)state;
    struct result result;
    sample_result(&result, 4, 1);
    sample_failure(&result.allocators[0], 0, "crashed");
    result.allocators[2].score = result.allocators[3].score = 0.99;
    result.allocators[1].resident = true;
    const char *text = table(&result, 0, 100);
    expect_once(text, "-\n1  a2 ");
    expect_once(text, "\n1  a3 ");
    expect_once(text, "\n3  a1 ");
    expect_once(text, "~82.0%");
    assert_true(strstr(text, "\n   a0 ") > strstr(text, "\n3  a1 "));
    arena_release(&result.arena);
}

static void tables_fit_the_width_and_lose_no_figure(void **state)
{
    (void)state;
    struct result result;
    sample_result(&result, 12, 3);
    result.allocators[3].name = "explicit:order=address,fit=best,grow=65536";
    for (size_t i = 0; i < result.allocator_count; i++)
        result.allocators[i].traces[1].name = "a/deep/folder/of/traces/日本語.rep";
    for (int verbosity = 0; verbosity <= 2; verbosity++) {
        size_t figures = occurrences(table(&result, verbosity, 1000), "%");
        for (int width = 72; width < 140; width += 7) {
            char *text = table(&result, verbosity, width);
            assert_int_equal(occurrences(text, "%"), figures);
            while (text)
                assert_in_range(display_width(strsep(&text, "\n")), 0, width);
        }
    }
    arena_release(&result.arena);
}

static void counted_work_stands_in_for_time(void **state)
{
    (void)state;
    struct result result;
    sample_result(&result, 1, 1);
    struct trace_result *trace = result.allocators->traces;
    trace->ops_per_sec = trace->libc_ops_per_sec = NAN;
    result.allocators->ops_per_sec = result.allocators->libc_ops_per_sec = NAN;
    trace->work = 2e6;
    trace->reference_work = 5e5;
    const char *text = table(&result, 1, 80);
    expect_once(text, "2.00M       500k  0.25x");
    assert_null(strstr(text, "Mops/s"));
    arena_release(&result.arena);
}

static void like_failures_are_folded(void **state)
{
    (void)state;
    struct result result;
    sample_result(&result, 1, 40);
    for (size_t i = 0; i < 39; i++)
        sample_failure(result.allocators, i,
                       arena_format(&result.arena, "id %zu at 0x%zx is misaligned", i, 0xfa0 + i));
    sample_failure(result.allocators, 39, "timed out");
    result.allocators->traces[39].error.cause = NULL;
    const char *text = table(&result, 0, 80);
    expect_once(text, "traces/t0.rep:10: id 0 at 0xfa0 is misaligned\n"
                      "    in mm_free(0x10)\n"
                      "    at mm.c:42\n"
                      "    likely cause: A header was overwritten.\n"
                      "    reproduce: mdriver debug -f t.rep\n"
                      "    likewise on 38 more traces: t1.rep:11 t2.rep:12");
    expect_once(text, "misaligned");
    expect_once(text, "traces/t39.rep:49: timed out\n");
    arena_release(&result.arena);
}

static void what_all_allocators_share_is_said_once(void **state)
{
    (void)state;
    struct result result;
    const char *notes[] = {"true of all", "true of one"};
    struct edge_case edges[] = {{"malloc(0)", true, "fine"}, {"huge size", false, "wrapped"}};
    sample_result(&result, 3, 2);
    for (size_t i = 0; i < 3; i++) {
        result.allocators[i].traces[1].status = RUN_SKIPPED;
        result.allocators[i].traces[1].error.message = "too large";
        result.allocators[i].notes = notes;
        result.allocators[i].note_count = i == 1 ? 2 : 1;
    }
    result.allocators[2].edge_cases = edges;
    result.allocators[2].edge_case_count = 2;
    const char *text = table(&result, 1, 80);
    expect_once(text, "traces/t1.rep: skipped: too large\nnote: true of all\n");
    expect_once(text, "true of all");
    expect_once(text, "a1\nnote: true of one\n");
    expect_once(text, "1 of 2 edge cases failed, which is not scored:\n    huge size: wrapped\n");
    arena_release(&result.arena);
}

static void csv_is_safe_for_spreadsheets(void **state)
{
    (void)state;
    struct result result;
    sample_result(&result, 2, 1);
    result.allocators[0].name = " =1+\"2\",\n";
    result.allocators[0].traces->peak_payload = UINT64_MAX;
    sample_failure(&result.allocators[1], 0, "@oops");
    const char *text = rendered(report_csv, &result);
    expect_once(text, "allocator,trace,status,ops,peak_payload,peak_heap,utilization,ops_per_sec,");
    expect_once(text, "\n\"' =1+\"\"2\"\",\\x0a\",t0.rep,ok,6000,18446744073709551615,111111,0.9,");
    expect_once(text, "\na1,t0.rep,crashed,6000,100000,n/a,n/a,n/a,");
    expect_once(text, ",10,'@oops\n");
    assert_int_equal(occurrences(text, "\n"), 3);
    arena_release(&result.arena);
}

static void long_names_are_cut_where_they_agree(void **state)
{
    (void)state;
    struct arena arena = {0};
    const char *names[] = {"fit=best,order=lifo,step=4096", "fit=best,order=fifo,step=4096",
                           "short"};
    assert_string_equal(display_name(&arena, names[0], 18), display_name(&arena, names[1], 18));
    display_names(&arena, names, 3, 18);
    assert_string_equal(names[0], "fit=best,order=li…");
    assert_string_equal(names[1], "fit=best,order=fi…");
    assert_string_equal(names[2], "short");
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_well),
        cmocka_unit_test(one_allocator_has_a_row_for_each_trace),
        cmocka_unit_test(the_best_come_first_and_equals_share_a_rank),
        cmocka_unit_test(tables_fit_the_width_and_lose_no_figure),
        cmocka_unit_test(counted_work_stands_in_for_time),
        cmocka_unit_test(like_failures_are_folded),
        cmocka_unit_test(what_all_allocators_share_is_said_once),
        cmocka_unit_test(csv_is_safe_for_spreadsheets),
        cmocka_unit_test(long_names_are_cut_where_they_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
