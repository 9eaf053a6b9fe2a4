#include "driver/anatomy/placement.h"

#include <stdlib.h>

#include "driver/anatomy/advice.h"
#include "driver/anatomy/best_fit.h"
#include "driver/base/amounts.h"

/* Of the bytes below the lowest block, this many are taken for the allocator's own tables. */
#define LARGEST_PROLOGUE 4096
#define LOOK_AHEAD 16

/* A block at the peak, and the bytes from its start to the next block. */
struct spacing {
    uint64_t size, stride;
};

/* Whether it was needless can be told only at the end, once the footprints are known. */
struct growth_event {
    size_t op;
    uint64_t grew_by, largest_gap;
    bool in_place;
};

struct study {
    const struct trace *trace;
    const struct placement *placement;
    uint64_t lowest, highest; /* no payload ever lies outside these offsets */
    uint64_t mean_request, widest_alignment;

    struct extent *cells; /* size 0: empty */
    bool *is_aligned;     /* for each cell: the gap after its block says nothing about tags */
    struct gaps map;
    struct footprints footprints;
    uint64_t payload, heap, band_size, bands[MAP_ROWS];

    struct spacing *peak;
    size_t peak_count;
    struct growth_event largest[MOST_GROWTHS], last, *suspects;
    size_t suspect_count;
    struct symptoms symptoms;
};

/* The block that an op returned. Its size is 0 if there is none, or if it is not in the heap. */
static struct extent returned_block(const struct study *study, size_t i)
{
    struct op op = study->trace->ops[i];
    if (!op_allocates(op))
        return (struct extent){0};
    struct extent block = {study->placement->ops[i].offset, op_size(op, study->trace->operands)};
    return block.size <= excess(study->placement->peak_heap, block.offset) ? block
                                                                           : (struct extent){0};
}

static void survey_blocks(struct study *study)
{
    double requested = 0, requests = 0;
    study->lowest = study->placement->peak_heap;
    for (size_t i = 0; i < study->trace->op_count; i++) {
        struct extent block = returned_block(study, i);
        if (block.size) {
            study->lowest = least(study->lowest, block.offset);
            study->highest = most(study->highest, block.offset + block.size);
            requested += (double)block.size;
            requests++;
            study->widest_alignment =
                most(study->widest_alignment, alignment_slack(&study->footprints, study->trace, i));
        }
    }
    study->mean_request = requests > 0 ? (uint64_t)(requested / requests) : 0;
}

/* `change` is 1 for a block that comes, and -1 for one that goes. */
static void count_payload(struct study *study, struct extent block, int change)
{
    study->payload += block.size * (uint64_t)change;
    for (uint64_t band = block.offset / study->band_size; block.size > 0; band++) {
        uint64_t inside = least(block.size, (band + 1) * study->band_size - block.offset);
        study->bands[band] += inside * (uint64_t)change;
        block.offset += inside;
        block.size -= inside;
    }
}

/* Most growths are one step, and of those the ones that passed over the most are of interest. */
static bool outranks(struct growth_event a, struct growth_event b)
{
    if (a.grew_by != b.grew_by)
        return a.grew_by > b.grew_by;
    return a.largest_gap != b.largest_gap ? a.largest_gap > b.largest_gap : a.op < b.op;
}

/* Call it before the op changes any block. */
static void note_growth(struct study *study, size_t i, uint64_t heap, struct anatomy *anatomy)
{
    struct op op = study->trace->ops[i];
    struct extent block = returned_block(study, i);
    bool resizes = op_kind(op) == OP_REALLOC;
    struct growth_event event = {
        .op = i,
        .grew_by = heap - study->heap,
        .largest_gap = gaps_largest(&study->map, study->heap),
        .in_place = resizes && block.offset == study->cells[op_cell(op)].offset,
    };
    study->heap = heap;
    study->last = event;
    anatomy->total_growths++;
    if (resizes && !event.in_place)
        study->symptoms.realloc_growth += event.grew_by;
    if (block.size && event.largest_gap > block.size)
        APPEND(study->suspects, study->suspect_count, event);

    for (size_t rank = 0; rank < MOST_GROWTHS; rank++) {
        if (outranks(event, study->largest[rank])) {
            struct growth_event displaced = study->largest[rank];
            study->largest[rank] = event;
            event = displaced;
        }
    }
}

static void observe(struct study *study, uint32_t cell, uint64_t next)
{
    if (!study->widest_alignment || !study->is_aligned[cell])
        footprint_observe(&study->footprints, study->cells[cell], next);
}

