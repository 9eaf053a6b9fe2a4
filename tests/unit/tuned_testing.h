/* A fresh heap for each test of tuned, and a seeded source of sizes. */
#ifndef TESTS_TUNED_TESTING_H
#define TESTS_TUNED_TESTING_H

#include <string.h>

#include "allocators/tuned.h"
#include "driver/trace/random.h"
#include "memlib.h"
#include "memlib_control.h"
#include "tests/unit/testing.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

static void *blocks[1 << 20];
static uint64_t seed;

static size_t between(size_t low, size_t high)
{
    return low + random_below(&seed, high - low + 1);
}

static void start(size_t limit, void (*watcher)(size_t, size_t), intptr_t offset)
{
    assert_int_equal(mem_reserve(limit), limit);
    mem_watch(watcher);
    mem_sbrk(offset);
    assert_int_equal(mm_init(), 0);
    memset(blocks, 0, sizeof blocks);
}

static int start_plainly(void **state)
{
    (void)state;
    seed = 1;
    start(GIB, NULL, 0);
    return 0;
}

/* Replaces large blocks of random sizes until they wait by class. Returns the peak payload. */
static inline size_t churn_large_blocks(size_t count, size_t steps)
{
    static size_t sizes[1000];
    size_t payload = 0, peak = 0;
    for (size_t step = 0; step < count + steps; step++) {
        size_t i = step < count ? step : between(0, count - 1);
        if (step >= count) {
            mm_free(blocks[i]);
            payload -= sizes[i];
        }
        payload += sizes[i] = between(KIB, 16 * KIB);
        blocks[i] = mm_malloc(sizes[i]);
        peak = payload > peak ? payload : peak;
    }
    return peak;
}

static inline void free_in_random_order(size_t count)
{
    for (; count > 0; count--) {
        size_t victim = between(0, count - 1);
        mm_free(blocks[victim]);
        blocks[victim] = blocks[count - 1];
    }
}

#define TEST(name) cmocka_unit_test_setup(name, start_plainly)

#endif
