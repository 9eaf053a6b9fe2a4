/* The study of a heap: its parts, its growth, and advice for allocators with known weaknesses. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "driver/anatomy/bitset.h"
#include "driver/anatomy/placement.h"
#include "driver/trace/random.h"
#include "memlib.h"
#include "tests/unit/loaded_allocator.h"

#include <cmocka.h>

enum { MOST_OPS = 8000, MOST_CELLS = 2000 };

static struct arena arena;
static struct trace *trace;
static struct op_placement ops[MOST_OPS];
static struct anatomy anatomy;
static uint64_t seed;

static int clean_up(void **state)
{
    (void)state;
    if (trace)
        trace_free(trace);
    trace = NULL;
    arena_release(&arena);
    return 0;
}

static FILE *begin_trace(void)
{
    clean_up(NULL);
    return must(tmpfile());
}

static void end_trace(FILE *file)
{
    struct error error;
    rewind(file);
    trace = trace_read(file, "test.rep", &error);
    fclose(file);
    if (!trace)
        fail_msg("%s", error.message);
    assert_true(trace && trace->op_count <= MOST_OPS && trace->cell_count <= MOST_CELLS);
}

static void use_trace(const char *text)
{
    FILE *file = begin_trace();
    fputs(text, file);
    end_trace(file);
}

/* Blocks of up to `largest` bytes come and go at random. */
static void use_churn(size_t blocks, uint64_t largest)
{
    FILE *file = begin_trace();
    seed = largest;
    for (size_t i = 0; i < MOST_OPS / 2; i++) {
        size_t id = i < blocks ? i : random_below(&seed, blocks);
        if (i >= blocks)
            fprintf(file, "f %zu\n", id);
        fprintf(file, "a %zu %lu\n", id, 1 + random_below(&seed, largest));
    }
    end_trace(file);
}

static void study(struct placement placement)
{
    placement.ops = ops;
    placement_study(trace, &placement, &arena, &anatomy);
    assert_int_equal(anatomy_heap(&anatomy), placement.peak_heap + placement.static_bytes);
}

/* Replays the trace, studies it, and returns the utilization. */
static double study_allocator(const char *name)
{
    static char *cells[MOST_CELLS];
    struct loaded_allocator mm = allocator_start(name);
    size_t initial_heap = mem_heapsize();
    memset(cells, 0, sizeof cells);
    for (size_t i = 0; i < trace->op_count; i++) {
        struct op op = trace->ops[i];
        char **cell = &cells[op_cell(op)];
        ops[i].offset = NO_OFFSET;
        if (op_allocates(op)) {
            *cell = mm.realloc(op_releases(op) ? *cell : NULL, op_size(op, trace->operands));
            ops[i].offset = (uint64_t)(*cell - (char *)mem_heap_lo());
        } else if (op_releases(op)) {
            mm.free(*cell);
        } else if (op_kind(op) == OP_DROP) {
            cells[op.argument] = *cell;
        }
        ops[i].heap = mem_heapsize();
    }
    study((struct placement){
        .initial_heap = initial_heap, .peak_heap = mem_heapsize(), .alignment = mm.alignment()});
    assert_int_equal(anatomy.parts[PART_PAYLOAD], trace->peak_payload);
    return (double)trace->peak_payload / (double)mem_heapsize();
}

static void expect_advice(const char *start)
{
    assert_in_range(anatomy.advice_count, 1, MOST_ADVICE);
    if (strncmp(anatomy.advice[0].text, start, strlen(start)) != 0)
        fail_msg("expected '%s' but got '%s'", start, anatomy.advice[0].text);
}

/* The first advice names the weakness, and foretells what mending it gains. */
static void expect_remedy(const char *weak, const char *advice, const char *mended, double within)
{
    double after = study_allocator(mended), before = study_allocator(weak);
    expect_advice(advice);
    assert_true(after - before > within);
    assert_true(fabs(anatomy.advice[0].gain - (after - before)) < within);
}

static void a_bitset_finds_the_same_neighbours_as_a_scan(void **state)
{
    (void)state;
    enum { MOST = 300000 };
    struct bitset set = bitset_make(MOST);
    uint64_t members[8] = {0};
    for (size_t step = 0; step < 20000; step++) {
        size_t slot = step % COUNT_OF(members);
        bitset_remove(&set, members[slot]);
        members[slot] = random_below(&seed, MOST >> step % 16) / 8 * 8 + slot;
        for (size_t i = 0; i < COUNT_OF(members); i++)
            bitset_add(&set, members[i]);
        uint64_t probe = random_below(&seed, MOST >> step % 13), above = BITSET_NONE;
        uint64_t below = BITSET_NONE;
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            if (members[i] > probe && members[i] < above)
                above = members[i];
            if (members[i] < probe && (below == BITSET_NONE || members[i] > below))
                below = members[i];
        }
        assert_int_equal(bitset_above(&set, probe), above);
        assert_int_equal(bitset_below(&set, probe), below);

        uint64_t size = random_next(&seed) >> step % 64, rank = size_rank(size, 10);
        assert_in_range(rank, 0, SIZE_RANKS(10) - 1);
        assert_in_range(size - rank_size(rank, 10), 0, size >> 10);
    }
    bitset_release(&set);
}

