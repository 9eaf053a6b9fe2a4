/* The collector's promises, one at a time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "collector.h"
#include "core/heap.h"
#include "memlib.h"
#include "memlib_control.h"
#include "mm.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

enum { ROOTS = 4, WORD = sizeof(void *), MEBIBYTE = 1 << 20 };

static void *roots[ROOTS];

static int start_heap(void **state)
{
    (void)state;
    mem_reserve(UINT64_C(4) << 30);
    memset(roots, 0, sizeof roots);
    int status = mm_init();
    gc_set_roots(roots, ROOTS);
    return status;
}

static struct gc_stats stats(void)
{
    struct gc_stats now;
    gc_get_stats(&now);
    return now;
}

static uint64_t survivors(void)
{
    gc();
    assert_true(mm_check());
    return stats().blocks_in_use;
}

/* Puts a block before the one in `root`, linked through slot `link`. */
static void **prepend(void **root, size_t slots, size_t link)
{
    void **node = gc_malloc(slots * WORD, slots);
    node[link] = *root;
    *root = node;
    return node;
}

TEST(an_empty_heap_is_one_free_block)
{
    struct block *first = payload_block(prepend(&roots[0], 1, 0));
    for (size_t i = 0; i < 3000; i++)
        prepend(&roots[i % ROOTS], 1 + i % 50, 0);
    roots[1] = NULL;
    assert_int_equal(survivors(), 2251);
    memset(roots, 0, sizeof roots);
    assert_int_equal(survivors(), 0);
    assert_true(block_is_free(first));
    struct block *map = block_next(first);
    assert_ptr_equal(block_payload(block_next(map)), memlib_break());
    assert_in_range(block_size(map), 1, block_size(first) / 128 + 32);
}

/* Leaves a heap that is marked and only partly swept, and returns a block in the unswept part. */
static struct block *survivor_awaiting_sweep(void)
{
    for (size_t i = 0; i < 2000; i++) {
        prepend(&roots[0], 1, 0);
        prepend(&roots[1], 31, 0);
    }
    roots[1] = NULL;
    for (uint64_t before = gc_collections(); gc_collections() == before;)
        mm_malloc(200);
    return payload_block(roots[0]);
}

TEST(marks_are_the_second_bit_of_a_header_until_the_sweep)
{
    tag_t *header = block_header(survivor_awaiting_sweep());
    assert_int_equal(*header, 16 | 2 | 1);
    assert_int_equal(stats().blocks_in_use, 2000 + 1);
    gc();
    assert_int_equal(*header, 16 | 1);
}

TEST(statistics_add_up)
{
    roots[0] = gc_malloc(24, 2);
    gc_malloc(40, 1);
    assert_int_equal(stats().blocks_in_use, 2);
    assert_int_equal(stats().bytes_in_use, 32 + 48);
    gc();
    assert_memory_equal(&((struct gc_stats){1, 48, 1, 32}), (struct gc_stats[]){stats()},
                        sizeof(struct gc_stats));
}

TEST(only_survivors_are_live)
{
    void *garbage[3];
    roots[0] = mm_malloc(8);
    for (size_t i = 0; i < 3; i++) /* they become one hole, with two old headers inside it */
        garbage[i] = mm_malloc(8);
    void **parent = roots[1] = gc_malloc(WORD, 1), *child = parent[0] = mm_malloc(100);
    gc();
    assert_true(gc_is_live(roots[0]) && gc_is_live(roots[1]) && gc_is_live(child));
    for (size_t i = 0; i < 3; i++)
        assert_false(gc_is_live(garbage[i]));
    assert_false(gc_is_live((char *)child + 16));
    assert_false(gc_is_live((char *)child + 1));
    assert_false(gc_is_live(NULL));
    assert_false(gc_is_live(roots));
}

TEST(only_slots_keep_a_block_alive)
{
    void **block = roots[0] = gc_malloc(2 * WORD, 1);
    block[1] = mm_malloc(8);
    assert_int_equal(survivors(), 1);
}

TEST(a_cycle_lives_and_dies_as_one)
{
    void **last = prepend(&roots[0], 1, 0);
    prepend(&roots[0], 1, 0);
    last[0] = roots[0];
    assert_int_equal(survivors(), 2);
    roots[0] = NULL;
    assert_int_equal(survivors(), 0);
}

TEST(a_chain_of_five_million_blocks)
{
    enum { LENGTH = 5000000 };
    /* With the link in the middle, a marker has to come back to each block. */
    for (size_t i = 0; i < LENGTH; i++) {
        void **node = prepend(&roots[0], 3, 1);
        node[0] = node[2] = node;
    }
    assert_int_equal(survivors(), LENGTH);
    size_t length = 0;
    for (void **node = roots[0]; node && node[0] == node && node[2] == node; node = node[1])
        length++;
    assert_int_equal(length, LENGTH);
}

