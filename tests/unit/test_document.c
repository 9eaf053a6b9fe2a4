#include <stdlib.h>
#include <string.h>

#include "driver/base/document.h"
#include "tests/unit/testing.h"

static struct arena arena;
static struct error error;

static int release(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

static const struct node *parse(const char *text)
{
    return document_parse("a.yaml", text, strlen(text), &arena, &error);
}

static void expect_refusal(const char *text, const char *message)
{
    assert_null(parse(text));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_string_equal(error.message, message);
}

static void reads_a_tree_with_its_lines(void **state)
{
    (void)state;
    const struct node *root = parse("# note\nHeap-Limit: 20M\nlist:\n  - &x {a: 1}\n  - *x\n");
    uint64_t size = 0;
    assert_true(node_size(node_get(root, "heap_limit"), &size, &error));
    assert_int_equal(size, 20 << 20);
    const struct node *list = node_get(root, "list");
    assert_int_equal(list->line, 3);
    assert_int_equal(list->child_count, 2);
    assert_string_equal(node_get(&list->children[1], "a")->text, "1");
    assert_null(node_get(list, "a"));
}

static void reads_files_as_editors_save_them(void **state)
{
    (void)state;
    static const char *const same[] = {"a: 1", "\357\273\277a: 1\n", "\r\nA:\t1 \r\n\r\n",
                                       "---\na: \"1\"\n...\n"};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(node_get(parse(same[i]), "a")->text, "1");
    static const char utf16[] = {'\xff', '\xfe', 'a', 0, ':', 0, ' ', 0, '1', 0};
    assert_string_equal(
        node_get(document_parse("a.yaml", utf16, sizeof utf16, &arena, &error), "a")->text, "1");

    static const char *const empty[] = {"", "# nothing\n", "---\n"};
    for (size_t i = 0; i < COUNT_OF(empty); i++) {
        assert_int_equal(parse(empty[i])->kind, NODE_MAP);
        assert_int_equal(parse(empty[i])->child_count, 0);
    }
}

static void refuses_what_is_ambiguous(void **state)
{
    (void)state;
    expect_refusal("a_b: 1\nc: 2\nA-B: 3\n", "a.yaml:3: `A-B` was already given on line 1");
    expect_refusal("a: 1\n---\na: 2\n",
                   "a.yaml:2: a second document starts here; a file holds one");
    expect_refusal("a: \"x\\0y\"", "a.yaml:1: text cannot hold a NUL character");
    expect_refusal("a:\n\t- b\n", "a.yaml:2: not valid YAML: indent with spaces, not tabs");
    expect_refusal("a: 1\nb: \xff\n", "a.yaml:2: not valid YAML: invalid leading UTF-8 octet");
    expect_refusal("[a]: 1", "a.yaml:1: a key must be plain text");
    expect_refusal("a: !include b",
                   "a.yaml:1: tags are not supported; quote text that starts with !");
    expect_refusal(
        "a: &x [*x]",
        "a.yaml:1: this alias names no anchor that is complete; quote text that starts *");
}

static void refuses_what_is_too_large(void **state)
{
    (void)state;
    enum { LENGTH = 5 << 20 };
    char *brackets = memset(arena_allocate(&arena, LENGTH + 1, 1), '[', LENGTH);
    expect_refusal(brackets, "a.yaml:1: larger than 4.0 MiB");
    expect_refusal(brackets + LENGTH - 40000, "a.yaml:1: nested more than 32 deep");

    const char *wide = "- &n0 [x]\n", *deep = wide;
    for (int i = 1; i < 40; i++) {
        wide = arena_format(&arena, "%s- &n%d [*n%d, *n%d]\n", wide, i, i - 1, i - 1);
        deep = arena_format(&arena, "%s- &n%d [*n%d]\n", deep, i, i - 1);
    }
    expect_refusal(wide, "a.yaml:18: more than 500,000 values, with aliases written out");
    expect_refusal(deep, "a.yaml:32: nested more than 32 deep");
}

static void getters_say_what_they_expected(void **state)
{
    (void)state;
    const struct node *root = parse("w: nan\nn: -1\nlist: [1]\nc: BEST\nnone:\nf: Yes\n");
    double number = 7;
    uint64_t integer = 7;
    int choice = 7;
    bool flag = false;
    const char *text = NULL;
    assert_true(node_number(node_get(root, "absent"), 0, 1, &number, &error));
    assert_false(node_number(node_get(root, "w"), 0, 1, &number, &error));
    assert_string_equal(error.message, "a.yaml:1: w: expected a number from 0 to 1, found `nan`");
    assert_false(node_integer(node_get(root, "n"), 0, UINT64_MAX, &integer, &error));
    assert_true(number == 7 && integer == 7);
    assert_false(node_text(node_get(root, "list"), &text, &error));
    assert_string_equal(error.message, "a.yaml:3: list: expected text, found a list");
    assert_false(node_flag(node_get(root, "none"), &flag, &error));
    assert_string_equal(error.message, "a.yaml:5: none: expected true or false, found nothing");
    assert_true(node_flag(node_get(root, "f"), &flag, &error) && flag);

    const char *const names[] = {"w", "best", "list", NULL};
    assert_true(node_choice(node_get(root, "c"), names, &choice, &error));
    assert_int_equal(choice, 1);
    assert_false(node_expect_keys(root, names, &error));
    assert_string_equal(error.message, "a.yaml:2: unknown key `n`; expected w, best or list");
}

static void survives_damage(void **state)
{
    (void)state;
    static const char good[] = "a: &x {b: [1, 2], c: \"d\"}\ne:\n  - *x\n  - |\n    f\n";
    static const char marks[] = "[]{}&*:-,\n\t \"'!#?|\xff";
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        char *text = arena_format(&arena, "%s", good);
        for (int i = 0; i < 3; i++)
            text[(size_t)rand_r(&seed) % (sizeof good - 1)] =
                marks[(size_t)rand_r(&seed) % (sizeof marks - 1)];
        if (!parse(text))
            assert_memory_equal(error.message, "a.yaml:", 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_tree_with_its_lines),
        cmocka_unit_test(reads_files_as_editors_save_them),
        cmocka_unit_test(refuses_what_is_ambiguous),
        cmocka_unit_test(refuses_what_is_too_large),
        cmocka_unit_test(getters_say_what_they_expected),
        cmocka_unit_test(survives_damage),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