static void a_known_heap_is_divided_exactly(void **state)
{
    (void)state;
    /* Records of 32 bytes, sizes rounded to 8, a hole of 32 + 200, and a step of 4096. */
    use_trace("a 0 100\na 1 200\na 2 100\nf 1\na 3 301\n");
    study_allocator("address-ordered");
    assert_int_equal(anatomy.parts[PART_PADDING], 4 + 4 + 3);
    assert_int_equal(anatomy.parts[PART_OVERHEAD], 3 * 32);
    assert_int_equal(anatomy.parts[PART_HOLES], 232);
    assert_int_equal(anatomy.parts[PART_TAIL], 4096 - 501 - 11 - 96 - 232);
    assert_int_equal(anatomy.peak_line, 5);
    assert_int_equal(anatomy.moment_count, 5);
    assert_int_equal(anatomy.moments[3].payload, 200);
    assert_int_equal(anatomy.moments[3].heap, 4096);
    assert_int_equal(anatomy.moments[0].filled[0], 100 * (86 - 32) / 86);
}

static void overhead_is_inferred_amid_holes(void **state)
{
    (void)state;
    use_churn(500, 400);
    study_allocator("simple-list");
    assert_in_range(anatomy.overhead_per_block, 32, 48);
    study_allocator("segregated");
    assert_in_range(anatomy.overhead_per_block, 8, 12);
}

static void growth_is_flagged_only_if_a_hole_would_fit(void **state)
{
    (void)state;
    use_trace("a 0 3000\na 1 3000\na 2 8\nf 0\nf 1\na 3 5000\na 4 7000\n");
    study_allocator("address-ordered+MERGE_OFF+STEP_0");
    assert_int_equal(anatomy.total_growths, 5);
    assert_int_equal(anatomy.needless_growths, 1);
    assert_int_equal(anatomy.growths[0].line, 7);
    assert_false(anatomy.growths[0].hole_would_fit);
    struct growth needless = anatomy.growths[1];
    assert_int_equal(needless.line, 6);
    assert_int_equal(needless.request, 5000);
    assert_int_equal(needless.grew_by, 5032);
    assert_in_range(needless.largest_hole, 6000, 6064);
    assert_true(needless.hole_would_fit);

    /* These search every free block, so they never grow needlessly. */
    static const char *const thorough[] = {"implicit", "explicit", "address-ordered",
                                           "implicit+FIT_BEST+STEP_0"};
    for (uint64_t largest = 40; largest < 50000; largest *= 6) {
        use_churn(300, largest);
        for (size_t i = 0; i < COUNT_OF(thorough); i++) {
            study_allocator(thorough[i]);
            assert_int_equal(anatomy.needless_growths, 0);
        }
    }
}

static void weak_placement_gets_the_matching_advice(void **state)
{
    (void)state;
    use_churn(300, 8000);
    expect_remedy("explicit", "Use best fit", "explicit+FIT_BEST+ORDER_ADDRESS", 0.03);
    expect_remedy("implicit+FIT_NEXT", "Use best fit", "implicit+FIT_BEST+STEP_0", 0.03);
    expect_remedy("segregated+ORDER_ADDRESS+MERGE_OFF", "Merge", "segregated", 0.03);
    expect_remedy("simple-list", "Split and merge", "segregated", 0.03);
    use_churn(50, 8000);
    study_allocator("explicit+STEP_1000000");
    expect_advice("Grow the heap in smaller steps");
}

static void a_realloc_that_always_moves_is_named(void **state)
{
    (void)state;
    FILE *file = begin_trace();
    for (int i = 1; i < 500; i++)
        fprintf(file, "r 0 %d\n", 1000 * i);
    end_trace(file);
    expect_remedy("address-ordered", "Grow blocks in place", "explicit", 0.03);
    study_allocator("explicit");
    assert_int_equal(anatomy.advice_count, 0);
}

static void heavy_tags_and_mixed_sizes_are_named(void **state)
{
    (void)state;
    use_churn(1500, 48);
    study_allocator("address-ordered");
    expect_advice("Shrink the tags");

    FILE *file = begin_trace();
    for (int i = 0; i < 800; i++)
        fprintf(file, "a %d %d\n", i, i % 2 ? 40 : 700);
    for (int i = 0; i < 800; i += 2)
        fprintf(file, "f %d\n", i);
    for (int i = 0; i < 800; i += 2)
        fprintf(file, "a %d 800\n", i);
    end_trace(file);
    study_allocator("segregated");
    expect_advice("Keep small blocks apart");
    assert_in_range(100 * anatomy.advice[0].gain, 38, 45);
}

