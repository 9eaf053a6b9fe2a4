/* tuned uses freed memory again, whatever the pattern. */
#include "tests/unit/tuned_testing.h"

static void blocks_have_no_headers(void **state)
{
    (void)state;
    for (size_t size = 16; size <= 4 * KIB; size *= 2) {
        start(GIB, NULL, 0);
        for (size_t total = 0; total < 2 * MIB; total += size)
            assert_int_equal(mm_usable_size(mm_malloc(size)), size);
        assert_in_range(mem_heapsize(), 2 * MIB, 2 * MIB * 103 / 100);
    }
}

static void the_held_block_merges_with_the_rest(void **state)
{
    (void)state;
    for (size_t i = 0; i < 1000; i++)
        blocks[i] = mm_malloc(64);
    for (size_t i = 0; i < 1000; i++)
        mm_free(blocks[(i + 500) % 1000]);
    assert_ptr_equal(mm_malloc((size_t)1000 * 64), blocks[0]);
    assert_true(mm_check());
}

/* The sweep's window is 256 KiB. It deals its piles twice beyond 64 MiB, and thrice beyond 16 GiB.
 */
static void small_blocks_merge_wherever_they_lie(void **state)
{
    (void)state;
    for (size_t below = 0; below < 32 * GIB; below = below * 40 + 300 * KIB) {
        start(32 * GIB, NULL, 0);
        mm_malloc(below + 1024);
        size_t count = 0, payload = 0;
        for (; payload < 3 * MIB; count++)
            payload += mm_usable_size(blocks[count] = mm_malloc(between(1, 300)));
        char *low = blocks[0], *high = blocks[count - 1];
        free_in_random_order(count);
        mem_set_limit(mem_heapsize());
        size_t reused = 0;
        for (char *block; (block = mm_malloc(256 * KIB));)
            reused += block + 256 * KIB > low && block < high ? 256 * KIB : 0;
        assert_true(reused >= 5 * MIB / 2);
        assert_true(mm_check());
    }
}

/* A freed block cannot see a short free block above it, so these pairs are found only later. */
static void short_free_blocks_merge_with_what_is_freed_below_them(void **state)
{
    (void)state;
    enum { COUNT = 30000, SIZE = 64 };
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = mm_malloc(SIZE);
    for (size_t third = 2; third > 0; third--) {
        for (size_t i = third; i < COUNT; i += 3)
            mm_free(blocks[i]);
        mm_malloc(64 * KIB); /* merges what waits */
    }
    size_t before = mem_heapsize();
    for (size_t i = 0; i < COUNT / 3; i++)
        mm_malloc(2 * SIZE);
    assert_in_range(mem_heapsize() - before, 0, COUNT * SIZE / 10);
    assert_true(mm_check());
}

/* The end is cut off first, so the block does not see it when it is freed. */
static void a_small_block_does_not_settle_at_the_end_of_a_hole(void **state)
{
    (void)state;
    for (size_t size = 16; size <= 384; size += 16) {
        start(GIB, NULL, 0);
        char *block = mm_malloc(4 * KIB);
        mm_malloc(KIB);
        assert_ptr_equal(mm_realloc(block, 4 * KIB - 384), block);
        mm_free(block);
        assert_ptr_equal(mm_malloc(size), block);
        assert_true(mm_check());
    }
}

static void run_phases_of_one_payload(void)
{
    size_t payload = 2 * MIB;
    for (int phase = 0; phase < 60; phase++) {
        size_t low = between(4, (size_t)8 << between(0, 9)) * 16, count = 0;
        for (size_t total = 0; total < payload; count++) {
            size_t size = low + (phase % 2 ? between(0, low / 16) * 16 : 0);
            blocks[count] = mm_malloc(size);
            total += size;
        }
        free_in_random_order(count);
    }
    assert_in_range(mem_heapsize(), payload, payload * 115 / 100);
}

static void phases_strand_no_memory(void **state)
{
    (void)state;
    for (uint64_t run = 1; run <= 12; run++) {
        seed = run;
        start(GIB, NULL, 0);
        run_phases_of_one_payload();
    }
}

/* The holes of both sizes share a bin, and those that are too small come first in it. */
static void holes_that_are_too_small_hide_no_others(void **state)
{
    (void)state;
    enum { HOLES = 4000, SMALLER = 33 * 16, LARGER = 35 * 16 };
    for (size_t i = 0; i < 4 * HOLES; i++)
        blocks[i] = mm_malloc(i < 2 * HOLES ? SMALLER : LARGER);
    for (size_t i = 0; i < 4 * HOLES; i += 2)
        mm_free(blocks[i]);
    mm_malloc(64 * KIB); /* merges what waits */
    size_t before = mem_heapsize();
    for (size_t i = 0; i < HOLES; i++)
        mm_malloc(LARGER);
    assert_in_range(mem_heapsize() - before, 0, (size_t)HOLES * LARGER / 4);
    assert_true(mm_check());
}

/* Sizes that share a bin, from those of a narrow one to those of the last, which has no bound. */
static void holes_of_mixed_sizes_are_all_found(void **state)
{
    (void)state;
    static const struct {
        size_t count, low, high;
    } cases[] = {{20000, 4112, 4591}, {2000, 70 * KIB, 71 * KIB}, {40, 2 * MIB, 32 * MIB}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        start(8 * GIB, NULL, 0);
        size_t count = cases[k].count, payload = 0;
        for (size_t i = 0; i < count; i++) {
            payload += mm_usable_size(blocks[i] = mm_malloc(between(cases[k].low, cases[k].high)));
            mm_malloc(1000);
        }
        for (size_t i = 0; i < count; i++)
            mm_free(blocks[i]);
        size_t before = mem_heapsize();
        for (size_t i = 0; i < count; i++)
            mm_malloc(between(cases[k].low, cases[k].high));
        assert_in_range(mem_heapsize() - before, 0, payload * 2 / 5);
    }
}

