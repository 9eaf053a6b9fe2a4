/* What is particular to tuned. test_allocators.c holds the contract that it shares with others. */
#include <limits.h>

#include "tests/unit/tuned_testing.h"

#define BEYOND_THE_BREAK 0xff /* as map codes and as links, the most misleading junk */

static void expect_bytes(const void *start, int byte, size_t size)
{
    const unsigned char *bytes = start;
    if (size > 0 && (bytes[0] != byte || memcmp(bytes, bytes + 1, size - 1) != 0))
        fail_msg("the %zu bytes at %p are not all %d", size, start, byte);
}

static void expect_untouched_then_fill(size_t old_size, size_t new_size)
{
    char *old_end = (char *)mem_heap_lo() + old_size;
    if (old_size > 0)
        expect_bytes(old_end, BEYOND_THE_BREAK, MEM_SLACK);
    memset(old_end, BEYOND_THE_BREAK, new_size - old_size + MEM_SLACK);
}

static void expect_int_step(size_t old_size, size_t new_size)
{
    assert_in_range(new_size - old_size, 1, INT_MAX);
}

/* Each block is filled with the low byte of its index, as far as mm_usable_size allows. */
static void change_block(size_t index, size_t size)
{
    void *old = blocks[index], *block;
    size_t old_size = mm_usable_size(old), alignment = 16, choice = between(0, 19);
    int byte = (int)(index % 256);
    expect_bytes(old, byte, old_size);
    if (old && choice < 5) {
        size = choice < 3 ? old_size + between(1, size) : size;
        block = mm_realloc(old, size);
        expect_bytes(block ? block : old, byte, size < old_size ? size : old_size);
        if (!block)
            return;
    } else {
        mm_free(old);
        alignment <<= choice == 5 ? between(1, 9) : 0;
        block = choice == 6 ? mm_calloc(1, size) : mm_memalign(alignment, size);
        expect_bytes(block, 0, block && choice == 6 ? size : 0);
    }
    blocks[index] = block;
    if (!block) {
        assert_int_not_equal(mem_refused_request(), 0);
        return;
    }
    assert_int_equal((uintptr_t)block % alignment, 0);
    assert_true(mm_usable_size(block) >= size);
    assert_true((char *)block + mm_usable_size(block) - 1 <= (char *)mem_heap_hi());
    memset(block, byte, mm_usable_size(block));
}

/* Phases of like sizes and mass frees bring on rows, spares, sweeps and moves of the map. */
static void run_phases(void)
{
    enum { BLOCKS = 1500 };
    for (int phase = 0; phase < 24; phase++) {
        size_t high = between(1, (size_t)32 << between(0, 12)), low = between(1, high);
        size_t count = high > 4 * KIB ? 60 : BLOCKS, first = between(0, BLOCKS - count);
        for (size_t step = 0; step < count; step++) {
            change_block(first + between(0, count - 1), between(low, high));
            if (step % 64 == 0)
                assert_true(mm_check());
        }
        size_t kept_percent = between(0, 100);
        for (size_t i = 0; i < BLOCKS; i++) {
            expect_bytes(blocks[i], (int)(i % 256), mm_usable_size(blocks[i]));
            if (between(1, 100) > kept_percent) {
                mm_free(blocks[i]);
                blocks[i] = NULL;
            }
        }
    }
    assert_true(mm_check());
    expect_bytes((char *)mem_heap_hi() + 1, BEYOND_THE_BREAK, MEM_SLACK);
}

static void blocks_keep_their_bytes_wherever_the_heap_starts(void **state)
{
    (void)state;
    for (intptr_t offset = 0; offset < 128; offset += 8) {
        start(GIB, expect_untouched_then_fill, offset);
        run_phases();
    }
}

static void blocks_keep_their_bytes_in_a_full_heap(void **state)
{
    (void)state;
    for (size_t limit = 8 * KIB; limit < MIB; limit += limit / 2) {
        start(limit, expect_untouched_then_fill, 0);
        run_phases();
    }
}

static void a_second_run_gives_the_same_addresses(void **state)
{
    (void)state;
    uint64_t digests[2] = {0};
    for (int run = 0; run < 2; run++) {
        seed = 5;
        start(GIB, expect_untouched_then_fill, 0);
        run_phases();
        for (size_t i = 0; i < 1500; i++)
            if (blocks[i])
                digests[run] = random_mix(digests[run] + (uintptr_t)blocks[i] -
                                          (uintptr_t)mem_heap_lo() + mem_heapsize());
    }
    assert_int_not_equal(digests[0], 0);
    assert_int_equal(digests[0], digests[1]);
}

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

