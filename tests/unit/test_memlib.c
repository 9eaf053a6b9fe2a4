#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "memlib.h"
#include "memlib_control.h"
#include "tests/unit/testing.h"

#define GIGABYTE ((intptr_t)1 << 30)

static bool faults(const volatile char *address)
{
    int status;
    if (fork() == 0) {
        signal(SIGSEGV, SIG_DFL);
        (void)*address;
        _exit(0);
    }
    wait(&status);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

static void the_heap_grows_to_its_limit_and_no_further(void **state)
{
    (void)state;
    assert_int_equal(mem_reserve(10000), 10000);
    char *start = mem_sbrk(9999);
    assert_ptr_equal(start, mem_heap_lo());
    assert_ptr_equal(mem_heap_hi(), start + 9998);
    assert_ptr_equal(mem_sbrk(2), (void *)-1);
    assert_int_equal(errno, ENOMEM);
    assert_int_equal(mem_refused_request(), 2);
    assert_ptr_equal(mem_sbrk(-1), (void *)-1);
    assert_ptr_equal(mem_sbrk(INTPTR_MAX), (void *)-1);
    assert_ptr_equal(mem_sbrk(1), start + 9999);
    assert_int_equal(mem_heapsize(), 10000);

    mem_reset_brk();
    mem_set_limit(100);
    assert_int_equal(mem_refused_request(), 0);
    assert_ptr_equal(mem_sbrk(101), (void *)-1);
    assert_ptr_equal(mem_sbrk(100), start);
}

static void sizes_are_64_bit(void **state)
{
    (void)state;
    mem_reserve(40 * GIGABYTE);
    char *start = mem_sbrk(36 * GIGABYTE + 24);
    assert_int_equal(mem_heapsize(), 36 * GIGABYTE + 24);
    mem_write(start + 36 * GIGABYTE, 0x1122334455, 4);
    assert_int_equal(mem_read(start + 36 * GIGABYTE, 8), 0x22334455);
}

static void guard_pages_lie_on_both_sides(void **state)
{
    (void)state;
    mem_reserve(1 << 20);
    char *start = mem_sbrk(1 << 16);
    assert_false(faults(start));
    assert_true(faults(start - 1));
    assert_true(faults(start + (1 << 16) + MEM_SLACK + mem_pagesize()));
}

static void mem_init_keeps_a_heap_that_exists(void **state)
{
    (void)state;
    mem_deinit();
    mem_init();
    mem_sbrk(48);
    mem_init();
    assert_int_equal(mem_heapsize(), 48);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_grows_to_its_limit_and_no_further),
        cmocka_unit_test(sizes_are_64_bit),
        cmocka_unit_test(guard_pages_lie_on_both_sides),
        cmocka_unit_test(mem_init_keeps_a_heap_that_exists),
    };
    return cmocka_run_group_tests_name("memlib", tests, NULL, NULL);
}