static void replacing_huge_blocks_does_not_grow_the_heap_for_ever(void **state)
{
    (void)state;
    start(8 * GIB, NULL, 0);
    for (size_t step = 0; step < 3000; step++) {
        size_t i = between(0, 19);
        mm_free(blocks[i]);
        assert_non_null(blocks[i] = mm_malloc(between(2 * MIB, 32 * MIB)));
    }
    assert_in_range(mem_heapsize(), 0, 20 * 32 * MIB * 5 / 4);
}

/* A search that is linear in the holes would not finish. */
static void a_million_blocks_with_holes_between_them(void **state)
{
    (void)state;
    size_t count = sizeof blocks / sizeof *blocks;
    for (size_t i = 0; i < count; i++)
        blocks[i] = mm_malloc(16);
    for (size_t i = 0; i < count; i += 2)
        mm_free(blocks[i]);
    for (size_t i = 0; i < count / 4; i++)
        assert_non_null(mm_malloc(32));
    /* A few holes lay beside outgrown maps, merged with them, and are gone. */
    size_t before = mem_heapsize(), holes = count / 2 - 64;
    for (size_t i = 0; i < holes; i++)
        mm_malloc(16);
    assert_int_equal(mem_heapsize(), before);
    assert_true(mm_check());
}

/* Each block that waits is tiny, but parts the hole in which the next could be aligned. */
static void aligned_blocks_that_shrink_strand_nothing(void **state)
{
    (void)state;
    for (size_t alignment = 64; alignment <= 16 * KIB; alignment *= 4) {
        start(GIB, NULL, 0);
        for (size_t step = 0; step < 20000; step++) /* which raises the tolerance */
            mm_free(mm_realloc(mm_malloc(between(1, 896)), between(1, 896)));
        mm_malloc(4 * MIB);
        for (size_t round = 0; round < 50000; round++)
            mm_free(mm_realloc(mm_memalign(alignment, 32), 16));
        assert_in_range(mem_heapsize(), 0, 6 * MIB);
        assert_true(mm_check());
    }
}

static void an_aligned_block_takes_the_place_of_the_last(void **state)
{
    (void)state;
    for (size_t alignment = 32; alignment <= 4 * KIB; alignment *= 2) {
        start(GIB, NULL, 0);
        char *block = mm_memalign(alignment, 32 * KIB);
        while ((char *)mm_malloc(16) < block + 48 * KIB) /* fills what was left beside it */
            continue;
        mm_free(block);
        assert_ptr_equal(mm_memalign(alignment, 32 * KIB), block);
        assert_true(mm_check());
    }
}

/* A look at every fragment in every round would not finish. */
static void a_big_request_that_fits_does_not_visit_the_fragments(void **state)
{
    (void)state;
    size_t count = sizeof blocks / sizeof *blocks, big = 32 * MIB;
    for (size_t i = 0; i < count; i++)
        blocks[i] = mm_malloc(16);
    for (size_t i = 0; i < count; i += 2)
        mm_free(blocks[i]);
    char *hole = mm_malloc(big);
    mm_malloc(big);
    while ((char *)mm_malloc(2000) < hole) /* until the small blocks can go nowhere else */
        continue;
    mm_free(hole);
    size_t before = mem_heapsize();
    for (size_t round = 0; round < 50000; round++) {
        for (size_t i = 0; i < 200; i++)
            blocks[i] = mm_malloc(64);
        for (size_t i = 0; i < 200; i++)
            mm_free(blocks[i]);
        mm_free(mm_malloc(big));
    }
    assert_in_range(mem_heapsize() - before, 0, MIB);
}

static void the_longest_hole_is_filled_to_the_last_byte(void **state)
{
    (void)state;
    void *hole = mm_malloc(1200);
    mm_malloc(1000);
    void *highest = mm_malloc(8000);
    mm_free(hole);
    mm_free(highest);
    assert_ptr_equal(mm_malloc(2000), highest);
    assert_ptr_equal(mm_malloc(1200), hole);
}

static void a_block_that_outgrew_the_favourite_size_leaves_a_hole(void **state)
{
    (void)state;
    mm_malloc(200 * KIB);
    void *hole = mm_malloc(100 * KIB);
    for (size_t i = 0; i < 4; i++)
        blocks[i] = mm_malloc(2000);
    mm_free(hole);
    assert_ptr_equal(mm_realloc(blocks[2], 3000), hole);
    assert_ptr_equal(mm_malloc(1900), blocks[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(blocks_have_no_headers),
        TEST(the_held_block_merges_with_the_rest),
        TEST(small_blocks_merge_wherever_they_lie),
        TEST(short_free_blocks_merge_with_what_is_freed_below_them),
        TEST(a_small_block_does_not_settle_at_the_end_of_a_hole),
        TEST(phases_strand_no_memory),
        TEST(holes_that_are_too_small_hide_no_others),
        TEST(holes_of_mixed_sizes_are_all_found),
        TEST(replacing_huge_blocks_does_not_grow_the_heap_for_ever),
        TEST(a_million_blocks_with_holes_between_them),
        TEST(aligned_blocks_that_shrink_strand_nothing),
        TEST(an_aligned_block_takes_the_place_of_the_last),
        TEST(a_big_request_that_fits_does_not_visit_the_fragments),
        TEST(the_longest_hole_is_filled_to_the_last_byte),
        TEST(a_block_that_outgrew_the_favourite_size_leaves_a_hole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