TEST(a_block_with_a_million_slots)
{
    enum { WIDTH = 1000000, DEPTH = 5000 };
    void **wide = roots[0] = gc_malloc(WIDTH * WORD, WIDTH);
    for (size_t i = 0; i < WIDTH; i++)
        prepend(&wide[i], 1, 0)[0] = wide;
    assert_int_equal(survivors(), 1 + WIDTH);
    for (size_t i = 0; i < DEPTH; i++)
        prepend(&roots[0], 2, 0)[1] = prepend(&roots[1], 1, 0);
    roots[1] = NULL;
    assert_int_equal(survivors(), 1 + WIDTH + 2 * DEPTH);
}

/* A tangle far deeper than any mark stack, with nulls, leaves and cycles in every position. */
TEST(marking_leaves_a_deep_graph_as_it_was)
{
    enum { NODES = 60000, MOST_SLOTS = 5 };
    static void **nodes[NODES], *expected[NODES][MOST_SLOTS];
    uint32_t random = 1;
    gc_set_roots((void **)nodes, NODES);
    for (size_t i = 0; i < NODES; i++)
        nodes[i] = gc_malloc(MOST_SLOTS * WORD, i % (MOST_SLOTS + 1));
    for (size_t i = 0; i < NODES; i++)
        for (size_t slot = 0; slot < i % (MOST_SLOTS + 1); slot++) {
            random = random * 1664525 + 1013904223;
            expected[i][slot] = nodes[i][slot] = random >> 29 ? nodes[(random >> 8) % NODES] : NULL;
        }
    assert_int_equal(survivors(), NODES);
    for (size_t i = 0; i < NODES; i++)
        assert_memory_equal(nodes[i], expected[i], i % (MOST_SLOTS + 1) * WORD);
}

TEST(garbage_does_not_grow_the_heap_far)
{
    for (size_t i = 0; i < MEBIBYTE / 32; i++)
        prepend(&roots[0], 2, 0);
    for (size_t i = 0; i < 500000; i++)
        mm_malloc(i % 100);
    assert_in_range(mem_heapsize(), MEBIBYTE, MEBIBYTE * 192 / 100);
    assert_in_range(gc_collections(), 10, 200);
}

TEST(collects_before_it_is_out_of_memory)
{
    mem_set_limit(MEBIBYTE);
    uint64_t count = 0;
    for (void **node; (node = gc_malloc(WORD, 1)); count++) {
        node[0] = roots[0];
        roots[0] = node;
    }
    assert_in_range(count * 16, MEBIBYTE - MEBIBYTE / 128, MEBIBYTE);
    assert_int_equal(survivors(), count);
    void *dropped = roots[0];
    roots[0] = *(void **)dropped;
    assert_ptr_equal(mm_malloc(WORD), dropped);
    roots[0] = NULL;
    assert_non_null(mm_malloc(count * 16 - 8));
}

TEST(impossible_requests_fail)
{
    roots[0] = mm_malloc(10);
    assert_null(gc_malloc(WORD * 2 - 1, 2));
    assert_null(gc_malloc(64, SIZE_MAX / WORD + 2));
    assert_null(gc_malloc(SIZE_MAX, 1));
    assert_null(mm_malloc(SIZE_MAX - 8));
    assert_null(mm_calloc(SIZE_MAX / 2, 3));
    assert_null(mm_memalign(48, 8));
    assert_null(mm_memalign(SIZE_MAX / 2 + 1, 8));
    assert_null(mm_realloc(roots[0], SIZE_MAX));
    assert_int_equal(survivors(), 1);
}

TEST(a_block_may_be_larger_than_one_sbrk)
{
    assert_non_null(roots[0] = mm_malloc((size_t)3 << 30));
    assert_null(mm_malloc((size_t)2 << 30));
    assert_int_equal(survivors(), 1);
}

TEST(calloc_clears_what_garbage_left)
{
    static const char zeros[300];
    void *old = memset(mm_malloc(sizeof zeros), 0xff, sizeof zeros);
    gc();
    assert_ptr_equal(mm_calloc(3, 100), old);
    assert_memory_equal(old, zeros, sizeof zeros);
}

TEST(realloc_stays_in_place_where_it_can)
{
    void *block = roots[0] = mm_malloc(100);
    assert_ptr_equal(mm_realloc(block, MEBIBYTE), block); /* at the heap's end */
    assert_in_range(mem_heapsize(), MEBIBYTE, MEBIBYTE + MEBIBYTE / 128 + 64);
    roots[1] = mm_malloc(MEBIBYTE / 2);
    roots[1] = mm_malloc(MEBIBYTE / 4);
    assert_ptr_equal(mm_realloc(block, MEBIBYTE + MEBIBYTE / 2), block); /* over garbage */
    assert_ptr_equal(mm_realloc(block, 10), block);
    assert_int_equal(stats().bytes_in_use, 32 + MEBIBYTE / 4 + 16);
}

