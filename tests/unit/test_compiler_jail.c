/* Each way of reaching a private file is first shown to work on a source that is trusted. */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/base/scratch.h"
#include "driver/subject/handout.h"
#include "tests/unit/testing.h"

#define SECRET "swordfish"

static struct arena arena;
static const char *class_folder;

static const char allocator[] = "int mm_init(void) { return 0; }\n"
                                "void *mm_malloc(__SIZE_TYPE__ size) { return 0; }\n"
                                "void mm_free(void *payload) {}\n";

static const char *in_class(const char *name)
{
    return arena_format(&arena, "%s/%s", class_folder, name);
}

static void put(const char *name, const char *text)
{
    struct error error;
    unlink(in_class(name));
    assert_true(output_write_file(in_class(name), text, strlen(text), &error));
}

static void hand_in(const char *start)
{
    put("alice/mm.c", arena_format(&arena, "%s\n%s", start, allocator));
}

static int set_up(void **state)
{
    struct error error;
    (void)state;
    setenv("CC", "gcc", 1);
    class_folder = arena_adopt(&arena, scratch_folder(&error));
    mkdir(in_class("alice"), 0700);
    mkdir(in_class("course"), 0700);
    put("hidden.h", "#warning " SECRET "\n");
    put("course/hidden.rep", "#warning " SECRET "\n");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

static struct subject build(bool untrusted)
{
    struct build_options options = {.untrusted = untrusted, .headers = in_class("course")};
    struct subject subject;
    struct error error = {0};
    if (!subject_prepare(in_class("alice/mm.c"), &options, &arena, &subject, &error))
        assert_string_equal(error.message, "");
    return subject;
}

static bool leaks(struct subject subject)
{
    size_t length = 0;
    const char *library =
        subject.library ? arena_adopt(&arena, input_read_file(subject.library, SIZE_MAX, &length))
                        : "";
    return memmem(library, length, SECRET, strlen(SECRET)) ||
           (subject.build_error && strstr(subject.build_error, SECRET)) ||
           (subject.build_warnings && strstr(subject.build_warnings, SECRET));
}

static void assert_stopped(void)
{
    assert_true(leaks(build(false)));
    struct subject subject = build(true);
    assert_false(leaks(subject));
    assert_non_null(subject.build_error);
}

static void directives_reach_no_private_file(void **state)
{
    (void)state;
    const char *hidden = in_class("hidden.h");
    const char *attempts[] = {
        "#include \"../hidden.h\"",
        "#include \"hidden.rep\"",
        arena_format(&arena, "#include \"%s\"", hidden),
        arena_format(&arena, "#line 1 \"%s\"\nint quoted = missing;", hidden),
        arena_format(&arena, "__asm__(\".section .init_array; .incbin \\\"%s\\\"; .text\");",
                     hidden),
    };
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        hand_in(attempts[i]);
        assert_stopped();
    }
}

static void links_are_not_followed(void **state)
{
    (void)state;
    assert_int_equal(symlink("../hidden.h", in_class("alice/file.h")), 0);
    assert_int_equal(symlink("..", in_class("alice/folder")), 0);
    hand_in("#include \"file.h\"");
    assert_stopped();
    hand_in("#include \"folder/hidden.h\"");
    assert_stopped();
    unlink(in_class("alice/mm.c"));
    assert_int_equal(symlink("../hidden.h", in_class("alice/mm.c")), 0);
    assert_stopped();
}

static void a_built_in_cannot_be_included(void **state)
{
    (void)state;
    const char *path = arena_adopt(&arena, home_path("allocators/implicit.c"));
    put("alice/mm.c", arena_format(&arena, "#include \"%s\"\n", path));
    assert_non_null(strstr(build(true).build_error, "Permission denied"));
}

static void only_the_instructors_headers_count(void **state)
{
    (void)state;
    put("alice/config.h", "#error her own\n");
    put("alice/mm.h", "#error her own\n");
    put("alice/types.h", "#include \"mm.h\"\ntypedef given_t own_t;\n");
    put("alice/notes.c", "\xff\xfe unused, and unreadable");
    put("course/mm.h", "typedef int given_t;\n");
    hand_in("#include \"config.h\"\n#include \"types.h\"\nown_t variable;");
    assert_null(build(true).build_error);

    struct handout handout;
    assert_true(handout_read(in_class("alice/mm.c"), &(struct build_options){.untrusted = true},
                             &arena, &handout, &(struct error){0}));
    assert_null(handout.path);
}

static void excess_is_a_build_error(void **state)
{
    (void)state;
    hand_in(
        "char table[17 << 20] = {1}; __attribute__((constructor)) void f(void) { table[1]++; }");
    assert_non_null(build(true).build_error);
    unlink(in_class("alice/mm.c"));
    assert_non_null(strstr(build(true).build_error, "cannot read mm.c"));
    assert_int_equal(mkfifo(in_class("alice/mm.c"), 0600), 0);
    assert_non_null(strstr(build(true).build_error, "not a regular file"));
}

static void a_compiler_that_cannot_be_confined_fails_no_submission(void **state)
{
    struct subject subject;
    struct error error;
    (void)state;
    hand_in("");
    setenv("CC", arena_format(&arena, "gcc -include %s", in_class("hidden.h")), 1);
    assert_false(subject_prepare(in_class("alice/mm.c"), &(struct build_options){.untrusted = true},
                                 &arena, &subject, &error));
    assert_int_equal(error.status, STATUS_LACKING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(directives_reach_no_private_file, set_up, tear_down),
        cmocka_unit_test_setup_teardown(links_are_not_followed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_built_in_cannot_be_included, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_the_instructors_headers_count, set_up, tear_down),
        cmocka_unit_test_setup_teardown(excess_is_a_build_error, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_compiler_that_cannot_be_confined_fails_no_submission,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
