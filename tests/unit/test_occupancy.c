#include <string.h>

#include "driver/worker/occupancy.h"
#include "tests/unit/testing.h"

enum { HEAP = 1 << 20, RANGES = 64, STEPS = 4000 };

static size_t random_below(size_t bound)
{
    static uint64_t state = 7;
    state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (size_t)(state >> 33) % bound;
}

static void compare_with_a_byte_map(size_t alignment)
{
    static char taken[HEAP];
    struct {
        size_t offset, size;
    } ranges[RANGES] = {{0}};
    struct occupancy occupancy;
    size_t overlaps = 0;
    memset(taken, 0, sizeof taken);
    occupancy_open(&occupancy, HEAP);
    occupancy_set_alignment(&occupancy, alignment);
    for (int step = 0; step < STEPS; step++) {
        size_t slot = random_below(RANGES), size = 1 + random_below((size_t)4 << random_below(17));
        occupancy_mark(&occupancy, ranges[slot].offset, ranges[slot].size, false);
        memset(taken + ranges[slot].offset, 0, ranges[slot].size);

        /* Half of the ranges start right at the end of another. */
        size_t other = random_below(RANGES), end = ranges[other].offset + ranges[other].size;
        size_t offset = (step % 2 && end < HEAP - size ? end : random_below(HEAP - size));
        offset -= offset % alignment;
        bool is_free = !memchr(taken + offset, 1, size);
        assert_int_equal(occupancy_is_free(&occupancy, offset, size), is_free);
        overlaps += !is_free;
        ranges[slot].offset = offset;
        ranges[slot].size = is_free ? size : 0;
        occupancy_mark(&occupancy, offset, ranges[slot].size, true);
        memset(taken + offset, 1, ranges[slot].size);
    }
    assert_in_range(overlaps, STEPS / 10, STEPS * 9 / 10);
}

static void it_agrees_with_a_byte_map_at_every_alignment(void **state)
{
    (void)state;
    for (size_t alignment = 1; alignment <= 256; alignment *= 4)
        compare_with_a_byte_map(alignment);
}

static void a_huge_range_encloses_a_small_one(void **state)
{
    (void)state;
    const size_t gigabyte = (size_t)1 << 30;
    struct occupancy occupancy;
    occupancy_open(&occupancy, 64 * gigabyte);
    occupancy_set_alignment(&occupancy, 16);
    occupancy_mark(&occupancy, 20 * gigabyte + 16, 1, true);
    assert_false(occupancy_is_free(&occupancy, 16, 40 * gigabyte));
    occupancy_mark(&occupancy, 20 * gigabyte + 16, 1, false);
    assert_true(occupancy_is_free(&occupancy, 16, 40 * gigabyte));
    occupancy_mark(&occupancy, 16, 40 * gigabyte, true);
    assert_false(occupancy_is_free(&occupancy, 33 * gigabyte, 1));
    assert_true(occupancy_is_free(&occupancy, 40 * gigabyte + 16, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_byte_map_at_every_alignment),
        cmocka_unit_test(a_huge_range_encloses_a_small_one),
    };
    return cmocka_run_group_tests_name("occupancy", tests, NULL, NULL);
}