/* `bits` are flipped in the four bytes at `place`, and then put right. */
static void expect_caught(void *place, tag_t bits)
{
    assert_true(mm_check());
    *(tag_t *)place ^= bits;
    assert_false(mm_check());
    *(tag_t *)place ^= bits;
}

TEST(the_checker_sees_damage)
{
    void **kept = prepend(&roots[0], 2, 0), **hole = mm_malloc(40);
    void **holder = prepend(&roots[0], 2, 0);
    tag_t *later_hole = mm_malloc(40);
    roots[1] = mm_malloc(8);
    gc();
    struct block *block = payload_block(holder);
    for (int bit = 0; bit < 32; bit++) {
        expect_caught(block_header(block), 1U << bit);
        expect_caught(block_header(payload_block(hole)), 1U << bit);
        expect_caught(tag_before(block), 1U << bit);
        expect_caught(hole, 1U << bit);
        expect_caught(&later_hole[1], 1U << bit); /* its link back */
        expect_caught(tag_before(payload_block(kept)), 1U << bit);
        expect_caught(memlib_break() - sizeof(tag_t), 1U << bit);
    }
    expect_caught(tag_before(block_next(block)), TAG_ALLOCATED);
    expect_caught(tag_before(block_next(block)), 1U << 20); /* more slots than fit */
    expect_caught(&holder[0], 8);
    expect_caught(&holder[1], 1U << 30);
    expect_caught(&holder[0], (tag_t)((uintptr_t)kept ^ (uintptr_t)hole));
    expect_caught(&roots[0], (tag_t)((uintptr_t)holder ^ (uintptr_t)hole));
}

TEST(only_garbage_may_refer_to_a_block_that_is_gone)
{
    for (int moves = 0; moves < 2; moves++) {
        roots[1] = mm_malloc(16);
        void **holder = prepend(&roots[0], 2, 0);
        holder[1] = roots[1];
        prepend(&roots[0], 2, 0);
        roots[1] = mm_realloc(roots[1], moves ? 1000 : 0);
        assert_false(mm_check());
        roots[0] = NULL;
        assert_true(mm_check());
        gc();
    }
}

TEST(the_checker_sees_damage_during_a_sweep)
{
    struct block *survivor = survivor_awaiting_sweep(), *map = survivor;
    while (block_payload(block_next(map)) != memlib_break())
        map = block_next(map);
    expect_caught(block_header(survivor), TAG_MARKED);
    expect_caught(block_header(block_next(survivor)), TAG_MARKED);
    expect_caught(block_header(map), 16);
    size_t place = (size_t)((char *)survivor - (char *)mem_heap_lo()) / BLOCK_ALIGNMENT;
    expect_caught((tag_t *)block_payload(map) + place / 32, 1U << place % 32);
    place = (size_t)((char *)map - (char *)mem_heap_lo()) / BLOCK_ALIGNMENT;
    expect_caught((tag_t *)block_payload(map) + place / 32, 1U << place % 32);
}

#define ON_A_NEW_HEAP(test) cmocka_unit_test_setup(test, start_heap)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_A_NEW_HEAP(an_empty_heap_is_one_free_block),
        ON_A_NEW_HEAP(marks_are_the_second_bit_of_a_header_until_the_sweep),
        ON_A_NEW_HEAP(statistics_add_up),
        ON_A_NEW_HEAP(only_survivors_are_live),
        ON_A_NEW_HEAP(only_slots_keep_a_block_alive),
        ON_A_NEW_HEAP(a_cycle_lives_and_dies_as_one),
        ON_A_NEW_HEAP(a_chain_of_five_million_blocks),
        ON_A_NEW_HEAP(a_block_with_a_million_slots),
        ON_A_NEW_HEAP(marking_leaves_a_deep_graph_as_it_was),
        ON_A_NEW_HEAP(garbage_does_not_grow_the_heap_far),
        ON_A_NEW_HEAP(collects_before_it_is_out_of_memory),
        ON_A_NEW_HEAP(impossible_requests_fail),
        ON_A_NEW_HEAP(a_block_may_be_larger_than_one_sbrk),
        ON_A_NEW_HEAP(calloc_clears_what_garbage_left),
        ON_A_NEW_HEAP(realloc_stays_in_place_where_it_can),
        ON_A_NEW_HEAP(the_checker_sees_damage),
        ON_A_NEW_HEAP(only_garbage_may_refer_to_a_block_that_is_gone),
        ON_A_NEW_HEAP(the_checker_sees_damage_during_a_sweep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
