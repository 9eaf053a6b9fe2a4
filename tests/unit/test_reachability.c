#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/trace/random.h"
#include "driver/trace/writer.h"
#include "tests/unit/testing.h"
#include "tests/unit/trace_text.h"

enum { LINES = 1500, IDS = 6, SLOTS = 3, NONE = -1 };

/* A program that works out what it can reach after every line, by brute force. */
struct model {
    int held[IDS], block_count;
    int edges[LINES][SLOTS];
    uint64_t sizes[LINES], peak;
    unsigned long deaths[LINES]; /* the line; 0 while it lives */
    bool reached[LINES];
};

static void reach(struct model *model, int block)
{
    if (block == NONE || model->reached[block])
        return;
    model->reached[block] = true;
    for (int slot = 0; slot < SLOTS; slot++)
        reach(model, model->edges[block][slot]);
}

static void sweep(struct model *model, unsigned long line)
{
    memset(model->reached, 0, sizeof model->reached);
    for (int id = 0; id < IDS; id++)
        reach(model, model->held[id]);
    uint64_t payload = 0;
    for (int block = 0; block < model->block_count; block++)
        if (model->reached[block])
            payload += model->sizes[block];
        else if (!model->deaths[block])
            model->deaths[block] = line;
    model->peak = payload > model->peak ? payload : model->peak;
}

static struct request play(struct model *model, uint64_t *random, uint64_t store_percent)
{
    int id = (int)random_below(random, IDS), block = model->held[id];
    if (block == NONE) {
        block = model->held[id] = model->block_count++;
        model->sizes[block] = SLOTS * SLOT_BYTES + random_below(random, 100);
        return (struct request){CALL_MALLOC, id, model->sizes[block], SLOTS, 0};
    }
    if (random_below(random, 100) >= store_percent) {
        model->held[id] = NONE;
        return (struct request){.kind = CALL_FREE, .id = id};
    }
    uint64_t slot = random_below(random, SLOTS);
    int target = (int)random_below(random, IDS);
    model->edges[block][slot] = model->held[target];
    return (struct request){CALL_STORE, id, 0, slot, model->held[target] == NONE ? NO_ID : target};
}

static void assert_matches(const struct trace *trace, struct model *model)
{
    bool *occupied = allocate(trace->cell_count, sizeof *occupied);
    unsigned long line = 0, deaths[LINES] = {0};
    struct trace_walk walk = {.trace = trace};
    while (trace_walk_next(&walk)) {
        line += !walk.implied;
        assert_int_equal(trace_line(trace, walk.index), line);
        uint32_t cell = op_cell(walk.op);
        assert_in_range(cell, 0, (walk.implied ? trace->cell_count : trace->root_count) - 1);
        assert_int_equal(occupied[cell], !op_creates(walk.op));
        occupied[cell] = walk.request.kind != CALL_FREE;
        if (op_kind(walk.op) == OP_FREE)
            deaths[walk.block] = line;
        if (op_kind(walk.op) == OP_DROP) {
            assert_in_range(walk.op.argument, trace->root_count, trace->cell_count - 1);
            assert_false(occupied[walk.op.argument] || model->deaths[walk.block] == line);
            occupied[walk.op.argument] = true;
        }
    }
    assert_memory_equal(deaths, model->deaths, sizeof deaths);
    assert_int_equal(trace->counted_ops, LINES);
    assert_int_equal(trace->peak_payload, model->peak);
    trace_walk_release(&walk);
    free(occupied);
}

static void deaths_match_brute_force(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct model model = {0};
        memset(model.held, NONE, sizeof model.held);
        memset(model.edges, NONE, sizeof model.edges);
        char *text;
        size_t length;
        FILE *out = must(open_memstream(&text, &length));
        uint64_t random = seed;
        for (unsigned long line = 1; line <= LINES; line++) {
            struct request request = play(&model, &random, 35 + seed);
            request_write(out, &request);
            sweep(&model, line);
        }
        fclose(out);
        struct trace *trace = trace_from_text(text);
        assert_matches(trace, &model);
        trace_free(trace);
        free(text);
    }
}

static void a_cycle_dies_with_its_last_reference(void **state)
{
    (void)state;
    struct trace *trace =
        trace_from_text("a 0 8 1\na 1 8 1\na 2 8 1\np 1 0 2\np 2 0 1\np 0 0 1\nf 2\nf 1\n"
                        "a 1 100\np 0 0 -1\ng\n");
    char *text = trace_to_text(trace, true);
    assert_non_null(strstr(text, "a 1 100\np 0 0 -1\n~f 1\n~f 2\ng\n"));
    assert_true(trace->has_references);
    assert_int_equal(trace->peak_payload, 124);
    assert_int_equal(trace_id(trace, 11), 2);
    free(text);
    trace_free(trace);
}

static void misuse_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a 0 15 2\n", "t:1: 2 slots of 8 bytes do not fit in 15 bytes"},
        {"a 0 16 2\np 0 2 0\n", "t:2: slot 2 is beyond the 2 slots of id 0 (slots count from 0)"},
        {"a 0 8 1\np 0 0 1\n", "t:2: id 1 has not been allocated"},
        {"a 0 8 1\na 1 8 1\np 0 0 1\nf 1\np 1 0 0\n",
         "t:5: id 1 is no longer held: it was freed on line 4"},
        {"a 0 8 1\nr 0 16\n", "t:2: id 0 cannot be resized: it has slots"},
        {"a 0 8 1\na 1 8\np 0 0 1\nr 1 16\n",
         "t:4: id 1 cannot be resized: another block refers to it"},
        {"a 0 8 1\na 1 8\np 0 0 1\nr 1 0\n",
         "t:4: id 1 cannot be resized: another block refers to it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_null(trace_try_text(cases[i][0], &error));
        assert_string_equal(error.message, cases[i][1]);
    }
}

static void a_block_can_be_resized_once_nothing_reachable_refers_to_it(void **state)
{
    (void)state;
    trace_free(trace_from_text("a 0 8 1\na 1 8\np 0 0 1\np 0 0 -1\nr 1 16\np 0 0 1\nf 0\nr 1 9\n"));
}

static void a_long_chain_under_a_wide_block_dies_at_once(void **state)
{
    (void)state;
    enum { NODES = 500000 };
    char *text = allocate(NODES, 32);
    char *at = stpcpy(text, "a 2 8000000000 1000000000\na 0 8 1\n");
    for (int i = 1; i < NODES; i++)
        at = stpcpy(at, i % 2 ? "a 1 8 1\np 1 0 0\nf 0\n" : "a 0 8 1\np 0 0 1\nf 1\n");
    stpcpy(at, "p 2 999999999 1\nf 1\nf 2\n");
    struct trace *trace = trace_from_text(text);
    assert_int_equal(trace->op_count, trace->counted_ops + NODES);
    assert_int_equal(trace->cell_count, trace->root_count + NODES);
    assert_int_equal(trace_line(trace, trace->counted_ops - 1), trace->counted_ops);
    assert_int_equal(trace_line(trace, trace->op_count - 1), trace->counted_ops);
    trace_free(trace);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deaths_match_brute_force),
        cmocka_unit_test(a_cycle_dies_with_its_last_reference),
        cmocka_unit_test(misuse_is_refused_with_its_line),
        cmocka_unit_test(a_block_can_be_resized_once_nothing_reachable_refers_to_it),
        cmocka_unit_test(a_long_chain_under_a_wide_block_dies_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
