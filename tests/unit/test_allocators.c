/* Every manual allocator and variant keeps the contract in mm.h. */
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/trace/random.h"
#include "memlib.h"
#include "memlib_control.h"
#include "tests/unit/loaded_allocator.h"

#include <cmocka.h>

enum { BLOCKS = 64, STEPS = 1200, SEEDS = 6, JUNK = 0xa5 };

static const char *const names[] = {
    "implicit",
    "explicit",
    "segregated",
    "tuned",
    "address-ordered",
    "simple-list",
    "implicit+FIT_NEXT",
    "implicit+FIT_BEST+STEP_0",
    "implicit+FIT_NEXT+MERGE_OFF",
    "explicit+FIT_NEXT",
    "explicit+FIT_NEXT+ORDER_ADDRESS",
    "explicit+FIT_BEST+ORDER_ADDRESS",
    "explicit+MERGE_OFF",
    "explicit+STEP_1000000",
    "segregated+FIT_FIRST+CLASSES_DOUBLING",
    "segregated+ORDER_ADDRESS+MERGE_OFF",
    "address-ordered+MERGE_OFF+STEP_0",
    "simple-list+FIT_BEST",
};

static const char *name;
static struct loaded_allocator mm;
static uint64_t seed;

/* The model: each live block holds `size` bytes of `noise`, from `pattern` on. */
static struct model_block {
    unsigned char *payload;
    size_t size, pattern;
} blocks[BLOCKS];
static unsigned char noise[1 << 15];
static const unsigned char zeros[sizeof noise];

static void fill_with_junk(size_t old_size, size_t new_size)
{
    memset((char *)mem_heap_lo() + old_size, JUNK, new_size - old_size);
}

static int start(void **state)
{
    (void)state;
    mm = allocator_start(name);
    return 0;
}

static size_t random_size(void)
{
    static const size_t bounds[] = {9, 40, 40, 130, 130, 600, 2500, sizeof noise / 2};
    return 1 + random_below(&seed, bounds[random_below(&seed, COUNT_OF(bounds))]);
}

static void expect_intact(const struct model_block *block, const void *payload, size_t size)
{
    assert_true(size == 0 || memcmp(payload, noise + block->pattern, size) == 0);
}

static void adopt(struct model_block *block, unsigned char *payload, size_t size, size_t alignment)
{
    assert_int_equal((uintptr_t)payload % alignment, 0);
    assert_int_equal((uintptr_t)payload % mm.alignment(), 0);
    assert_in_range(payload, mem_heap_lo(), (uintptr_t)mem_heap_hi() + 1 - size);
    for (const struct model_block *other = blocks; other < blocks + BLOCKS; other++)
        if (other != block && other->payload)
            assert_true(payload + size <= other->payload ||
                        other->payload + other->size <= payload);
    *block = (struct model_block){payload, size, random_below(&seed, sizeof noise / 2)};
    memcpy(payload, noise + block->pattern, size);
}

/* False if the allocator was out of memory. */
static bool random_op(void)
{
    struct model_block *block = &blocks[random_below(&seed, BLOCKS)];
    size_t size = random_size(), alignment = 1, choice = random_below(&seed, 8);
    unsigned char *payload;
    expect_intact(block, block->payload, block->size);
    if (block->payload && choice >= 3) {
        if (choice == 3)
            assert_null(mm.realloc(block->payload, 0));
        else
            mm.free(block->payload);
        *block = (struct model_block){0};
        return true;
    }
    if (block->payload || choice == 0) {
        payload = mm.realloc(block->payload, size);
        if (payload)
            expect_intact(block, payload, size < block->size ? size : block->size);
    } else if (choice == 1) {
        payload = mm.calloc(1, size);
        assert_true(!payload || memcmp(payload, zeros, size) == 0);
    } else if (choice == 2) {
        alignment = (size_t)1 << random_below(&seed, 13);
        payload = mm.memalign(alignment, size);
    } else {
        payload = mm.malloc(size);
    }
    if (payload)
        adopt(block, payload, size, alignment);
    return payload != NULL;
}

/* Returns how many requests failed. Each run starts on a heap that is dirty and out of line. */
static size_t run_model(uint64_t run, size_t limit)
{
    seed = run;
    memset(blocks, 0, sizeof blocks);
    mem_reset_brk();
    mem_set_limit(limit);
    mem_watch(fill_with_junk);
    mem_sbrk((intptr_t)run * 3);
    assert_int_equal(mm.init(), 0);
    size_t failures = 0;
    for (int step = 0; step < STEPS; step++) {
        failures += !random_op();
        assert_true(mm.check());
    }
    for (struct model_block *block = blocks; block < blocks + BLOCKS; block++) {
        expect_intact(block, block->payload, block->size);
        mm.free(block->payload);
        assert_true(mm.check());
    }
    return failures;
}

