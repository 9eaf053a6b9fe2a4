#include "tests/unit/testing.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"
#include "driver/convert/import.h"
#include "driver/trace/bounds.h"
#include "tests/unit/trace_text.h"

/* Checks the trace that comes out or, if the log is refused, the message. */
static struct import expect(importer *read, const char *log, const char *expected)
{
    char *text;
    size_t length;
    struct error error;
    struct import import = {.in = fmemopen((void *)log, strlen(log), "r"),
                            .name = "log",
                            .format = "F",
                            .transcript.out = open_memstream(&text, &length)};
    bool good = read(&import, &error);
    fclose(import.in);
    fclose(import.transcript.out);
    transcript_release(&import.transcript);
    assert_string_equal(good ? text : error.message, expected);
    free(text);
    return import;
}

static void mtrace_records(void **state)
{
    (void)state;
    expect(import_mtrace,
           "= Start\n@ ./a - b]:(f+1)[0x1] + 0xa0 0x10\n+ 0xb0 0\n@ [0x2] + (nil) 0xffff\n"
           "@ [0x3] ! 0xa0 0xffff\n@ [0x3] < 0xa0\n@ [0x3] > 0xc0 0x20\n@ [0x4] - 0xb0\n= End\n",
           "a 0 16\na 1 0\nr 0 32\nf 1\n");
    expect(import_mtrace, "< 0xa0\n+ 0xb0 0x1\n",
           "log:2: expected the > that completes a realloc, found '+'");
    expect(import_mtrace, "> 0xa0 0x1\n",
           "log:1: expected an mtrace record (+, -, <, ! or =), found '>'");
}

static void heaptrack_records(void **state)
{
    (void)state;
    struct import import =
        expect(import_heaptrack,
               "v 10400 3\nX a\nb c\nI 1 2\na 10 1\na 20 2\n+ 0\n+ 1\n+ 0\n- 0\n- 1\n- 1\n- 0\n",
               "a 0 16\na 1 32\na 2 16\nf 2\nf 1\nf 0\n");
    assert_int_equal(import.transcript.unknown_frees, 1);
    expect(import_heaptrack, "X python3 -c\na = [1]\n+ 2\nI said\n- 0\nI 1 2\na 10 1\n+ 0\n",
           "a 0 16\n");
    expect(import_heaptrack, "X app\n+ a 1 f0\n", "a 0 10\n");
    expect(import_heaptrack, "t 1 0\n+ a 1 f0\n+ b 1 e0\n- f0\n", "a 0 10\na 1 11\nf 0\n");
    expect(import_heaptrack, "a 10 1\n+ 1\n",
           "log:2: expected an index that an earlier `a` line defined, found '1'");
    expect(import_heaptrack, "= Start\n", "log:1: expected a heaptrack record, found '='");
}

static void android_records(void **state)
{
    (void)state;
    expect(import_android,
           "7: malloc 0xa0 20\n7: calloc 0xb0 3 4 100 200\n8: memalign 0xc0 24 9\n"
           "8: realloc 0xd0 0xa0 50\n8: realloc 0xe0 0x0 6\n8: realloc 0x0 0xe0 99\n"
           "8: realloc 0x0 0xe0 0\n8: free 0x0\n8: thread_done 0x0 300\n7: free 0xb0 400 500\n",
           "a 0 20\nc 1 3 4\nm 2 32 9\nr 0 50\nr 3 6\nr 3 0\nf -1\nf 1\n");
    expect(import_android, "7: malloc 0xa0\n",
           "log:1: expected a size in decimal, but the line ends");
    expect(import_android, "7: malloc 0xa0 18446744073709551616\n",
           "log:1: expected a number that fits in 64 bits, found '18446744073709551616'");
    expect(import_android, "7: calloc 0xa0 4294967296 4294967296\n",
           "log:1: the count times the size does not fit in 64 bits");
    expect(import_android, "7: malloc 0xffffffffffffffff 1\n",
           "log:1: expected an address in hex, found '0xffffffffffffffff'");
    expect(
        import_android, "7: \x1b[2J\n",
        "log:1: expected malloc, calloc, memalign, realloc, free or thread_done, found '\\x1b[2J'");
    expect(import_android, "7: free 0xa0\n", "log:1: the log holds no allocations");
}

