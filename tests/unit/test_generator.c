#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/generate/generator.h"
#include "driver/trace/summary.h"
#include "tests/unit/testing.h"
#include "tests/unit/trace_text.h"

static struct arena arena;

static const struct node *parse(const char *yaml)
{
    struct error error;
    return must((void *)document_parse("w", yaml, strlen(yaml), &arena, &error));
}

/* NULL if the workload is refused. */
static struct trace *try_generate(const char *yaml, struct error *error)
{
    struct workload workload;
    char *text;
    size_t length;
    FILE *out = must(open_memstream(&text, &length));
    bool good = workload_parse(parse(yaml), &workload, &arena, error) &&
                workload_generate(&workload, out, error);
    fclose(out);
    return arena_adopt(&arena, text) && good ? trace_from_text(text) : NULL;
}

static struct trace *generate(const char *yaml)
{
    struct error error = {0};
    struct trace *trace = try_generate(yaml, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(((struct trace *)must(trace))->warning_count, 0);
    return trace;
}

static const char *one_stream(int steps, const char *stream)
{
    return arena_format(&arena, "phases: [{steps: %d, streams: [{%s}]}]", steps, stream);
}

/* `lines` has commas for line breaks. */
static void assert_writes(const char *yaml, const char *lines)
{
    struct trace *trace = generate(yaml);
    char *text = arena_adopt(&arena, trace_to_text(trace, false));
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = at[1] ? ',' : '\0';
    assert_string_equal(text, lines);
    trace_free(trace);
}

static void blocks_are_freed_in_the_order_asked(void **state)
{
    (void)state;
    assert_writes(one_stream(4, "size: 8, live: 2"), "a 0 8,a 1 8,f 0,a 2 8,f 1,a 3 8,f 2,f 3");
    assert_writes(one_stream(4, "size: 8, live: 3, burst: 2, free: lifo"),
                  "a 0 8,a 1 8,a 2 8,f 2,f 1,a 3 8,f 3,f 0");
    assert_writes(one_stream(2, "size: 1K, until: never"), "a 0 1024,a 1 1024");
}

static void blocks_outlive_their_phase_as_asked(void **state)
{
    (void)state;
    assert_writes("phases:\n"
                  "- {steps: 4, turns: cycle, streams: [{size: 1, until: end},\n"
                  "   {size: 2, until: next-phase}, {size: 3, weight: 2}]}\n"
                  "- {steps: 1, streams: [{size: 4}]}\n"
                  "- {steps: 1, collect: true, streams: [{size: 5}]}\n",
                  "a 0 1,a 1 2,a 2 3,a 3 3,f 2,f 3,a 4 4,f 1,f 4,a 5 5,f 5,g,f 0");
}

static void a_block_grows_until_its_limit(void **state)
{
    (void)state;
    assert_writes(one_stream(5, "size: 10, grow: {chance: 100, percent: 200, by: 1, limit: 43}"),
                  "a 0 10,r 0 21,r 0 43,f 0,a 1 10,r 1 21,f 1");
}

static void a_structure_lives_whole_and_dies_whole(void **state)
{
    (void)state;
    static const char *const shapes[] = {"list", "tree", "tree, slots: 5", "graph",
                                         "graph, slots: 1"};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        bool table = i % 2;
        struct trace *trace = generate(
            one_stream(20, arena_format(&arena,
                                        "size: 40, nodes: 37, live: 3, free: random, table: %s, "
                                        "shape: %s",
                                        table ? "true" : "false", shapes[i / 2])));
        struct trace_summary summary;
        trace_summarize(trace, &summary);
        assert_int_equal(summary.calls[CALL_MALLOC], 20 * 37 + table);
        assert_int_equal(trace->peak_payload, 3 * 37 * 40 + table * 3 * SLOT_BYTES);
        assert_int_equal(summary.never_freed, 0);
        trace_free(trace);
    }
}