static void follow_op(struct study *study, size_t i)
{
    struct op op = study->trace->ops[i];
    struct extent *cell = &study->cells[op_cell(op)];
    if (op_kind(op) == OP_DROP) {
        study->cells[op.argument] = *cell;
        study->is_aligned[op.argument] = study->is_aligned[op_cell(op)];
        cell->size = 0;
    }
    if (op_releases(op) && cell->size) {
        observe(study, op_cell(op), gaps_remove_block(&study->map, *cell));
        count_payload(study, *cell, -1);
        cell->size = 0;
    }
    struct extent block = returned_block(study, i);
    if (block.size) {
        *cell = block;
        if (study->widest_alignment)
            study->is_aligned[op_cell(op)] =
                alignment_slack(&study->footprints, study->trace, i) > 0;
        observe(study, op_cell(op), gaps_add_block(&study->map, block));
        count_payload(study, block, 1);
    }
}

static void note_peak(struct study *study)
{
    for (uint32_t cell = 0; cell < study->trace->cell_count; cell++) {
        struct extent block = study->cells[cell];
        if (!block.size)
            continue;
        uint64_t next = gaps_next_block(&study->map, block);
        observe(study, cell, next);
        APPEND(study->peak, study->peak_count,
               (struct spacing){block.size, excess(least(next, study->highest), block.offset)});
    }
}

static void follow_stretch(struct study *study, size_t from, size_t to, struct anatomy *anatomy)
{
    const struct trace *trace = study->trace;
    struct moment *moment = &anatomy->moments[anatomy->moment_count++];
    for (size_t i = from; i < to; i++) {
        if (i + LOOK_AHEAD < trace->op_count) {
            __builtin_prefetch(&study->cells[op_cell(trace->ops[i + LOOK_AHEAD])]);
            gaps_prefetch(&study->map,
                          study->cells[op_cell(trace->ops[i + LOOK_AHEAD / 2])].offset);
            gaps_prefetch(&study->map, study->placement->ops[i + LOOK_AHEAD].offset);
        }
        uint64_t heap = least(study->placement->ops[i].heap, study->placement->peak_heap);
        if (heap > study->heap)
            note_growth(study, i, heap, anatomy);
        follow_op(study, i);
        moment->payload = most(moment->payload, study->payload);
        if (i == trace->peak_op)
            note_peak(study);
    }
    /* Implied frees are not counted as ops. */
    moment->op = to * trace->counted_ops / trace->op_count;
    moment->heap = study->heap;
    for (size_t band = 0; band < MAP_ROWS; band++) {
        /* A band that holds anything never looks empty. */
        uint64_t percent =
            (uint64_t)(100.0 * (double)study->bands[band] / (double)study->band_size);
        moment->filled[band] = (uint8_t)least(most(percent, study->bands[band] > 0), 100);
    }
}

static struct growth judge_growth(const struct study *study, struct growth_event event)
{
    const struct footprints *footprints = &study->footprints;
    uint64_t request = returned_block(study, event.op).size;
    uint64_t tags = padded_size(footprints, footprints->header.distance);
    uint64_t hole = excess(event.largest_gap, tags);
    /* The block below may own some: a remainder too small to split off, or room to align in. */
    uint64_t doubt = excess(footprint_least(footprints), footprints->alignment) +
                     study->widest_alignment + alignment_slack(footprints, study->trace, event.op);
    return (struct growth){
        .request = request,
        .grew_by = event.grew_by,
        .largest_hole = hole > doubt ? hole : 0,
        .hole_would_fit =
            request && !event.in_place && excess(hole, doubt) >= footprint(footprints, request),
    };
}

static void judge_growths(struct study *study, struct anatomy *anatomy)
{
    for (size_t i = 0; i < study->suspect_count; i++) {
        if (judge_growth(study, study->suspects[i]).hole_would_fit) {
            anatomy->needless_growths++;
            study->symptoms.needless_growth += study->suspects[i].grew_by;
        }
    }
    anatomy->growth_count = least(anatomy->total_growths, MOST_GROWTHS);
    for (size_t i = 0; i < anatomy->growth_count; i++) {
        anatomy->growths[i] = judge_growth(study, study->largest[i]);
        anatomy->growths[i].line = trace_line(study->trace, study->largest[i].op);
    }
}

/* Each part takes no more than is left, so they sum to the heap whatever the worker said. */
static uint64_t take(uint64_t *left, uint64_t wanted)
{
    uint64_t taken = least(*left, wanted);
    *left -= taken;
    return taken;
}

