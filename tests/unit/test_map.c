#include "driver/trace/held.h"
#include "driver/trace/map.h"
#include "tests/unit/testing.h"

enum { KEYS = 20000 };

static void map_agrees_with_an_array(void **state)
{
    (void)state;
    static uint64_t model[KEYS]; /* 0: absent */
    struct map map = {0};
    uint64_t random = 1, key, value, present = 0;
    for (uint64_t step = 1; step < 300000; step++) {
        uint64_t i = random_below(&random, KEYS);
        key = i << 44;
        const uint64_t *found = map_find(&map, key);
        assert_int_equal(found ? *found : 0, model[i]);
        present -= model[i] != 0;
        if (random_below(&random, 5) < 3) {
            assert_int_equal(*map_add(&map, key), model[i]);
            *map_add(&map, key) = model[i] = step;
            present++;
        } else {
            value = 0;
            assert_int_equal(map_remove(&map, key, &value), model[i] != 0);
            assert_int_equal(value, model[i]);
            model[i] = 0;
        }
    }
    assert_int_equal(map.count, present);
    assert_null(map_find(&map, MAP_NO_KEY));
    for (size_t cursor = 0; map_next(&map, &cursor, &key, &value); present--)
        assert_int_equal(value, model[key >> 44]);
    assert_int_equal(present, 0);
    map_release(&map);
}

/* Ids that start out sparse come within the array as it grows. */
static void held_ids_agree_with_an_array(void **state)
{
    (void)state;
    static uint32_t model[KEYS]; /* the cell plus 1 */
    struct held held = {0};
    uint64_t random = 2;
    for (uint32_t step = 0; step < 200000; step++) {
        uint64_t i = random_below(&random, KEYS), id = i % 7 ? 3 * i : i << 40;
        assert_int_equal(held_find(&held, id), model[i] - 1);
        if (model[i])
            assert_int_equal(held_remove(&held, id), model[i] - 1);
        else
            held_add(&held, id, step);
        model[i] = model[i] ? 0 : step + 1;
    }
    assert_int_equal(held_remove(&held, UINT64_MAX), NO_CELL);
    assert_in_range(held.dense_length, 2 * KEYS, 4 * KEYS);
    held_release(&held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(map_agrees_with_an_array),
                                       cmocka_unit_test(held_ids_agree_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