/* Makes up the placements of an allocator that never reuses memory. Returns its heap. */
static uint64_t bump(uint64_t least_block)
{
    uint64_t heap = 0;
    for (size_t i = 0; i < trace->op_count; i++) {
        ops[i].offset = heap;
        if (op_allocates(trace->ops[i])) {
            uint64_t size = (op_size(trace->ops[i], trace->operands) + 7) / 8 * 8;
            heap += size > least_block ? size : least_block;
        }
        ops[i].heap = heap;
    }
    return heap;
}

static void made_up_allocators_get_their_advice(void **state)
{
    (void)state;
    use_churn(100, 500);
    study((struct placement){.peak_heap = bump(8), .alignment = 8});
    expect_advice("Reuse and merge");
    study((struct placement){.peak_heap = bump(8), .alignment = 8, .is_collector = true});
    expect_advice("Collect sooner");

    FILE *file = begin_trace();
    for (int i = 0; i < 100; i++)
        fprintf(file, "a %d 600\n", i);
    end_trace(file);
    study((struct placement){.peak_heap = bump(1024), .alignment = 8});
    expect_advice("Round sizes up less");
    study((struct placement){.peak_heap = bump(8), .alignment = 8, .static_bytes = 60000});
    expect_advice("Use smaller tables");
    assert_float_equal(anatomy.advice[0].gain, 0.5, 0.001);
}

static void a_tail_is_blamed_on_the_step_only_if_one_was_taken(void **state)
{
    (void)state;
    use_trace("a 0 1000\nf 0\na 1 2000\n");
    ops[0] = (struct op_placement){0, 1000};
    ops[1] = (struct op_placement){NO_OFFSET, 1000};
    ops[2] = (struct op_placement){0, 3000};
    study((struct placement){.peak_heap = 3000, .alignment = 8});
    expect_advice("Use the free block at the end");
    assert_float_equal(anatomy.advice[0].gain, 0.333, 0.001);
    ops[2].heap = 5096;
    study((struct placement){.peak_heap = 5096, .alignment = 8});
    expect_advice("Grow the heap in smaller steps");
    ops[2].heap = 2500;
    study((struct placement){.peak_heap = 2500, .alignment = 8});
    expect_advice("Grow the heap in smaller steps");
}

static void gaps_that_an_alignment_forces_get_no_advice(void **state)
{
    (void)state;
    for (uint64_t alignment = 128; alignment <= 4096; alignment *= 32) {
        FILE *file = begin_trace();
        for (uint64_t i = 0; i < 100; i++) {
            fprintf(file, "m %lu %lu 64\n", i, alignment);
            ops[i] = (struct op_placement){i * alignment, i * alignment + 64};
        }
        end_trace(file);
        study((struct placement){.peak_heap = ops[99].heap, .alignment = 8});
        assert_int_equal(anatomy.advice_count, 0);
        assert_int_equal(anatomy.needless_growths, 0);
    }
}

static void a_block_that_is_only_referenced_still_counts(void **state)
{
    (void)state;
    use_trace("a 0 64 1\na 1 4000\np 0 0 1\nf 1\na 2 1000\nf 0\na 3 2000\n");
    study_allocator("segregated");
    assert_int_equal(anatomy.parts[PART_PAYLOAD], 5064);
    assert_int_equal(anatomy.moments[anatomy.moment_count - 1].payload, 3000);
    assert_int_equal(anatomy.moments[anatomy.moment_count - 1].op, 7);
    assert_int_equal(anatomy.advice_count, 0);
}

static void nonsense_from_a_worker_does_no_harm(void **state)
{
    (void)state;
    use_churn(100, 3000);
    for (uint64_t bits = 0; bits < 62; bits += 3) {
        for (size_t i = 0; i < trace->op_count; i++)
            ops[i] = (struct op_placement){random_next(&seed) >> (62 - bits) >> (i % 3),
                                           random_next(&seed) >> (62 - bits)};
        study((struct placement){.initial_heap = random_next(&seed) >> bits,
                                 .peak_heap = (UINT64_C(1) << bits) - 1,
                                 .alignment = (size_t)1 << bits % 13});
        for (size_t i = 0; i < anatomy.advice_count; i++)
            assert_true(isfinite(anatomy.advice[i].gain));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bitset_finds_the_same_neighbours_as_a_scan),
        cmocka_unit_test(a_known_heap_is_divided_exactly),
        cmocka_unit_test(overhead_is_inferred_amid_holes),
        cmocka_unit_test(growth_is_flagged_only_if_a_hole_would_fit),
        cmocka_unit_test(weak_placement_gets_the_matching_advice),
        cmocka_unit_test(a_realloc_that_always_moves_is_named),
        cmocka_unit_test(heavy_tags_and_mixed_sizes_are_named),
        cmocka_unit_test(made_up_allocators_get_their_advice),
        cmocka_unit_test(a_tail_is_blamed_on_the_step_only_if_one_was_taken),
        cmocka_unit_test(gaps_that_an_alignment_forces_get_no_advice),
        cmocka_unit_test(a_block_that_is_only_referenced_still_counts),
        cmocka_unit_test(nonsense_from_a_worker_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, clean_up);
}
