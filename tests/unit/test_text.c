#include <stdlib.h>

#include "driver/base/text.h"
#include "tests/unit/testing.h"

static void expect(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

static void control_characters_and_stray_bytes_are_spelled_out(void **state)
{
    (void)state;
    expect(text_printable("caf\xc3\xa9 \x1b[2J\n"), "caf\xc3\xa9 \\x1b[2J\\x0a");
    expect(text_printable("\xff\xc2\x9b\xc3"), "\\xff\\xc2\\x9b\\xc3");
}

static void a_shell_word_is_quoted_only_when_needed(void **state)
{
    (void)state;
    expect(text_shell_word("dir/mm.c:N=2"), "dir/mm.c:N=2");
    expect(text_shell_word("it's `x`"), "'it'\\''s `x`'");
    expect(text_shell_word(""), "''");
}

static void sizes_take_units(void **state)
{
    (void)state;
    const struct {
        const char *text;
        uint64_t bytes;
    } good[] = {{"4096", 4096},
                {"20M", 20 << 20},
                {"20mib", 20 << 20},
                {"1.5 GB", 3 << 29},
                {"7 B", 7},
                {"1T", UINT64_C(1) << 40},
                {"18446744073709551615", UINT64_MAX}};
    const char *const bad[] = {"", "-1", "M", "1.5", "20X", "20Mi", "16E", "nan", "1,5G"};
    uint64_t bytes;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_true(text_to_size(good[i].text, &bytes));
        assert_int_equal(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(text_to_size(bad[i], &bytes));
    assert_string_equal(size_text(1023).text, "1023 B");
    assert_string_equal(size_text((1 << 20) - 1).text, "1.0 MiB");
    assert_string_equal(size_text(UINT64_MAX).text, "16.0 EiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(a_shell_word_is_quoted_only_when_needed),
        cmocka_unit_test(sizes_take_units),
    };
    return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
