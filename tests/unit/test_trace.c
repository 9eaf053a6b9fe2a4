#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/memory.h"
#include "driver/base/parallel.h"
#include "driver/base/text.h"
#include "driver/trace/bounds.h"
#include "driver/trace/random.h"
#include "driver/trace/summary.h"
#include "tests/unit/testing.h"
#include "tests/unit/trace_text.h"

static void assert_reads_as(const char *text, const char *clean, const char *warning)
{
    struct trace *trace = trace_from_text(text);
    char *written = trace_to_text(trace, false);
    assert_string_equal(written, clean);
    assert_int_equal(trace->warning_count, warning != NULL);
    if (warning)
        assert_string_equal(trace->warnings[0], warning);
    free(written);
    trace_free(trace);
}

static void assert_refused(const char *text, const char *message)
{
    struct error error;
    assert_null(trace_try_text(text, &error));
    assert_string_equal(error.message, message);
    assert_int_equal(error.status, STATUS_BAD_INPUT);
}

/* Malloc'd. */
static char *repeated(const char *first, const char *middle, size_t count, const char *last)
{
    char *text = allocate(strlen(first) + count * strlen(middle) + strlen(last) + 1, 1);
    char *at = stpcpy(text, first);
    while (count--)
        at = stpcpy(at, middle);
    stpcpy(at, last);
    return text;
}

static void each_line_becomes_its_op(void **state)
{
    (void)state;
    static const char text[] = "a 7 24\nc 9223372036854775807 3 8\nm 0 64 100\nw 7 20\nr 7 48\n"
                               "f 0\nr 5 10\nr 5 0\nf -1\na 1 5000000000\n";
    static const struct {
        enum op_kind kind;
        uint32_t cell;
        int64_t id;
        struct operands operands;
    } expected[] = {{OP_MALLOC, 0, 7, {24, 0}},       {OP_CALLOC, 1, INT64_MAX, {24, 3}},
                    {OP_MEMALIGN, 2, 0, {100, 64}},   {OP_WRITE, 0, 7, {20, 0}},
                    {OP_REALLOC, 0, 7, {48, 24}},     {OP_FREE, 2, 0, {0, 0}},
                    {OP_REALLOC_NULL, 2, 5, {10, 0}}, {OP_REALLOC_TO_ZERO, 2, 5, {0, 0}},
                    {OP_FREE_NULL, 0, -1, {0, 0}},    {OP_MALLOC_SLOTS, 2, 1, {5000000000, 0}}};
    struct trace *trace = trace_from_text(text);
    assert_int_equal(trace->op_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct op op = trace->ops[i];
        bool indirect = op_allocates(op) && op_kind(op) != OP_MALLOC;
        struct operands operands =
            indirect ? trace->operands[op.argument] : (struct operands){op.argument, 0};
        assert_int_equal(op_kind(op), expected[i].kind);
        assert_int_equal(op_cell(op), expected[i].cell);
        assert_memory_equal(&operands, &expected[i].operands, sizeof operands);
        assert_int_equal(trace_id(trace, i), expected[i].id);
        assert_int_equal(trace_line(trace, i), i + 1);
    }
    assert_int_equal(trace->cell_count, 3);
    assert_int_equal(trace->peak_payload, 5000000072);
    assert_int_equal(trace->peak_op, 9);
    assert_false(trace->has_references);
    trace_free(trace);
    assert_reads_as(text, text, NULL);
}

static void the_header_gives_the_weight(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        enum trace_weight weight;
    } cases[] = {{"a 0 1\n", WEIGHT_BOTH},
                 {"4\n1\n1\n0\na 0 1\n", WEIGHT_BOTH},
                 {"0\n1\n1\n1\na 0 1\n", WEIGHT_NONE},
                 {"2 1 1 1\na 0 1\n", WEIGHT_UTILIZATION},
                 {"3\r1\r1\r1\ra 0 1\r", WEIGHT_THROUGHPUT}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace *trace = trace_from_text(cases[i].text);
        assert_int_equal(trace->weight, cases[i].weight);
        assert_int_equal(trace->warning_count, 0);
        trace_free(trace);
    }
}

static void odd_but_valid_lines_are_run(void **state)
{
    (void)state;
    assert_reads_as("a 0 8\nr 0 0\nf 0\nf 0\na 0 0\n", "a 0 8\nr 0 0\nf -1\nf -1\na 0 0\n", NULL);
    assert_reads_as("r 0 0\nf 0\n", "f -1\nf -1\n", NULL);
    assert_reads_as("a 0 8\nf 0\nr 0 9\n", "a 0 8\nf 0\nr 0 9\n", NULL);
    assert_reads_as("a 007 0000000000000000000000010 0#x", "a 7 10\n", NULL);
    assert_reads_as("a 0 8\na 1\nr 0\n", "a 0 8\na 1 8\nr 0 8\n",
                    "t:2: warning: the size is missing, so the previous one, 8, is used "
                    "(and 1 more like it)");
    assert_reads_as("a 0 8\nf 1\n", "a 0 8\nf -1\n",
                    "t:2: warning: id 1 has not been allocated, so this is free(NULL)");
    assert_reads_as("a 0 8\nw 0 9\n", "a 0 8\nw 0 8\n",
                    "t:2: warning: a write of 9 bytes is cut to the block's 8");
}