static void a_draw_per_phase_holds_for_that_phase(void **state)
{
    (void)state;
    struct trace *trace = generate(arena_format(
        &arena, "repeat: 2\n%s", one_stream(50, "size: {uniform: 1..1G, per_phase: true}")));
    struct trace_summary summary;
    trace_summarize(trace, &summary);
    assert_int_equal(summary.common_sizes[0].count, 50);
    assert_int_equal(summary.common_sizes[1].count, 50);
    trace_free(trace);
}

static void assert_share(const char *yaml, uint64_t low, uint64_t high, double share)
{
    enum { DRAWS = 100000 };
    struct error error;
    struct distribution distribution;
    assert_true(distribution_parse(parse(yaml), (struct range){1, UINT32_MAX}, 1, &distribution,
                                   &arena, &error));
    uint64_t random = 1, within = 0;
    for (int i = 0; i < DRAWS; i++) {
        uint64_t value = distribution_draw(&distribution, &random);
        within += value >= low && value <= high;
    }
    double four_deviations = 4 * sqrt(DRAWS * share * (1 - share));
    assert_true(fabs((double)within - DRAWS * share) <= four_deviations);
}

static void draws_follow_their_distributions(void **state)
{
    (void)state;
    assert_share("uniform: 5..8", 5, 8, 1);
    assert_share("uniform: 5..8", 8, 8, 0.25);
    assert_share("{uniform: 1..32, multiple_of: 16}", 32, 32, 0.5);
    assert_share("{uniform: 1..8K, multiple_of: 4K}", 4096, 4096, 0.5);
    assert_share("histogram: {16: 5, 20..29: 2, 1K: 3}", 20, 24, 0.1);
    for (int tenths = 0; tenths <= 25; tenths += 5) {
        double exponent = tenths / 10.0, all = 0, part = 0;
        for (int size = 8; size <= 4096; size++) {
            all += pow(size, -exponent);
            part += size >= 64 && size < 1024 ? pow(size, -exponent) : 0;
        }
        assert_share(arena_format(&arena, "{power_law: 8..4K, exponent: %g}", exponent), 64, 1023,
                     part / all);
    }
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"live: 3", "w:1: a stream needs `size`"},
        {"size: 0", "w:1: `0` must lie within 1..1099511627776"},
        {"size: 9..8", "w:1: expected a number, or a rising range such as 16..4K, found `9..8`"},
        {"size: [1, 2]", "w:1: size: expected a number, or a range such as 16..4K"},
        {"size: {uniform: 8, multiple_of: 0}", "w:1: multiple_of must lie within 1..1M"},
        {"size: {multiple_of: 8}", "w:1: size: expected one of uniform, power_law and histogram"},
        {"size: {uniform: 8, exponent: 2}", "w:1: only a power_law has an exponent"},
        {"size: 8, burst: 2", "w:1: `burst` needs `live`"},
        {"size: 8, table: true", "w:1: `table` needs `live`"},
        {"size: 8, nodes: 2", "w:1: `nodes` and `slots` need a shape: list, tree or graph"},
        {"size: 8, grow: {chance: 5}", "w:1: `grow` needs `by` or `percent`"},
        {"size: 8, shape: list, nodes: 2, grow: {chance: 5, by: 1}",
         "w:1: linked objects and those in a table cannot grow"},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(try_generate(one_stream(1, cases[i][0]), &error));
        assert_string_equal(error.message, cases[i][1]);
    }
    assert_null(try_generate(arena_format(&arena, "repeat: 9999\n%s", one_stream(99999, "size: 8")),
                             &error));
    assert_string_equal(error.message, "w:2: the trace would be beyond the limit of 120000000 ops");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_freed_in_the_order_asked),
        cmocka_unit_test(blocks_outlive_their_phase_as_asked),
        cmocka_unit_test(a_block_grows_until_its_limit),
        cmocka_unit_test(a_structure_lives_whole_and_dies_whole),
        cmocka_unit_test(a_draw_per_phase_holds_for_that_phase),
        cmocka_unit_test(draws_follow_their_distributions),
        cmocka_unit_test(mistakes_are_named),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failed;
}
