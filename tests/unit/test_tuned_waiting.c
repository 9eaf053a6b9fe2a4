/* How much tuned lets wait for the sake of speed, and when it stops. */
#include "tests/unit/tuned_testing.h"

static void a_busy_heap_wastes_a_bounded_share(void **state)
{
    (void)state;
    size_t payload = churn_large_blocks(1000, 100000);
    assert_in_range(mem_heapsize(), payload, payload * 120 / 100);
    assert_true(mm_check());

    /* A mass free ends it: the next blocks are of just the size asked for. */
    free_in_random_order(1000);
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(mm_usable_size(mm_malloc(4000)), 4000);
}

static void spares_that_served_for_long_are_merged_before_the_heap_grows(void **state)
{
    (void)state;
    mm_malloc(8 * MIB);
    churn_large_blocks(50, 20000);
    free_in_random_order(50);
    size_t before = mem_heapsize();
    for (size_t i = 0; i < 8; i++)
        mm_malloc(32 * KIB);
    assert_int_equal(mem_heapsize(), before);
}

static void much_small_traffic_pays_for_merging_the_spares(void **state)
{
    (void)state;
    mm_malloc(8 * MIB);
    churn_large_blocks(80, 100);
    for (size_t step = 0; step < 20000; step++)
        mm_free(mm_malloc(16));
    free_in_random_order(80);
    size_t before = mem_heapsize();
    for (size_t i = 0; i < 20; i++)
        mm_malloc(32 * KIB);
    assert_in_range(mem_heapsize(), before, before + before / 48);
}

/* A stack that is built and torn down, among a few longer blocks that come and go. */
static void a_busy_heap_is_not_scattered_for_ever(void **state)
{
    (void)state;
    enum { DEPTH = 500, SHORTER = 3000, LONGER_COUNT = 3, LONGER = 40000 };
    void **longer = blocks + DEPTH;
    for (size_t round = 0; round < 50; round++) {
        for (size_t i = 0; i < DEPTH; i++) {
            blocks[i] = mm_malloc(between(SHORTER * 5 / 6, SHORTER));
            for (size_t step = 0; step < 12; step++) {
                for (size_t k = LONGER_COUNT; k > 0; k--)
                    mm_free(longer[k - 1]);
                size_t count = between(0, LONGER_COUNT);
                for (size_t k = 0; k < LONGER_COUNT; k++)
                    longer[k] = k < count ? mm_malloc(between(LONGER / 3, LONGER)) : NULL;
            }
        }
        for (size_t i = DEPTH; i > 0; i--)
            mm_free(blocks[i - 1]);
    }
    assert_in_range(mem_heapsize(), 0, (DEPTH * SHORTER + LONGER_COUNT * LONGER) * 5 / 4);
    assert_true(mm_check());
}

/* Replaces small blocks of random sizes. Returns how many came from where their size last was. */
static size_t churn_small_blocks(size_t count, size_t steps)
{
    static uint16_t last_size[MIB / 16];
    size_t reused = 0;
    for (size_t step = 0; step < steps; step++) {
        size_t i = between(0, count - 1);
        mm_free(blocks[i]);
        blocks[i] = mm_malloc(between(1, 896));
        size_t offset = (size_t)((char *)blocks[i] - (char *)mem_heap_lo());
        assert_in_range(offset, 0, MIB - 1);
        reused += last_size[offset / 16] == mm_usable_size(blocks[i]);
        last_size[offset / 16] = (uint16_t)mm_usable_size(blocks[i]);
    }
    return reused;
}

static void a_small_heap_buys_room_until_sweeps_are_rare(void **state)
{
    (void)state;
    enum { STEPS = 50000 };
    for (size_t count = 4; count <= 256; count *= 4) {
        start(GIB, NULL, 0);
        churn_small_blocks(count, 12);
        assert_in_range(mem_heapsize(), 0, count * 896 + 4 * KIB);
        churn_small_blocks(count, 4 * STEPS);
        assert_in_range(churn_small_blocks(count, STEPS), STEPS * 9 / 10, STEPS);
        assert_in_range(mem_heapsize(), 0, count * 896 + 256 * KIB);
        assert_true(mm_check());
    }
}

static void a_few_changes_of_phase_buy_no_room(void **state)
{
    (void)state;
    enum { COUNT = 20 };
    for (size_t phase = 0; phase < 6; phase++) {
        for (size_t i = 0; i < COUNT; i++)
            blocks[i] = mm_malloc(16 * (phase % 2 * COUNT + i + 1));
        free_in_random_order(COUNT);
    }
    size_t payload = 16 * COUNT * (3 * COUNT + 1) / 2;
    assert_in_range(mem_heapsize(), payload, payload + 2 * KIB);
}

/* Their few small blocks are swept often too, but that is little of the work. */
static void a_small_heap_of_large_blocks_buys_no_room(void **state)
{
    (void)state;
    enum { COUNT = 16, LARGEST = 8 * KIB };
    for (size_t step = 0; step < 200000; step++) {
        size_t i = between(0, COUNT - 1);
        mm_free(blocks[i]);
        blocks[i] = mm_malloc(between(1, LARGEST));
    }
    assert_in_range(mem_heapsize(), 0, COUNT * LARGEST * 9 / 8);
}

/* Only a busy heap gives out a block whole that is a little too large. */
static bool hands_out_spares(void)
{
    size_t whole = 0;
    for (size_t i = 0; i < 100; i++) {
        mm_free(blocks[i]);
        size_t size = between(KIB, 16 * KIB);
        whole += mm_usable_size(blocks[i] = mm_malloc(size)) > size + 32;
    }
    return whole > 25;
}

static void spares_outlast_growth_soon_after_a_flush(void **state)
{
    (void)state;
    churn_large_blocks(1000, 20000);
    for (size_t i = 0; i < 40; i++)
        mm_malloc(100 * KIB);
    assert_true(hands_out_spares());
    void *spare = mm_malloc(4096 + 64);
    mm_free(spare);
    for (size_t i = 0; i < 10; i++)
        mm_malloc(100 * KIB);
    assert_ptr_equal(mm_malloc(4096), spare);
    assert_true(mm_usable_size(spare) > 4096);
}

static void one_big_hole_does_not_end_a_busy_heap(void **state)
{
    (void)state;
    void *buffer = mm_malloc(4 * MIB);
    churn_large_blocks(500, 20000);
    assert_true(hands_out_spares());
    mm_free(buffer);
    mm_malloc(4 * MIB + 512 * KIB);
    mm_malloc(4 * MIB);
    hands_out_spares();
    assert_true(hands_out_spares());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_busy_heap_wastes_a_bounded_share),
        TEST(spares_that_served_for_long_are_merged_before_the_heap_grows),
        TEST(much_small_traffic_pays_for_merging_the_spares),
        TEST(a_busy_heap_is_not_scattered_for_ever),
        TEST(a_small_heap_buys_room_until_sweeps_are_rare),
        TEST(a_few_changes_of_phase_buy_no_room),
        TEST(a_small_heap_of_large_blocks_buys_no_room),
        TEST(spares_outlast_growth_soon_after_a_flush),
        TEST(one_big_hole_does_not_end_a_busy_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