static void broken_lines_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"9\n0\n0\n1\n", "t:4: the file has no ops"},
        {"# only\n", "t:1: the file has no ops"},
        {"9\n1\n1\na 0 1\n", "t:4: the header has only 3 of its 4 numbers"},
        {"9\n1\n", "t:2: the header has only 2 of its 4 numbers"},
        {"9\n1\n1\n1\n1\n", "t:5: '1' follows the header's four numbers"},
        {"a 0\n", "t:1: the size is missing"},
        {"c 0 1\n", "t:1: the size is missing (expected `c ID COUNT SIZE`)"},
        {"a 0 1\nf 0 1\n", "t:2: '1' is one field too many (expected `f ID`)"},
        {"a 0 1.5\n", "t:1: size '1.5' is not a whole number in decimal"},
        {"a 0\xc2\xa0"
         "8\n",
         "t:1: id '0\\xc2\\xa08' is not a whole number in decimal"},
        {"a -1 8\n", "t:1: id '-1' is negative"},
        {"a 9223372036854775808 1\n", "t:1: id '9223372036854775808' does not fit in 63 bits"},
        {"\xff\xfe"
         "a",
         "t:1: the file is in UTF-16: save it as UTF-8"},
        {"c 0 4294967296 4294967296\n", "t:1: 4294967296 times 4294967296 does not fit in 64 bits"},
        {"m 0 24 8\n", "t:1: alignment 24 is not a power of two"},
        {"w 3 1\n", "t:1: id 3 has not been allocated"},
        {"a 0 1\nr 0 0\na 0 1\nf 0\n\nf 0\nx\n", "t:6: id 0 was already freed on line 4"},
        {"a 900000000000 1\nf 1\nf 900000000000\nf 900000000000\n",
         "t:4: id 900000000000 was already freed on line 3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void limits_are_exact(void **state)
{
    (void)state;
    char *texts[] = {repeated("#", "x", TRACE_MAX_LINE_BYTES - 1, "\na 0 1\n"),
                     repeated("a 0 1\n#", "x", TRACE_MAX_LINE_BYTES, "\n"),
                     repeated("a 0 1\n", " ", 5 * TRACE_MAX_LINE_BYTES, "\n"),
                     repeated("", "#234567\n", TRACE_MAX_IDLE_BYTES / 8 + 1, "a 0 1\n")};
    assert_reads_as(texts[0], "a 0 1\n", NULL);
    assert_refused(texts[1], "t:2: the line is longer than the limit of 64.0 KiB");
    assert_refused(texts[2], "t:2: the line is longer than the limit of 64.0 KiB");
    assert_refused(texts[3], "t:2097153: more than the limit of 16.0 MiB of text holds no op");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
}

/* The padding moves each byte of a line, the halves of CRLF too, onto the edge of the buffer. */
static void lines_are_counted_across_buffers(void **state)
{
    (void)state;
    enum { OPS = 40000 };
    for (int padding = 0; padding < 8; padding++) {
        char *text = repeated(&"       "[padding], "f -1\r\n\r\n", OPS, "");
        struct trace *trace = trace_from_text(text);
        assert_int_equal(trace->counted_ops, OPS);
        for (size_t op = 0; op < OPS; op += 1 + op / 100)
            assert_int_equal(trace_line(trace, op), 2 * op + 1);
        trace_free(trace);
        free(text);
    }
}

static void the_arrays_are_sealed_and_operands_shared(void **state)
{
    (void)state;
    char *text = repeated("", "c 0 4 8\nf 0\n", 1000, "");
    struct trace *trace = trace_from_text(text);
    assert_in_range(trace->operand_count, 1, 2);
    int files[] = {trace->ops_file, trace->operands_file};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(pwrite(files[i], "x", 1, 0), -1);
        assert_int_equal(ftruncate(files[i], 0), -1);
        assert_int_equal(fcntl(files[i], F_GETFD), FD_CLOEXEC);
    }
    trace_free(trace);
    assert_int_equal(fcntl(files[0], F_GETFD), -1);
    free(text);
}

static void load_one(void *traces, size_t index)
{
    struct error error;
    char *text = text_format("a 0 %zu\n", index);
    ((struct trace **)traces)[index] = trace_try_text(text, &error);
    free(text);
}

static void many_traces_load_at_once(void **state)
{
    (void)state;
    enum { TRACES = 200 };
    struct trace *traces[TRACES];
    parallel_for(TRACES, load_one, traces);
    for (size_t i = 0; i < TRACES; i++) {
        assert_int_equal(traces[i]->peak_payload, i);
        trace_free(traces[i]);
    }
}

