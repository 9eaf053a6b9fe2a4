#include <math.h>
#include <string.h>

#include "driver/bench/sampling.h"
#include "tests/unit/testing.h"

/* A mock clock: every replay takes `seconds`, but for every `noise_period`th sample. */
struct mock {
    char name;
    double seconds, first_extra, noise, spent;
    unsigned samples, noise_period, fail_at;
    uint64_t last_replays;
};

static char turns[256];
static struct arena arena;

static double mock_clock(void *context, uint64_t warm_ups, uint64_t replays)
{
    struct mock *mock = context;
    turns[strlen(turns)] = mock->name;
    mock->last_replays = replays;
    mock->spent += mock->seconds * (double)(warm_ups + replays);
    if (++mock->samples == mock->fail_at)
        return NAN;
    bool noisy = mock->noise_period && mock->samples % mock->noise_period == 0;
    return mock->seconds + (mock->samples == 1 ? mock->first_extra : 0) + (noisy ? mock->noise : 0);
}

static int reset(void **state)
{
    (void)state;
    memset(turns, 0, sizeof turns);
    arena_release(&arena);
    return 0;
}

static void a_slow_allocator_gets_fewer_samples_among_the_others(void **state)
{
    (void)state;
    struct mock fast = {.name = 'f', .seconds = 0.00390625},
                slow = {.name = 's', .seconds = 0.015625}, glacial = {.name = 'g', .seconds = 3};
    struct contestant contestants[] = {
        {.context = &fast}, {.context = &slow}, {.context = &glacial}};
    sampling_run(contestants, 3, mock_clock, 0.03125, &arena);
    assert_string_equal(turns, "fsgffsf");
    assert_true(contestants[0].timing.seconds == fast.seconds);
    assert_true(contestants[0].timing.spread == 0);
    assert_true(contestants[2].timing.seconds == 3);
    assert_true(isnan(contestants[2].timing.spread));
}

static void a_tiny_trace_is_repeated_inside_a_sample(void **state)
{
    (void)state;
    struct mock tiny = {.name = 't', .seconds = 1e-7};
    struct contestant contestant = {.context = &tiny};
    sampling_run(&contestant, 1, mock_clock, 0.025, &arena);
    assert_true(tiny.last_replays >= 1000);
    assert_true(tiny.spent <= 0.025);
    assert_true(contestant.timing.seconds == 1e-7);
}

static void interruptions_widen_the_spread_and_leave_the_estimate(void **state)
{
    (void)state;
    struct mock noisy = {.name = 'n', .seconds = 0.001, .noise = 0.0005, .noise_period = 2};
    struct contestant contestant = {.context = &noisy};
    sampling_run(&contestant, 1, mock_clock, 0.0405, &arena);
    assert_int_equal(contestant.timing.sample_count, 20);
    assert_true(contestant.timing.seconds == 0.001);
    assert_true(fabs(contestant.timing.spread - 0.25) < 1e-9);
}

static void a_cold_start_counts_only_if_it_is_quick(void **state)
{
    (void)state;
    for (int extra = -1; extra <= 1; extra += 2) {
        struct mock library = {.name = 'c', .seconds = 5, .first_extra = extra};
        struct contestant contestant = {.context = &library, .starts_cold = true};
        sampling_run(&contestant, 1, mock_clock, 0.025, &arena);
        assert_int_equal(library.samples, 3);
        assert_true(contestant.timing.seconds == (extra < 0 ? 4 : 5));
        assert_true((contestant.timing.spread == 0) == (extra > 0));
    }
}

static void a_failure_forfeits_every_sample(void **state)
{
    (void)state;
    struct mock broken = {.name = 'b', .seconds = 0.004, .fail_at = 3},
                sound = {.name = 's', .seconds = 0.004};
    struct contestant contestants[] = {{.context = &broken}, {.context = &sound}};
    sampling_run(contestants, 2, mock_clock, 0.0205, &arena);
    assert_string_equal(turns, "bsbsbsss");
    assert_true(isnan(contestants[0].timing.seconds));
    assert_int_equal(contestants[0].timing.sample_count, 0);
    assert_int_equal(contestants[1].timing.sample_count, 5);
}

static void contestants_use_every_seat_and_never_share_one(void **state)
{
    (void)state;
    enum { SEATS = 16 };
    for (size_t count = 1; count <= SEATS; count++) {
        size_t owners[SEATS] = {0};
        for (size_t first = 0; first < count; first++) {
            for (size_t turn = 0, seat = first; turn < 2 * SEATS; turn++) {
                assert_in_range(seat, 0, SEATS - 1);
                owners[seat] |= (size_t)1 << first;
                seat = sampling_next_seat(seat, count, SEATS);
            }
        }
        for (size_t seat = 0; seat < SEATS; seat++)
            assert_int_equal(__builtin_popcountll(owners[seat]), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_slow_allocator_gets_fewer_samples_among_the_others, reset),
        cmocka_unit_test_teardown(a_tiny_trace_is_repeated_inside_a_sample, reset),
        cmocka_unit_test_teardown(interruptions_widen_the_spread_and_leave_the_estimate, reset),
        cmocka_unit_test_teardown(a_cold_start_counts_only_if_it_is_quick, reset),
        cmocka_unit_test_teardown(a_failure_forfeits_every_sample, reset),
        cmocka_unit_test(contestants_use_every_seat_and_never_share_one),
    };
    return cmocka_run_group_tests_name("sampling", tests, NULL, NULL);
}
