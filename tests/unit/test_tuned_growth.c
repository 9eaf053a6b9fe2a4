/* tuned on blocks that are resized, and the map that may be in their way. */
#include "tests/unit/tuned_testing.h"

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

static void a_long_block_is_not_copied_just_to_join_holes(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++)
        blocks[i] = mm_malloc(32 * KIB);
    mm_free(blocks[0]);
    mm_free(blocks[2]);
    mm_malloc(48 * KIB); /* merges what is pending */
    assert_ptr_equal(mm_realloc(blocks[1], 40 * KIB), blocks[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(blocks_that_grow_and_are_freed_strand_nothing),
        TEST(blocks_that_grow_in_a_busy_heap_are_rarely_copied),
        TEST(a_block_that_grows_between_two_holes_leaves_one),
        TEST(what_small_shrinks_give_back_is_used_again),
        TEST(a_growing_block_is_rarely_copied),
        TEST(the_map_makes_way_for_a_growing_block),
        TEST(the_map_makes_way_for_a_large_request),
        TEST(a_long_block_is_not_copied_just_to_join_holes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