static void random_calls_match_the_model(void **state)
{
    (void)state;
    for (uint64_t run = 0; run < SEEDS; run++)
        assert_int_equal(run_model(run, SIZE_MAX), 0);
}

static void running_out_of_heap_harms_nothing(void **state)
{
    (void)state;
    for (uint64_t run = 0; run < SEEDS; run++)
        assert_in_range(run_model(run, 30000 + 5001 * run), 1, STEPS * 3 / 4);
}

static void zero_bytes_can_be_freed(void **state)
{
    (void)state;
    mm.free(NULL);
    void *empty[] = {mm.malloc(0), mm.calloc(0, 8), mm.calloc(8, 0), mm.memalign(64, 0),
                     mm.realloc(NULL, 0)};
    for (size_t i = 0; i < COUNT_OF(empty); i++) {
        assert_true(mm.check());
        mm.free(empty[i]);
    }
    assert_true(mm.check());
}

static void impossible_requests_fail_and_change_nothing(void **state)
{
    (void)state;
    static const size_t bases[] = {SIZE_MAX, SIZE_MAX / 2 + 40, (size_t)UINT32_MAX + 80};
    char *kept = memcpy(mm.malloc(100), noise, 100);
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        for (size_t size = bases[i]; size > bases[i] - 80; size--) {
            assert_null(mm.malloc(size));
            assert_null(mm.calloc(1, size));
            assert_null(mm.memalign(64, size));
            assert_null(mm.realloc(kept, size));
        }
    }
    assert_null(mm.calloc(SIZE_MAX / 2 + 2, 2));
    assert_null(mm.calloc((size_t)1 << 32, (size_t)1 << 32));
    assert_null(mm.memalign(SIZE_MAX / 2 + 1, 8));
    assert_null(mm.memalign(0, 8));
    assert_null(mm.memalign(3, 8));
    assert_null(mm.memalign(48, 8));
    assert_memory_equal(kept, noise, 100);
    assert_true(mm.check());
}

static void expect_classic_step(size_t old_size, size_t new_size)
{
    assert_in_range(new_size - old_size, 1, INT_MAX);
}

/* Together the two are more than a 4-byte tag holds. The second may be refused. */
static void huge_blocks_fit_int_steps_and_tags(void **state)
{
    (void)state;
    size_t size = (size_t)3 << 30;
    assert_int_equal(mem_reserve(4 * size), 4 * size);
    mem_watch(expect_classic_step);
    assert_int_equal(mm.init(), 0);
    char *first = mm.malloc(size), *second = mm.malloc(size);
    assert_non_null(first);
    assert_true(!second || second >= first + size || first >= second + size);
    first[0] = first[size - 1] = 1;
    assert_true(mm.check());
    mm.free(first);
    mm.free(second);
    assert_true(mm.check());
    assert_non_null(mm.malloc(size));
    assert_true(mm.check());
}

static void memory_may_run_out_between_two_steps(void **state)
{
    (void)state;
    mem_set_limit((size_t)5 << 29);
    assert_null(mm.malloc((size_t)3 << 30));
    assert_true(mm.check());
    assert_non_null(mm.malloc(1000));
    assert_true(mm.check());
}

static void init_reports_a_full_heap(void **state)
{
    (void)state;
    mem_reset_brk();
    mem_set_limit(0);
    assert_true(mm.init() == -1 || !mm.malloc(1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(random_calls_match_the_model, start),
        cmocka_unit_test_setup(running_out_of_heap_harms_nothing, start),
        cmocka_unit_test_setup(zero_bytes_can_be_freed, start),
        cmocka_unit_test_setup(impossible_requests_fail_and_change_nothing, start),
        cmocka_unit_test_setup(huge_blocks_fit_int_steps_and_tags, start),
        cmocka_unit_test_setup(memory_may_run_out_between_two_steps, start),
        cmocka_unit_test_setup(init_reports_a_full_heap, start),
    };
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (unsigned char)random_next(&seed);
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        name = names[i];
        print_message("%s\n", name);
        failures += cmocka_run_group_tests_name(name, tests, NULL, NULL);
    }
    return failures != 0;
}