static void divide_heap(struct study *study, struct anatomy *anatomy)
{
    const struct footprints *footprints = &study->footprints;
    uint64_t left = study->placement->peak_heap, *parts = anatomy->parts;
    uint64_t smallest = footprint_least(footprints), overhead = 0;
    for (size_t i = 0; i < study->peak_count; i++) {
        struct spacing block = study->peak[i];
        uint64_t padded = padded_size(footprints, block.size), gap = excess(block.stride, padded);
        uint64_t slack = footprint_slack(footprints, block.size);
        parts[PART_PAYLOAD] += take(&left, block.size);
        parts[PART_PADDING] += padded - block.size;
        overhead += gap < slack + smallest ? gap : slack;
    }
    parts[PART_PADDING] = take(&left, parts[PART_PADDING]);
    overhead = take(&left, overhead);
    anatomy->overhead_per_block = (overhead + study->peak_count / 2) / most(study->peak_count, 1);

    uint64_t prologue = study->highest ? least(study->lowest, LARGEST_PROLOGUE) : 0;
    uint64_t tail = excess(study->placement->peak_heap, padded_size(footprints, study->highest));
    uint64_t epilogue = tail < smallest ? tail : 0;
    study->symptoms.fixed_overhead =
        take(&left, prologue + epilogue) + study->placement->static_bytes;
    parts[PART_OVERHEAD] = overhead + study->symptoms.fixed_overhead;
    parts[PART_TAIL] = take(&left, tail - epilogue + study->lowest - prologue);
    parts[PART_HOLES] = left;
}

/* If the heap last grew by just a block's size, its end is unused for that block's place. */
static uint64_t tail_from_placement(const struct study *study, uint64_t tail)
{
    const struct footprints *footprints = &study->footprints;
    uint64_t request = study->last.grew_by ? returned_block(study, study->last.op).size : 0;
    uint64_t needed = footprint(footprints, request), grew_by = study->last.grew_by;
    bool by_its_size =
        most(needed, grew_by) - least(needed, grew_by) <= footprint_least(footprints);
    return by_its_size ? least(tail, grew_by) : 0;
}

/* Each trial costs a pass over the trace, so it is made only if there is enough to gain. */
static void try_other_placements(struct study *study, uint64_t holes)
{
    const struct footprints *footprints = &study->footprints;
    struct symptoms *symptoms = &study->symptoms;
    uint64_t worthwhile = (uint64_t)(LEAST_GAIN * (double)study->placement->peak_heap);
    holes += symptoms->misplaced_tail;
    if (holes <= worthwhile)
        return;
    uint64_t used = excess(study->highest, study->lowest) + symptoms->misplaced_tail;
    uint64_t together = best_fit_heap(study->trace, footprints, 1, UINT64_MAX);
    symptoms->avoidable = least(excess(used, together), holes);
    holes -= symptoms->avoidable;
    if (holes <= worthwhile)
        return;
    symptoms->small_size = study->mean_request;
    uint64_t apart = best_fit_heap(study->trace, footprints, 1, symptoms->small_size) +
                     best_fit_heap(study->trace, footprints, symptoms->small_size + 1, UINT64_MAX);
    symptoms->separable = least(excess(least(used, together), apart), holes);
}

static void advise(struct study *study, struct arena *arena, struct anatomy *anatomy)
{
    struct symptoms *symptoms = &study->symptoms;
    symptoms->has_reused = study->map.has_reused;
    symptoms->has_split = study->map.has_split;
    symptoms->has_merged = study->map.has_merged;
    symptoms->passed_over_gaps = study->suspect_count > 0;
    symptoms->is_collector = study->placement->is_collector;
    symptoms->misplaced_tail = tail_from_placement(study, anatomy->parts[PART_TAIL]);
    try_other_placements(study, anatomy->parts[PART_HOLES]);
    advice_give(symptoms, arena, anatomy);
}

void placement_study(const struct trace *trace, const struct placement *placement,
                     struct arena *arena, struct anatomy *anatomy)
{
    *anatomy = (struct anatomy){0};
    struct study study = {
        .trace = trace,
        .placement = placement,
        .cells = allocate(trace->cell_count, sizeof *study.cells),
        .is_aligned = allocate(trace->cell_count, sizeof *study.is_aligned),
        .footprints.alignment = most(placement->alignment, 1),
        .heap = least(placement->initial_heap, placement->peak_heap),
        .band_size = excess(placement->peak_heap, 1) / MAP_ROWS + 1,
    };
    survey_blocks(&study);
    study.map = gaps_make(study.lowest, placement->peak_heap, study.footprints.alignment);

    size_t count = trace->op_count, stretches = least(count, MOST_MOMENTS);
    for (size_t i = 0; i < stretches; i++)
        follow_stretch(&study, count * i / stretches, count * (i + 1) / stretches, anatomy);
    anatomy->peak_line = count ? trace_line(trace, trace->peak_op) : 0;
    judge_growths(&study, anatomy);
    divide_heap(&study, anatomy);
    advise(&study, arena, anatomy);

    gaps_release(&study.map);
    free(study.cells);
    free(study.is_aligned);
    free(study.peak);
    free(study.suspects);
}
