/* What tuned's mm_check notices. */
#include "tests/unit/tuned_testing.h"

/* Sizes that are freed into quick lists, the favourites and a bin. */
static const size_t kinds[] = {32, 600, 4 * KIB, 200 * KIB};

/* A freed block of that size between two that are in use. Later frees put it on its list. */
static char *freed_block(size_t size)
{
    start(GIB, NULL, 0);
    mm_free(mm_malloc(MIB));
    for (int i = 0; i < 3; i++)
        blocks[i] = mm_malloc(size);
    void *later[] = {mm_malloc(16), mm_malloc(100 * KIB), mm_malloc(101 * KIB)};
    mm_free(blocks[1]);
    mm_free(later[0]);
    mm_free(later[1]);
    assert_true(mm_check());
    return blocks[1];
}

static void the_checker_finds_a_double_free(void **state)
{
    (void)state;
    for (int kind = 0; kind < 4; kind++) {
        mm_free(freed_block(kinds[kind]));
        assert_false(mm_check());
    }
}

static void the_checker_finds_a_double_free_of_the_held_block(void **state)
{
    (void)state;
    void *block = mm_malloc(32);
    mm_free(block);
    assert_true(mm_check());
    mm_free(block);
    assert_false(mm_check());
}

static void the_checker_finds_a_double_free_in_a_busy_heap(void **state)
{
    (void)state;
    churn_large_blocks(1000, 200);
    mm_free(blocks[0]);
    assert_true(mm_check());
    mm_free(blocks[0]);
    assert_false(mm_check());
}

static void the_checker_finds_a_free_of_a_block_s_middle(void **state)
{
    (void)state;
    mm_free((char *)mm_malloc(64) + 16);
    assert_false(mm_check());
}

static void the_checker_finds_writes_to_freed_blocks(void **state)
{
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        memset(freed_block(kinds[kind]), 0x41, sizeof(void *));
        assert_false(mm_check());
    }
    size_t size = kinds[3], offsets[] = {0, 8, 12, size - 4};
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
        freed_block(size)[offsets[i]] ^= 1;
        assert_false(mm_check());
    }
}

/* A first large block has the map right below it. */
static void the_checker_finds_a_damaged_map(void **state)
{
    (void)state;
    for (int byte = 0; byte <= 0xff; byte += 0x11) {
        start(GIB, NULL, 0);
        char *block = mm_malloc(MIB), *map = (char *)mem_heap_lo() + 16;
        assert_true(mm_check());
        memset(map, byte, (size_t)(block - map));
        assert_false(mm_check());
    }
}

/* Whatever a stray write hits, the checker must come back. Some of them it must notice. */
static void the_checker_survives_any_damage(void **state)
{
    (void)state;
    for (size_t i = 0; i < 600; i++)
        blocks[i] = mm_malloc(between(1, i % 2 ? 100 : 1500));
    for (size_t i = 0; i < 600; i += 3) {
        mm_free(blocks[i]);
        if (i == 300)
            mm_malloc(32 * KIB);
    }
    int noticed = 0;
    for (size_t at = 0; at < mem_heapsize(); at += between(1, 12) * 4) {
        unsigned char *byte = (unsigned char *)mem_heap_lo() + at, old = *byte;
        *byte ^= (unsigned char)between(1, 255);
        noticed += !mm_check();
        *byte = old;
    }
    assert_true(noticed > 50);
    assert_true(mm_check());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_checker_finds_a_double_free),
        TEST(the_checker_finds_a_double_free_of_the_held_block),
        TEST(the_checker_finds_a_double_free_in_a_busy_heap),
        TEST(the_checker_finds_a_free_of_a_block_s_middle),
        TEST(the_checker_finds_writes_to_freed_blocks),
        TEST(the_checker_finds_a_damaged_map),
        TEST(the_checker_survives_any_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
