/* Saved results lose nothing, and a bad file is refused with its place and cause. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/trace/random.h"
#include "reports/reports.h"
#include "tests/unit/sample_result.h"
#include "tests/unit/testing.h"

static const char minimal[] =
    "{\"schema\": 1, \"weight\": 0.6,\n"
    " \"allocators\": [{\"name\": \"explicit\", \"valid\": true, \"utilization\": 0.81,\n"
    "  \"ops_per_sec\": 2.1e7, \"libc_ops_per_sec\": 5.5e7, \"score\": 0.639,\n"
    "  \"traces\": [{\"name\": \"a.rep\", \"status\": \"ok\", \"ops\": 5694,\n"
    "   \"peak_payload\": 2012279, \"peak_heap\": 2031616, \"utilization\": 0.99,\n"
    "   \"ops_per_sec\": 2.4e7, \"error\": null}]}]}";

static void parse(const char *text, struct result *result)
{
    struct error error;
    *result = (struct result){0};
    if (!report_json_parse("r.json", text, strlen(text), result, &error))
        fail_msg("%s", error.message);
}

static void a_result_survives_saving(void **state)
{
    (void)state;
    struct result saved, loaded;
    sample_result(&saved, 3, 2);
    sample_failure(&saved.allocators[2], 1, "crashed");
    saved.allocators[0].name = "\"quoted\\\" 12345678901234567890\n\t\x01 é 😀";
    saved.allocators[0].score = 1.0 / 3;
    saved.allocators[1].traces[0].peak_payload = UINT64_MAX;
    saved.allocators[1].traces[1].peak_payload = (UINT64_C(1) << 62) + 1;
    saved.allocators[2].build_error = "mm.c:1: error\nsecond line";
    const char *text = rendered(report_json, &saved);
    assert_non_null(strstr(text, "\"peak_payload\": 18446744073709551615,"));
    parse(text, &loaded);
    assert_string_equal(rendered(report_json, &loaded), text);

    const struct trace_result *before = saved.allocators[1].traces;
    const struct trace_result *after = loaded.allocators[1].traces;
    assert_string_equal(loaded.allocators[0].name, saved.allocators[0].name);
    assert_true(loaded.allocators[0].score == 1.0 / 3);
    assert_int_equal(after[0].peak_payload, UINT64_MAX);
    assert_int_equal(after[1].peak_payload, before[1].peak_payload);
    assert_string_equal(after->path, before->path);
    assert_memory_equal(after->summary, before->summary, sizeof *after->summary);
    assert_memory_equal(after->anatomy->moments, before->anatomy->moments,
                        sizeof after->anatomy->moments);
    assert_memory_equal(after->timing.samples, before->timing.samples, 3 * sizeof(double));
    assert_int_equal(after->latency->calls[CALL_FREE].slowest_line, 99);
    assert_int_equal(after->collector->pauses[2].op, 5000);
    assert_string_equal(loaded.allocators[2].traces[1].error.cause, "A header was overwritten.");
    assert_true(isnan(loaded.allocators[2].traces[1].utilization));
    arena_release(&saved.arena);
    arena_release(&loaded.arena);
}

static void bytes_that_are_not_utf8_are_spelled_out(void **state)
{
    (void)state;
    struct result saved, loaded;
    sample_result(&saved, 1, 1);
    saved.allocators->name = "a\xff\nb";
    parse(rendered(report_json, &saved), &loaded);
    assert_string_equal(loaded.allocators->name, "a\\xff\nb");
    arena_release(&saved.arena);
    arena_release(&loaded.arena);
}

static void what_a_minimal_file_lacks_is_unmeasured(void **state)
{
    (void)state;
    struct result result;
    parse(minimal, &result);
    const struct trace_result *trace = result.allocators->traces;
    assert_true(result.allocators->score == 0.639);
    assert_int_equal(trace->weight, WEIGHT_BOTH);
    assert_string_equal(trace->path, "a.rep");
    assert_true(isnan(trace->timing.seconds) && isnan(trace->work) && isnan(trace->ceiling));
    assert_null(trace->anatomy);
    arena_release(&result.arena);
}

static void bad_files_are_refused(void **state)
{
    (void)state;
    static const struct {
        const char *old, *new, *message;
    } cases[] = {
        {"\"schema\": 1", "\"schema\": 2", "r.json has schema 2, but this mdriver reads up to 1"},
        {"\"schema\": 1,", "", "$.schema: expected a schema number"},
        {"0.6", "1.5", "$.weight: expected a number from 0 to 1"},
        {"true", "1", "$.allocators[0].valid: expected true or false"},
        {"\"name\": \"explicit\",", "", "$.allocators[0].name: expected a value"},
        {"\"ok\"", "\"fine\"", "$.allocators[0].traces[0].status: expected one of ok, invalid"},
        {"5694", "-1", "traces[0].ops: expected a whole number"},
        {"5694", "1.5", "traces[0].ops: expected a whole number"},
        {"5694", "18446744073709551616", "traces[0].ops: expected a whole number"},
        {"0.99", "\"high\"", "traces[0].utilization: expected a number"},
        {"null", "[]", "traces[0].error: expected an object"},
        {"0.639", "0.639,", "r.json:3: not valid JSON"},
        {"\"ops\"", "\"name\"", "r.json:4: not valid JSON: duplicate object key"},
        {"}]}]}", "}]}, {\"name\": \"b\", \"valid\": true, \"traces\": []}]}",
         "$.allocators[1]: expected as many traces"},
        {"}]}]}", "}]}], \"traces\": [{\"name\": \"b.rep\", \"weight\": \"both\"}]}",
         "traces[0].name: expected \"b.rep\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct result result = {0};
        struct error error;
        const char *at = strstr(minimal, cases[i].old);
        const char *text = arena_format(&result.arena, "%.*s%s%s", (int)(at - minimal), minimal,
                                        cases[i].new, at + strlen(cases[i].old));
        assert_false(report_json_parse("r.json", text, strlen(text), &result, &error));
        assert_int_equal(error.status, STATUS_BAD_INPUT);
        if (!strstr(error.message, cases[i].message))
            fail_msg("expected `%s` in `%s`", cases[i].message, error.message);
        arena_release(&result.arena);
    }
}

static void print_details(FILE *out, const struct result *result)
{
    report_table(out, result, &(struct table_style){.verbosity = 2, .width = 60});
}

/* Whatever loads must render, and save to a file that loads. */
static void damaged_files_are_refused_or_rendered(void **state)
{
    (void)state;
    struct result sample;
    uint64_t random = 7;
    size_t accepted = 0;
    sample_result(&sample, 2, 1);
    sample.allocators[0].traces->anatomy = sample.allocators[1].traces->anatomy = NULL;
    const char *original = rendered(report_json, &sample);
    for (int round = 0; round < 600; round++) {
        static const char bytes[] = "0919e-.\"\\x{}[],: ";
        struct result result = {0}, again;
        struct error error;
        char *text = arena_format(&result.arena, "%s", original);
        text[random_below(&random, strlen(text))] = bytes[random_below(&random, sizeof bytes - 1)];
        if (report_json_parse("r.json", text, strlen(text), &result, &error)) {
            accepted++;
            assert_non_null(strstr(rendered(print_details, &result), "allocator"));
            parse(rendered(report_json, &result), &again);
            arena_release(&again.arena);
        }
        arena_release(&result.arena);
    }
    assert_in_range(accepted, 50, 550);
    arena_release(&sample.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_survives_saving),
        cmocka_unit_test(bytes_that_are_not_utf8_are_spelled_out),
        cmocka_unit_test(what_a_minimal_file_lacks_is_unmeasured),
        cmocka_unit_test(bad_files_are_refused),
        cmocka_unit_test(damaged_files_are_refused_or_rendered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