static void the_ceiling_follows_the_padded_peak(void **state)
{
    (void)state;
    struct trace *trace = trace_from_text("a 0 32\nf 0\na 1 1\na 2 1\na 3 1\n");
    assert_true(trace_ceiling(trace, 8) == 1.0);
    assert_true(trace_ceiling(trace, 16) == 32.0 / 48.0);
    trace_free(trace);

    trace = trace_from_text("a 0 18446744073709551615\na 1 18446744073709551615\n");
    assert_int_equal(trace->peak_payload, UINT64_MAX);
    assert_true(trace_ceiling(trace, 16) == 1.0);
    struct trace_summary summary;
    trace_summarize(trace, &summary);
    assert_int_equal(summary.common_sizes[0].size, UINT64_MAX);
    trace_free(trace);

    trace = trace_from_text("a 0 0\n");
    assert_true(isnan(trace_ceiling(trace, 16)));
    trace_free(trace);
}

static void the_summary_counts_calls_and_sizes(void **state)
{
    (void)state;
    struct trace *trace =
        trace_from_text("a 0 9000\na 1 8 1\nc 2 3 3000\np 1 0 2\nf 2\nr 0 5\nf 1\na 1 7\n");
    struct trace_summary summary;
    trace_summarize(trace, &summary);
    struct trace_summary expected = {.calls = {[CALL_MALLOC] = 3,
                                               [CALL_FREE] = 2,
                                               [CALL_REALLOC] = 1,
                                               [CALL_CALLOC] = 1,
                                               [CALL_STORE] = 1},
                                     .peak_blocks = 3,
                                     .largest_request = 9000,
                                     .never_freed = 2,
                                     .common_sizes = {{9000, 2}, {5, 1}, {7, 1}, {8, 1}},
                                     .lifetime_median = 4,
                                     .lifetime_p90 = 5,
                                     .lifetime_max = 5};
    assert_memory_equal(&summary, &expected, sizeof summary);
    trace_free(trace);
}

static void a_realloc_to_0_is_a_request_of_that_size(void **state)
{
    (void)state;
    struct trace *trace = trace_from_text("a 0 100\nr 0 0\n");
    struct trace_summary summary;
    trace_summarize(trace, &summary);
    assert_true(summary.common_sizes[0].size == 0 && summary.common_sizes[0].count == 1);
    assert_true(summary.common_sizes[1].size == 100 && summary.common_sizes[1].count == 1);
    trace_free(trace);
}

/* Freed in reverse, the blocks live 1, 3, 5, ... ops. */
static void long_lifetimes_are_exact(void **state)
{
    (void)state;
    enum { BLOCKS = 50000 };
    char *text = allocate(BLOCKS, 20), *at = text;
    for (int id = 0; id < BLOCKS; id++)
        at += sprintf(at, "a %d 1\n", id);
    for (int id = BLOCKS; id-- > 0;)
        at += sprintf(at, "f %d\n", id);
    struct trace *trace = trace_from_text(text);
    struct trace_summary summary;
    trace_summarize(trace, &summary);
    assert_int_equal(summary.lifetime_median, 49999);
    assert_int_equal(summary.lifetime_p90, 89999);
    assert_int_equal(summary.lifetime_max, 99999);
    trace_free(trace);
    free(text);
}

/* Whatever is accepted must read back the same; whatever is not must have a line. */
static void damaged_traces_are_refused_or_understood(void **state)
{
    (void)state;
    static const char bytes[] = "afrcmwpg0123-# \t\r\n\x80";
    uint64_t random = 3;
    for (int round = 0; round < 3000; round++) {
        char text[] = "a 0 16 2\na 1 8 1\nc 2 2 3\nm 3 8 1\np 0 1 1\np 1 0 2\nf 1\nr 3 20\n"
                      "w 3 2\nf 2\ng\np 0 1 -1\nr 3 0\nf 0\n";
        for (int change = 0; change <= round % 2; change++) {
            size_t at = random_below(&random, sizeof text - 1);
            text[at] = bytes[random_below(&random, sizeof bytes - 1)];
        }
        struct error error;
        struct trace *trace = trace_try_text(text, &error);
        if (!trace) {
            assert_memory_equal(error.message, "t:", 2);
            assert_in_range(strtoul(error.message + 2, NULL, 10), 1, 16);
            continue;
        }
        char *written = trace_to_text(trace, false);
        assert_reads_as(written, written, NULL);
        free(written);
        trace_free(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_becomes_its_op),
        cmocka_unit_test(the_header_gives_the_weight),
        cmocka_unit_test(odd_but_valid_lines_are_run),
        cmocka_unit_test(broken_lines_are_refused),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(lines_are_counted_across_buffers),
        cmocka_unit_test(the_arrays_are_sealed_and_operands_shared),
        cmocka_unit_test(many_traces_load_at_once),
        cmocka_unit_test(the_ceiling_follows_the_padded_peak),
        cmocka_unit_test(the_summary_counts_calls_and_sizes),
        cmocka_unit_test(a_realloc_to_0_is_a_request_of_that_size),
        cmocka_unit_test(long_lifetimes_are_exact),
        cmocka_unit_test(damaged_traces_are_refused_or_understood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