static void logs_as_people_save_them(void **state)
{
    (void)state;
    expect(import_android, "\xef\xbb\xbf 7:\tMALLOC  0XA0\t20 \r\n\r\n# note\r\n7: free a0\r\n",
           "a 0 20\nf 0\n");
    expect(import_android, "\x1f\x8b\x08",
           "log:1: the log is compressed: gzip -dc log | mdriver convert --from F - -o TRACE");
    expect(import_mtrace, "= Start\r+ 0xa0 0x1\r", "log:1: lines end in CR alone: save it with LF");

    struct import cut = expect(import_mtrace, "+ 0xa0 0x1\n@ ./app:[0x", "a 0 1\n");
    assert_true(cut.unfinished_line == 2 && cut.skipped_unfinished_line);
    cut = expect(import_mtrace, "+ 0xa0 0x1\n- 0xa0", "a 0 1\nf 0\n");
    assert_true(cut.unfinished_line == 2 && !cut.skipped_unfinished_line);
    cut = expect(import_mtrace, "+ 0xa0 0x1\n< 0xa0\n", "a 0 1\n");
    assert_true(cut.unfinished_line == 2 && cut.skipped_unfinished_line);

    char *endless = text_format("%*s", IMPORT_MAX_LINE_BYTES + 1, "x");
    expect(import_mtrace, endless, "log:1: the line is longer than the limit of 4.0 MiB");
    free(endless);
}

static void any_calls_make_a_valid_trace(void **state)
{
    (void)state;
    char *text;
    size_t length;
    struct transcript transcript = {.out = open_memstream(&text, &length)};
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        struct call call = {(enum call_kind)random_below(&seed, CALL_MEMALIGN + 1),
                            random_below(&seed, 40), random_below(&seed, 5), 0};
        call.detail = call.kind == CALL_MALLOC ? 0 : random_below(&seed, 40);
        transcript_add(&transcript, &call);
        if (i % 5000 == 0)
            transcript_free_all(&transcript);
    }
    fclose(transcript.out);
    assert_true(transcript.missed_frees > 0 && transcript.unknown_frees > 0);
    assert_in_range(transcript.ids.count, 1, 39);

    struct trace *trace = trace_from_text(text);
    assert_int_equal(trace->warning_count, 0);
    assert_int_equal(trace->counted_ops, transcript.ops);
    trace_free(trace);
    transcript_release(&transcript);
    free(text);
}

static void memory_follows_the_live_blocks(void **state)
{
    (void)state;
    struct transcript transcript = {.out = fopen("/dev/null", "w")};
    transcript_add(&transcript, &(struct call){CALL_MALLOC, 1, 8, 0});
    for (uint64_t address = 2; address < 300000; address++) {
        transcript_add(&transcript, &(struct call){CALL_MALLOC, address, 8, 0});
        transcript_add(&transcript, &(struct call){CALL_FREE, address, 0, 0});
    }
    transcript_add(&transcript, &(struct call){CALL_FREE, 1, 0, 0});
    assert_int_equal(transcript.unknown_frees, 0);
    assert_int_equal(transcript.ids.count, 2);
    assert_in_range(transcript.by_address.capacity, 1, 1 << 16);
    fclose(transcript.out);
    transcript_release(&transcript);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mtrace_records),
        cmocka_unit_test(heaptrack_records),
        cmocka_unit_test(android_records),
        cmocka_unit_test(logs_as_people_save_them),
        cmocka_unit_test(any_calls_make_a_valid_trace),
        cmocka_unit_test(memory_follows_the_live_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
