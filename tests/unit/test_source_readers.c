#include <stdlib.h>
#include <string.h>

#include "driver/base/home.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/base/scratch.h"
#include "driver/subject/c_lexer.h"
#include "driver/subject/c_outline.h"
#include "driver/subject/elf_symbols.h"
#include "driver/trace/random.h"
#include "tests/unit/testing.h"

static const char program[] =
    "# 1 \"/usr/include/stdlib.h\" 1 3 4\n"
    "#define SYSTEM 1\n"
    "void *malloc(unsigned long); static int theirs(void) { return hidden(); }\n"
    "# 2 \"my \\\"mm\\\".c\" 2\n"
    "#define SIZE 8\n#define ROUND(x) x\n#define GONE 1\n#undef GONE\n"
    "int declared(void) __attribute__((pure));\n"
    "struct __attribute__((packed)) block { int (*callback)(void); };\n"
    "struct team team = {\"} in_a_string() {\", '{'};\n"
    "static int quiet(int *flags); int quiet(int *flags) { return used(); }\n"
    "__attribute__((hot)) void *\nmarked(size_t size) { }\n"
    "void *plain(void *payload, uint32_t size) { }\n"
    "own_t odd(own_t size) { }\n"
    "void *old(a, b) char *a; int b; { }\n";

static void the_outline_tells_definitions_from_the_rest(void **state)
{
    struct arena arena = {0};
    struct c_outline outline = {0};
    (void)state;
    c_outline_add(&outline, program, &arena);
#define NAME(text) c_outline_find(&outline, text)
    assert_true(outline.is_balanced);
    assert_int_equal(outline.file_count, 1);
    assert_string_equal(outline.files[0], "my \"mm\".c");
    assert_false(NAME("malloc")->is_declared || NAME("theirs")->is_defined);
    assert_false(NAME("hidden")->is_used || NAME("in_a_string")->is_used);
    assert_true(NAME("SIZE")->is_constant);
    assert_false(NAME("ROUND")->is_constant || NAME("GONE")->is_constant);
    assert_true(NAME("declared")->is_declared && !NAME("declared")->is_defined);
    assert_true(NAME("team")->is_initialised && NAME("used")->is_used);
    assert_true(NAME("quiet")->is_static && NAME("quiet")->takes_pointer);
    assert_true(NAME("marked")->is_defined && NAME("marked")->parameter_count == 1);
    assert_string_equal(NAME("plain")->prototype, "void * plain ( void * , uint32_t ) ");
    assert_null(NAME("odd")->prototype);
    assert_true(NAME("old")->is_defined && NAME("old")->parameter_count == 2);
    c_outline_release(&outline);
    arena_release(&arena);
}

static void a_definition_is_read_however_it_is_dressed(void **state)
{
    static const struct {
        const char *text, *prototype;
        unsigned parameter_count;
    } cases[] = {
        {"__attribute__((hot, alloc_size(1))) void *f(size_t n) {}", "void * f ( size_t ) ", 1},
        {"void f(void *p __attribute__((unused, may_alias))) {}", "void f ( void * ) ", 1},
        {"[[gnu::hot]] void f([[maybe_unused]] int n) {}", "void f ( int ) ", 1},
        {"inline void f(void *restrict p, register int n) {}", "void f ( void * , int ) ", 2},
        {"void *(f)(uintptr_t n) {}", "void * f ( uintptr_t ) ", 1},
        {"void (f)(void) {}", "void f ( void ) ", 0},
        {"void *f(p, n) char *p; size_t n; {}", "void * f ( ) ", 2},
        {"void f(int n, ...) {}", NULL, 2},
        {"__attribute__((regparm(3))) void f(int n) {}", NULL, 1},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arena arena = {0};
        struct c_outline outline = {0};
        c_outline_add(&outline, cases[i].text, &arena);
        assert_true(NAME("f")->is_defined);
        assert_int_equal(NAME("f")->parameter_count, cases[i].parameter_count);
        if (cases[i].prototype)
            assert_string_equal(NAME("f")->prototype, cases[i].prototype);
        else
            assert_null(NAME("f")->prototype);
        c_outline_release(&outline);
        arena_release(&arena);
    }
}

/* Under the sanitizers, this shows that no damaged text is read out of bounds. */
static void a_cut_program_defines_no_more_than_the_whole(void **state)
{
    (void)state;
    for (size_t length = 0; length < strlen(program); length++) {
        struct arena arena = {0};
        struct c_outline outline = {0};
        c_outline_add(&outline, arena_adopt(&arena, strndup(program, length)), &arena);
        assert_false(NAME("declared")->is_defined || NAME("in_a_string")->is_defined);
        c_outline_release(&outline);
        arena_release(&arena);
    }
}

static void a_continued_line_hides_no_code(void **state)
{
    static const char *const texts[] = {"// a \\\n /* b\n code", "// a \\ \r\n /* b\r\n code",
                                        "\"a\\\r\n/*\" code",    "\"a\\\\\nn /*\" code",
                                        "\"\\\\\" code",         "\\\t\n code"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct c_token token = c_first_token(texts[i]);
        if (token.kind == C_LITERAL)
            token = c_next_token(token);
        assert_string_equal(token.start, "code");
    }
}

static void a_damaged_library_is_read_within_its_bounds(void **state)
{
    struct arena arena = {0};
    struct error error;
    struct elf_symbols table;
    size_t length;
    (void)state;
    const char *library = arena_adopt(&arena, built_path("allocators/implicit.so"));
    const char *copy =
        arena_format(&arena, "%s/copy.so", (char *)arena_adopt(&arena, scratch_folder(&error)));
    assert_true(elf_symbols_read(library, &arena, &table, &error));
    assert_true(table.is_library && elf_symbols_find(&table, "mm_init")->is_exported);
    assert_null(elf_symbols_find(&table, "mem_sbrk"));

    /* The section headers are at the end, and the damage builds up. */
    char *bytes = arena_adopt(&arena, input_read_file(library, SIZE_MAX, &length));
    for (uint64_t round = 0; round < 1000; round++) {
        uint64_t random = random_mix(round);
        bytes[length - 1 - random % 2048] = (char)(random >> 32);
        if (round % 10 != 0)
            continue;
        assert_true(output_write_file(copy, bytes, length, &error));
        assert_true(elf_symbols_read(copy, &arena, &table, &error));
        for (size_t i = 0; i < table.count; i++)
            assert_true(strlen(table.symbols[i].name) < length);
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_outline_tells_definitions_from_the_rest),
        cmocka_unit_test(a_definition_is_read_however_it_is_dressed),
        cmocka_unit_test(a_cut_program_defines_no_more_than_the_whole),
        cmocka_unit_test(a_continued_line_hides_no_code),
        cmocka_unit_test(a_damaged_library_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