/* 368 bytes are the one size that the map cannot spell. */
static void every_size_is_told_back(void **state)
{
    (void)state;
    for (size_t size = 1; size <= 2 * KIB; size++) {
        size_t rounded = (size + 15) / 16 * 16, expected = rounded == 368 ? 384 : rounded;
        mem_reset_brk();
        assert_int_equal(mm_init(), 0);
        for (size_t i = 0; i < 9; i++)
            assert_int_equal(mm_usable_size(mm_malloc(size)), expected);
        assert_int_equal(mm_usable_size(mm_memalign(64, size)), expected);
        assert_int_equal(mm_usable_size(mm_realloc(mm_malloc(size + 512), size)), expected);
        assert_in_range(mm_usable_size(mm_realloc(mm_malloc(size * 7 / 8 + 1), size)), rounded,
                        expected + size / 32);
        assert_true(mm_check());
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

static void free_in_random_order(size_t count)
{
    for (; count > 0; count--) {
        size_t victim = between(0, count - 1);
        mm_free(blocks[victim]);
        blocks[victim] = blocks[count - 1];
    }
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

static void make_the_heap_busy(void)
{
    mm_malloc(2 * MIB);
    churn_large_blocks(10, 40);
}

/* As an interpreter's lists do. The temporaries would keep the heap busy. */
static void blocks_that_grow_and_are_freed_strand_nothing(void **state)
{
    (void)state;
    for (int run = 0; run < 40; run++) {
        start(GIB, NULL, 0);
        make_the_heap_busy();
        size_t before = mem_heapsize(), first = between(300, 4 * KIB), share = between(1, 10);
        size_t temporaries = between(0, 10);
        for (size_t round = 0; round < 1000; round++) {
            for (size_t i = 0; i < temporaries; i++)
                mm_free(mm_malloc(between(2 * KIB, 3 * KIB)));
            void *list = NULL;
            for (size_t size = first, last = between(8 * KIB, 32 * KIB); size < last;)
                list = mm_realloc(list, size += size / share);
            mm_free(run % 2 ? list : mm_realloc(list, between(1, 8 * KIB)));
        }
        assert_in_range(mem_heapsize() - before, 0, 128 * KIB);
        assert_true(mm_check());
    }
}

static void blocks_that_grow_in_a_busy_heap_are_rarely_copied(void **state)
{
    (void)state;
    make_the_heap_busy();
    size_t copied = 0, payload = 0;
    for (size_t round = 0; round < 100; round++) {
        void *lists[10] = {0};
        for (size_t i = 0; i < 10; i++) {
            size_t size = between(KIB, 2 * KIB);
            for (size_t last = between(8 * KIB, 32 * KIB); size < last; size += KIB) {
                void *grown = mm_realloc(lists[i], size);
                copied += lists[i] && grown != lists[i] ? size : 0;
                lists[i] = grown;
            }
            payload += size;
        }
        for (size_t i = 0; i < 10; i++)
            mm_free(lists[i]);
    }
    assert_in_range(copied, 0, payload);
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

static void a_block_that_grows_between_two_holes_leaves_one(void **state)
{
    (void)state;
    static const size_t sizes[] = {3008, 2000, 4000, 1200};
    for (size_t i = 0; i < 4; i++)
        blocks[i] = mm_malloc(sizes[i]);
    mm_free(blocks[0]);
    mm_free(blocks[2]);
    mm_malloc(16 * KIB); /* merges what is pending */
    assert_ptr_equal(mm_realloc(blocks[1], 2500), blocks[0]);
    assert_true((char *)mm_malloc(6000) < (char *)blocks[3]);
    assert_true(mm_check());
}

static void blocks_and_heaps_may_pass_4_gib(void **state)
{
    (void)state;
    start(40 * GIB, expect_int_step, 0);
    char *huge = mm_malloc(5 * GIB);
    assert_non_null(huge);
    assert_int_equal(mm_usable_size(huge), 5 * GIB);
    huge[0] = 1;
    huge[5 * GIB - 1] = 2;
    assert_ptr_equal(mm_realloc(huge, 9 * GIB), huge);
    assert_int_equal(huge[0] + huge[5 * GIB - 1], 3);

    char *beyond = mm_memalign(8 * GIB, 20 * GIB);
    assert_non_null(beyond);
    assert_int_equal((uintptr_t)beyond % (8 * GIB), 0);
    assert_true(beyond >= huge + 9 * GIB);
    for (size_t step = 0; step < 3000; step++)
        change_block(between(0, 999), between(1, 2000));
    assert_true(mm_check());

    size_t peak = mem_heapsize();
    mm_free(huge);
    mm_free(beyond);
    assert_non_null(mm_malloc(19 * GIB));
    assert_non_null(mm_malloc(8 * GIB));
    assert_int_equal(mem_heapsize(), peak);
    assert_true(mm_check());
}

static void the_heap_stops_at_64_gib(void **state)
{
    (void)state;
    start(128 * GIB, expect_int_step, 0);
    assert_null(mm_malloc(64 * GIB));
    assert_non_null(mm_malloc(60 * GIB));
    assert_null(mm_malloc(8 * GIB));
    assert_non_null(mm_malloc(100));
    assert_in_range(mem_heapsize(), 60 * GIB, 64 * GIB);
    assert_true(mm_check());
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

static void what_small_shrinks_give_back_is_used_again(void **state)
{
    (void)state;
    enum { ROUNDS = 2000 };
    for (size_t round = 0; round < ROUNDS; round++) {
        void *block = mm_malloc(8000);
        mm_malloc(1000);
        for (size_t size = 7744; size >= 1000; size -= 256)
            block = mm_realloc(block, size);
    }
    assert_in_range(mem_heapsize(), 0, ROUNDS * (1000 + 1088) * 5 / 4);
}

static void realloc_does_without_its_extra_in_a_full_heap(void **state)
{
    (void)state;
    start(100 * MIB, NULL, 0);
    assert_non_null(mm_realloc(mm_malloc(MIB), 98 * MIB));
    assert_true(mm_check());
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

static void a_growing_block_is_rarely_copied(void **state)
{
    (void)state;
    for (size_t small = 16; small <= 2 * KIB; small = small * 3 / 2) {
        start(GIB, NULL, 0);
        void *block = NULL, *neighbour = NULL;
        size_t copied = 0, size;
        for (size = 1000; size < MIB; size += 100) {
            void *grown = mm_realloc(block, size), *next = mm_malloc(small);
            copied += grown != block ? size : 0;
            mm_free(neighbour);
            block = grown;
            neighbour = next;
        }
        assert_in_range(copied, 0, 2 * size);
        assert_in_range(mem_heapsize(), size, size * 11 / 10);
    }
}

/* The second block outgrows the map, so the new map lands between the two. */
static void put_the_map_between_two_blocks(void)
{
    blocks[0] = mm_malloc(MIB);
    blocks[1] = mm_malloc(4 * MIB);
    blocks[2] = mm_malloc(MIB / 2);
    assert_true((char *)blocks[1] > (char *)blocks[0] + MIB + 32 * KIB);
}

static void the_map_makes_way_for_a_growing_block(void **state)
{
    (void)state;
    put_the_map_between_two_blocks();
    assert_ptr_equal(mm_realloc(blocks[0], MIB + 16 * KIB), blocks[0]);
    assert_true(mm_check());
}

static void the_map_makes_way_for_a_large_request(void **state)
{
    (void)state;
    put_the_map_between_two_blocks();
    size_t before = mem_heapsize();
    mm_free(blocks[0]);
    mm_free(blocks[1]);
    assert_non_null(mm_malloc(5 * MIB));
    assert_in_range(mem_heapsize() - before, 0, MIB / 4);
    assert_true(mm_check());
}

static void a_full_heap_uses_what_waits(void **state)
{
    (void)state;
    start(MIB, NULL, 0);
    size_t count = 0;
    while ((blocks[count] = mm_malloc(64)))
        count++;
    assert_true(count * 64 > MIB * 9 / 10);
    for (size_t i = 0; i < 100; i++)
        mm_free(blocks[i]);
    assert_non_null(mm_malloc(2 * KIB));
    assert_true(mm_check());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(blocks_keep_their_bytes_wherever_the_heap_starts),
        TEST(blocks_keep_their_bytes_in_a_full_heap),
        TEST(a_second_run_gives_the_same_addresses),
        TEST(blocks_have_no_headers),
        TEST(every_size_is_told_back),
        TEST(the_held_block_merges_with_the_rest),
        TEST(small_blocks_merge_wherever_they_lie),
        TEST(short_free_blocks_merge_with_what_is_freed_below_them),
        TEST(a_busy_heap_wastes_a_bounded_share),
        TEST(blocks_that_grow_and_are_freed_strand_nothing),
        TEST(blocks_that_grow_in_a_busy_heap_are_rarely_copied),
        TEST(spares_that_served_for_long_are_merged_before_the_heap_grows),
        TEST(a_block_that_grows_between_two_holes_leaves_one),
        TEST(blocks_and_heaps_may_pass_4_gib),
        TEST(the_heap_stops_at_64_gib),
        TEST(phases_strand_no_memory),
        TEST(holes_that_are_too_small_hide_no_others),
        TEST(holes_of_mixed_sizes_are_all_found),
        TEST(replacing_huge_blocks_does_not_grow_the_heap_for_ever),
        TEST(what_small_shrinks_give_back_is_used_again),
        TEST(realloc_does_without_its_extra_in_a_full_heap),
        TEST(a_million_blocks_with_holes_between_them),
        TEST(a_growing_block_is_rarely_copied),
        TEST(the_map_makes_way_for_a_growing_block),
        TEST(the_map_makes_way_for_a_large_request),
        TEST(a_full_heap_uses_what_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
