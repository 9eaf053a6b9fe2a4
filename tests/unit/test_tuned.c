/* What is particular to tuned. test_allocators.c holds the contract that it shares with others. */
#include <limits.h>

#include "allocators/tuned/classes.h"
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

/* Returns a freed block of `size` that waits to be reused, between two that are full of 7s. */
static void *waiting_between_two(size_t size)
{
    mem_reset_brk();
    assert_int_equal(mm_init(), 0);
    for (size_t i = 0; i < 3; i++)
        blocks[i] = memset(mm_malloc(size), 7, size);
    void *last_freed = mm_malloc(500);
    mm_free(blocks[1]);
    mm_free(last_freed);
    return blocks[1];
}

static void short_blocks_are_cleared_and_copied_exactly(void **state)
{
    (void)state;
    unsigned char pattern[256];
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (unsigned char)(i + 8);
    for (size_t size = 16; size <= sizeof pattern; size += 16) {
        void *waiting = waiting_between_two(size);
        assert_ptr_equal(mm_calloc(size / 8, 8), waiting);
        expect_bytes(waiting, 0, size);
        expect_bytes(blocks[0], 7, size);
        expect_bytes(blocks[2], 7, size);

        waiting = waiting_between_two(size + 16);
        void *old = memcpy(mm_malloc(size), pattern, size);
        assert_ptr_equal(mm_realloc(old, size + 1), waiting);
        assert_memory_equal(waiting, pattern, size);
        expect_bytes((char *)waiting + size, 7, 16);
        expect_bytes(blocks[0], 7, size + 16);
        assert_true(mm_check());
    }
}

static void each_doubling_has_sixteen_equal_classes(void **state)
{
    (void)state;
    size_t expected = 0;
    for (granules size = 0; size < 32; size++, expected += 2)
        assert_int_equal(class_of(size), expected);
    for (granules low = 32; low < 2 * MIB / GRANULE; low *= 2, expected += 16)
        for (granules size = low; size < 2 * low; size++)
            assert_int_equal(class_of(size), expected + (size - low) / (low / 16));
    assert_int_equal(class_of(HEAP_MAX), expected - 1);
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

static void realloc_does_without_its_extra_in_a_full_heap(void **state)
{
    (void)state;
    start(100 * MIB, NULL, 0);
    assert_non_null(mm_realloc(mm_malloc(MIB), 98 * MIB));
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
        TEST(every_size_is_told_back),
        TEST(short_blocks_are_cleared_and_copied_exactly),
        TEST(each_doubling_has_sixteen_equal_classes),
        TEST(blocks_and_heaps_may_pass_4_gib),
        TEST(the_heap_stops_at_64_gib),
        TEST(realloc_does_without_its_extra_in_a_full_heap),
        TEST(a_full_heap_uses_what_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
