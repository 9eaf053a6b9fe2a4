#include <math.h>
#include <stdlib.h>

#include "driver/bench/latency.h"
#include "tests/unit/testing.h"

enum { PAIRS = 1000 };

static struct op_duration durations[2 * PAIRS];

/* The nth malloc takes 20n nanoseconds and every free 5, on top of a clock that costs 30. */
static int make_trace(void **state)
{
    FILE *text = tmpfile();
    struct error error;
    for (uint32_t i = 0; i < PAIRS; i++) {
        fputs("a 0 8\nf 0\n", text);
        durations[2 * i] = (struct op_duration){30 + 20 * (1 + (i + 400) % PAIRS), i % 500 == 100};
        durations[2 * i + 1] = (struct op_duration){35, false};
    }
    rewind(text);
    *state = trace_read(text, "pairs", &error);
    fclose(text);
    return *state == NULL;
}

static int free_trace(void **state)
{
    trace_free(*state);
    return 0;
}

static void percentiles_are_exact_and_leave_out_the_clock(void **state)
{
    struct latency latency;
    latency_summarize(*state, durations, 30, false, &latency);
    const struct call_latency *mallocs = &latency.calls[CALL_MALLOC];
    assert_int_equal(mallocs->count, PAIRS);
    assert_true(mallocs->median == 10000 && mallocs->p99 == 19800);
    assert_true(mallocs->p999 == 19980 && mallocs->max == 20000);
    assert_int_equal(mallocs->slowest_line, 2 * 599 + 1);
    assert_true(latency.calls[CALL_FREE].max == 5);
    assert_true(isnan(latency.calls[CALL_REALLOC].median));

    latency_summarize(*state, durations, 30, true, &latency);
    assert_int_equal(latency.calls[CALL_FREE].count, 0);
}

static void a_pause_is_an_op_that_collected(void **state)
{
    struct arena arena = {0};
    struct collector_result collector;
    latency_find_pauses(*state, durations, &arena, &collector);
    assert_int_equal(collector.pause_count, 2);
    assert_int_equal(collector.pauses[0].op, 201);
    assert_int_equal(llround(collector.longest_pause * 1e9), 10050);
    assert_int_equal(llround(collector.total_pause * 1e9), 10050 + 50);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_exact_and_leave_out_the_clock),
        cmocka_unit_test(a_pause_is_an_op_that_collected),
    };
    return cmocka_run_group_tests_name("latency", tests, make_trace, free_trace);
}
