/* Random programs on the collector, against a model that knows what each block should hold. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "collector.h"
#include "memlib.h"
#include "memlib_control.h"
#include "mm.h"

enum { ROOTS = 48, STEPS = 2500, SEEDS = 24, MOST_SLOTS = 9, NONE = 0 };

/* An object's number is the step that made it, counted from 1. */
static struct object {
    void **payload;
    size_t size, slots;
    int targets[MOST_SLOTS];
    bool reached, ever_referenced;
} objects[STEPS + 1];

static int held[ROOTS];
static void *roots[ROOTS];
static uint64_t random_state;

static size_t below(size_t bound)
{
    random_state = random_state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (size_t)(random_state >> 33) % bound;
}

static size_t random_size(void)
{
    static const size_t bounds[] = {9, 25, 25, 90, 90, 90, 700, 12000};
    return below(bounds[below(sizeof bounds / sizeof *bounds)]);
}

static void hold(size_t root, int number)
{
    held[root] = number;
    roots[root] = objects[number].payload;
}

static void fill(int number)
{
    const struct object *object = &objects[number];
    memset(object->payload + object->slots, number, object->size - object->slots * sizeof(void *));
}

static void expect_intact(int number)
{
    const struct object *object = &objects[number];
    for (size_t slot = 0; slot < object->slots; slot++)
        assert_ptr_equal(object->payload[slot], objects[object->targets[slot]].payload);
    size_t offset = object->slots * sizeof(void *);
    while (offset < object->size && ((uint8_t *)object->payload)[offset] == (uint8_t)number)
        offset++;
    assert_int_equal(offset, object->size);
}

static size_t reach(int number)
{
    struct object *object = &objects[number];
    if (number == NONE || object->reached)
        return 0;
    object->reached = true;
    expect_intact(number);
    size_t count = 1;
    for (size_t slot = 0; slot < object->slots; slot++)
        count += reach(object->targets[slot]);
    return count;
}

/* Checks every reachable object, and counts them. */
static size_t reach_all(void)
{
    size_t count = 0;
    for (int number = 1; number <= STEPS; number++)
        objects[number].reached = false;
    for (size_t root = 0; root < ROOTS; root++)
        count += reach(held[root]);
    return count;
}

static uint64_t blocks_in_use(void)
{
    struct gc_stats stats;
    gc_get_stats(&stats);
    return stats.blocks_in_use;
}

static void allocate(size_t root, int number)
{
    struct object object = {.size = random_size()};
    size_t kind = below(8), alignment = kind == 0 ? (size_t)1 << below(11) : 1;
    uint64_t collections = gc_collections();
    if (kind == 0) {
        object.payload = mm_memalign(alignment, object.size);
    } else if (kind == 1) {
        object.payload = mm_malloc(object.size);
    } else {
        size_t room = object.size / sizeof(void *);
        object.slots = below((room < MOST_SLOTS ? room : MOST_SLOTS) + 1);
        object.payload = gc_malloc(object.size, object.slots);
    }
    if (!object.payload) {
        assert_true(gc_collections() > collections);
        assert_int_equal(blocks_in_use(), reach_all());
        return;
    }
    assert_int_equal((uintptr_t)object.payload % alignment, 0);
    assert_int_equal((uintptr_t)object.payload % mm_alignment(), 0);
    objects[number] = object;
    fill(number);
    expect_intact(number);
    hold(root, number);
}

static void resize(size_t root)
{
    struct object *object = &objects[held[root]];
    size_t size = 1 + (below(2) ? object->size + below(40) : random_size());
    if (below(2))
        roots[root] = NULL; /* the call itself must keep the block alive */
    void **payload = mm_realloc(object->payload, size);
    if (payload) {
        object->payload = payload;
        if (object->slots > size / sizeof(void *))
            object->size = (object->slots = size / sizeof(void *)) * sizeof(void *);
        else if (object->size > size)
            object->size = size;
        expect_intact(held[root]);
        object->size = size;
        fill(held[root]);
    }
    hold(root, held[root]);
}

static void step(int number)
{
    size_t root = below(ROOTS), other = below(ROOTS), action = below(200);
    struct object *object = &objects[held[root]];
    size_t slot = object->slots ? below(object->slots) : 0;
    bool sole_reference = held[root] != NONE && !object->ever_referenced;
    if (action < 1) {
        gc();
        assert_int_equal(blocks_in_use(), reach_all());
    } else if (action < 10) {
        hold(root, NONE);
    } else if (action < 13 && sole_reference) {
        mm_free(object->payload);
        hold(root, NONE);
    } else if (action < 25 && sole_reference) {
        resize(root);
    } else if (action < 35 && object->slots) {
        hold(other, object->targets[slot]);
    } else if (action < 150 && object->slots) {
        object->targets[slot] = held[other];
        object->payload[slot] = roots[other];
        objects[held[other]].ever_referenced = true;
    } else {
        allocate(root, number);
    }
}

static void run_programs(size_t heap_limit)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        assert_int_equal(mem_reserve(heap_limit), heap_limit);
        memset(mem_sbrk((intptr_t)heap_limit), 0xaf, heap_limit);
        mem_reset_brk();
        assert_int_equal(mm_init(), 0);
        gc_set_roots(roots, ROOTS);
        random_state = seed;
        for (size_t root = 0; root < ROOTS; root++)
            hold(root, NONE);

        for (int number = 1; number <= STEPS; number++) {
            uint64_t collections = gc_collections();
            step(number);
            if (!mm_check())
                fail_msg("seed %d, step %d: mm_check fails", (int)seed, number);
            if (gc_collections() != collections)
                reach_all();
        }
        assert_true(blocks_in_use() >= reach_all());
        assert_true(gc_collections() > 10);
    }
    mem_deinit();
}

static void keeps_exactly_what_is_reachable(void **state)
{
    (void)state;
    run_programs(1 << 20);
}

static void does_so_when_memory_is_short(void **state)
{
    (void)state;
    run_programs(30000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_exactly_what_is_reachable),
        cmocka_unit_test(does_so_when_memory_is_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
