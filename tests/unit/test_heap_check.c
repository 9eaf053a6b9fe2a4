/* mm_check finds each kind of damage, and survives it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "core/free_list.h"
#include "cs170/records.h"
#include "driver/base/memory.h"
#include "memlib.h"
#include "tests/unit/loaded_allocator.h"

#include <cmocka.h>

enum { BLOCKS = 7 };

static const char *const tagged[] = {"implicit", "explicit", "segregated"};
static const char *const linked[] = {"explicit", "segregated"};
static struct loaded_allocator mm;
static void *payloads[BLOCKS];

/* Blocks 1, 3 and 5 are free, and the others in use. */
static void build_heap(const char *name)
{
    mm = allocator_start(name);
    for (size_t i = 0; i < BLOCKS; i++)
        payloads[i] = mm.calloc(1, 104);
    for (size_t i = 1; i < BLOCKS; i += 2)
        mm.free(payloads[i]);
    assert_true(mm.check());
}

static struct block *block(size_t i)
{
    return payload_block(payloads[i]);
}

static void expect_each_flipped_bit_found(void *field, size_t bytes)
{
    for (size_t bit = 0; bit < 8 * bytes; bit++) {
        unsigned char *byte = (unsigned char *)field + bit / 8, sound = *byte;
        *byte ^= (unsigned char)(1 << bit % 8);
        assert_false(mm.check());
        *byte = sound;
        assert_true(mm.check());
    }
}

static void a_changed_tag_or_fence(void **state)
{
    (void)state;
    for (size_t a = 0; a < COUNT_OF(tagged); a++) {
        build_heap(tagged[a]);
        for (size_t i = 0; i < BLOCKS; i++)
            expect_each_flipped_bit_found(tag_before(block(i)), BOTH_TAGS);
        expect_each_flipped_bit_found(memlib_break() - BOTH_TAGS, BOTH_TAGS);
    }
}

static void a_stray_flag_in_both_tags(void **state)
{
    (void)state;
    for (size_t a = 0; a < COUNT_OF(tagged); a++) {
        build_heap(tagged[a]);
        block_set(block(2), block_size(block(2)), TAG_ALLOCATED | TAG_MARKED);
        assert_false(mm.check());
    }
}

static void free_neighbours_that_were_not_merged(void **state)
{
    (void)state;
    build_heap("implicit");
    block_set(block(2), block_size(block(2)), TAG_FREE);
    assert_false(mm.check());
}

static void a_heap_that_ends_short_of_the_break(void **state)
{
    (void)state;
    for (size_t a = 0; a < COUNT_OF(tagged); a++) {
        build_heap(tagged[a]);
        mem_sbrk(16);
        assert_false(mm.check());
    }
}

static void a_changed_link(void **state)
{
    (void)state;
    for (size_t a = 0; a < COUNT_OF(linked); a++) {
        build_heap(linked[a]);
        for (size_t i = 1; i < BLOCKS; i += 2)
            expect_each_flipped_bit_found(payloads[i], sizeof(struct link));
    }
}

static void a_list_that_does_not_match_the_free_blocks(void **state)
{
    (void)state;
    for (size_t a = 0; a < COUNT_OF(linked); a++) {
        build_heap(linked[a]);
        list_remove(block(3));
        assert_false(mm.check());

        build_heap(linked[a]);
        block_set(block(3), block_size(block(3)), TAG_ALLOCATED);
        assert_false(mm.check());

        build_heap(linked[a]);
        ((struct link *)payloads[1])->next = payloads[5];
        assert_false(mm.check());

        /* As many blocks as there should be, but one is a look-alike inside a payload. */
        build_heap(linked[a]);
        struct block *fake = block_at(block(2), BLOCK_ALIGNMENT);
        block_set(fake, MIN_LINKED_BLOCK, TAG_FREE);
        list_insert(list_remove(block(3)), fake);
        assert_false(mm.check());
    }
}

static void a_list_out_of_address_order(void **state)
{
    (void)state;
    build_heap("explicit+FIT_BEST+ORDER_ADDRESS");
    list_remove(block(1));
    list_insert(payloads[3], block(1));
    assert_false(mm.check());
}

static void a_block_in_the_wrong_size_class(void **state)
{
    (void)state;
    build_heap("segregated");
    size_t size = block_size(block(1)), moved = BLOCK_ALIGNMENT;
    block_set(block(1), size + moved, TAG_FREE);
    block_set(block_next(block(1)), size - moved, TAG_ALLOCATED);
    assert_false(mm.check());
}

static void a_changed_record(void **state)
{
    (void)state;
    build_heap("address-ordered");
    for (size_t i = 0; i < BLOCKS; i++) {
        struct record *record = record_of(payloads[i]);
        expect_each_flipped_bit_found(&record->size, sizeof record->size);
        expect_each_flipped_bit_found(&record->buffer, sizeof record->buffer);
        if (i % 2)
            expect_each_flipped_bit_found(record, offsetof(struct record, size));
    }
}

static void a_changed_simple_header(void **state)
{
    (void)state;
    build_heap("simple-list");
    for (size_t i = 0; i < BLOCKS; i++) {
        char *header = (char *)payloads[i] - 32;
        /* A size that is slightly off, or a flipped flag, still describes a sound heap. */
        expect_each_flipped_bit_found(header + 1, sizeof(size_t) - 1 + sizeof(void *));
        expect_each_flipped_bit_found(header + 17, sizeof(int) - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_tag_or_fence),
        cmocka_unit_test(a_stray_flag_in_both_tags),
        cmocka_unit_test(free_neighbours_that_were_not_merged),
        cmocka_unit_test(a_heap_that_ends_short_of_the_break),
        cmocka_unit_test(a_changed_link),
        cmocka_unit_test(a_list_that_does_not_match_the_free_blocks),
        cmocka_unit_test(a_list_out_of_address_order),
        cmocka_unit_test(a_block_in_the_wrong_size_class),
        cmocka_unit_test(a_changed_record),
        cmocka_unit_test(a_changed_simple_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
