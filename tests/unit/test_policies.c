/* Each policy puts blocks where its name says. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "driver/base/memory.h"
#include "memlib.h"
#include "tests/unit/loaded_allocator.h"

#include <cmocka.h>

static const char *const tagged[] = {"implicit", "explicit", "segregated"};
static struct loaded_allocator mm;
static char *holes[4];

/* Four holes with a wall after each. The lowest is freed first. */
static void dig_holes(const char *name)
{
    static const size_t sizes[] = {400, 600, 200, 300};
    mm = allocator_start(name);
    for (size_t i = 0; i < COUNT_OF(holes); i++) {
        holes[i] = mm.malloc(sizes[i]);
        mm.malloc(8);
    }
    for (size_t i = 0; i < COUNT_OF(holes); i++)
        mm.free(holes[i]);
}

static void fit_and_order_choose_the_hole(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t hole;
    } cases[] = {
        {"implicit", 0},    {"implicit+FIT_BEST+STEP_0", 2},
        {"explicit", 3},    {"explicit+FIT_BEST+ORDER_ADDRESS", 2},
        {"segregated", 2},  {"address-ordered", 0},
        {"simple-list", 0}, {"simple-list+FIT_BEST", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        dig_holes(cases[i].name);
        assert_ptr_equal(mm.malloc(150), holes[cases[i].hole]);
    }
}

static void next_fit_carries_on_from_the_last_block(void **state)
{
    (void)state;
    static const char *const names[] = {"implicit+FIT_NEXT", "explicit+FIT_NEXT+ORDER_ADDRESS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        dig_holes(names[i]);
        assert_true((char *)mm.malloc(2200) > holes[3]);
        assert_ptr_equal(mm.malloc(504), holes[1]);
        assert_ptr_equal(mm.malloc(8), holes[1] + 512);
    }
}

static void neighbours_merge_unless_that_is_off(void **state)
{
    (void)state;
    static const char *const names[] = {
        "implicit",           "explicit",    "segregated",
        "address-ordered",    "simple-list", "address-ordered+MERGE_OFF+STEP_0",
        "explicit+MERGE_OFF",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        mm = allocator_start(names[i]);
        void *low = mm.malloc(100), *middle = mm.malloc(100), *high = mm.malloc(100);
        mm.malloc(8);
        mm.free(low);
        mm.free(high);
        mm.free(middle);
        assert_int_equal(mm.malloc(300) == low, i < 4);
    }
}

static void the_heap_grows_by_the_step_or_by_what_is_lacking(void **state)
{
    (void)state;
    mm = allocator_start("explicit+STEP_1000000");
    mm.malloc(8);
    assert_int_equal(mem_heapsize(), 16 + 1000000);

    mm = allocator_start("segregated");
    mm.free(mm.malloc(1000));
    mm.malloc(1600 - 8);
    assert_int_equal(mem_heapsize(), 16 + 1600);
}

static void realloc_uses_the_space_around_a_block(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(tagged); i++) {
        mm = allocator_start(tagged[i]);
        char *low = mm.malloc(200), *middle = mm.malloc(200), *high = mm.malloc(200);
        char *last = mm.malloc(200);
        assert_ptr_equal(mm.realloc(last, 100000), last);
        mm.free(high);
        assert_ptr_equal(mm.realloc(middle, 400), middle);
        mm.free(low);
        assert_ptr_equal(mm.realloc(middle, 600), low);
        assert_ptr_equal(mm.realloc(low, 200), low);
        assert_ptr_equal(mm.malloc(400), middle);
    }
}

static void explicit_has_the_layout_of_csci_380(void **state)
{
    (void)state;
    mm = allocator_start("explicit");
    uint32_t *first = mm.malloc(1), *second = mm.malloc(24), *third = mm.malloc(25);
    assert_int_equal(mm.alignment(), 16);
    assert_int_equal(first[-1], 32 | 1);
    assert_int_equal(first[6], 32 | 1);
    assert_ptr_equal(second, first + 8);
    assert_int_equal(third[-1], 48 | 1);

    mm.malloc(1);
    mm.free(first);
    mm.free(third);
    assert_int_equal(first[-1], 32);
    assert_ptr_equal(((void **)third)[0], first);
    assert_ptr_equal(((void **)first)[1], third);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fit_and_order_choose_the_hole),
        cmocka_unit_test(next_fit_carries_on_from_the_last_block),
        cmocka_unit_test(neighbours_merge_unless_that_is_off),
        cmocka_unit_test(the_heap_grows_by_the_step_or_by_what_is_lacking),
        cmocka_unit_test(realloc_uses_the_space_around_a_block),
        cmocka_unit_test(explicit_has_the_layout_of_csci_380),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
