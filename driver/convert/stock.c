#include "driver/convert/stock.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/trace/writer.h"

struct held_block {
    int64_t id;
    uint64_t size; /* 0 in an empty cell */
};

/*
 * The CS:APP driver compares a signed char with an id's low byte after a realloc, so it fails every
 * allocator if that byte is 128 or more. Blocks that get resized therefore take "low" ids, and the
 * others fill the gaps. Ids stay dense unless most blocks are resized.
 */
enum { HALF_BYTE = 128 };

struct numbering {
    bool *needs_low_id; /* by block, in order of appearance */
    uint64_t blocks, needy;
    uint64_t lows_taken, highs_taken, lows_to_spare;
};

static uint64_t low_id(uint64_t index)
{
    return index / HALF_BYTE * 2 * HALF_BYTE + index % HALF_BYTE;
}

static uint64_t lows_below(uint64_t id)
{
    uint64_t rest = id % (2 * HALF_BYTE);
    return (id - rest) / 2 + (rest < HALF_BYTE ? rest : HALF_BYTE);
}

/* Once the blocks are counted. Returns the highest id plus 1. */
static uint64_t plan_ids(struct numbering *ids)
{
    uint64_t lows = lows_below(ids->blocks);
    ids->lows_to_spare = lows > ids->needy ? lows - ids->needy : 0;
    return lows >= ids->needy ? ids->blocks : low_id(ids->needy - 1) + 1;
}

static int64_t take_id(struct numbering *ids)
{
    uint64_t low = low_id(ids->lows_taken), high = low_id(ids->highs_taken) + HALF_BYTE;
    bool needy = ids->needs_low_id[ids->lows_taken + ids->highs_taken];
    if (!needy && (ids->lows_to_spare == 0 || (high < low && high < ids->blocks))) {
        ids->highs_taken++;
        return (int64_t)high;
    }
    ids->lows_to_spare -= !needy;
    ids->lows_taken++;
    return (int64_t)low;
}

/* The header needs the counts, so the trace is gone through twice: first without `out`. */
struct pass {
    const struct trace *trace;
    const struct stock_options *options;
    FILE *out;
    struct numbering *ids;
    struct held_block *cells;
    uint64_t payload;
    struct stock_counts counts;
};

static void count_block(struct pass *pass, struct held_block *block, enum call_kind kind)
{
    struct numbering *ids = pass->ids;
    if (kind == CALL_MALLOC) {
        block->id = (int64_t)ids->blocks++;
    } else if (kind == CALL_REALLOC && pass->options->header == FAMILY_CSAPP) {
        ids->needy += !ids->needs_low_id[block->id];
        ids->needs_low_id[block->id] = true;
    }
}

/* Gives the block its new size, and writes the line that does so. */
static void set_size(struct pass *pass, struct held_block *block, uint64_t size)
{
    struct stock_counts *counts = &pass->counts;
    enum call_kind kind = !size ? CALL_FREE : block->size ? CALL_REALLOC : CALL_MALLOC;
    if (!pass->out)
        count_block(pass, block, kind);
    else if (kind == CALL_MALLOC)
        block->id = take_id(pass->ids);
    pass->payload += size - block->size;
    block->size = size;
    if (pass->payload > counts->peak_payload)
        counts->peak_payload = pass->payload;
    counts->ops++;
    if (pass->out)
        request_write(pass->out, &(struct request){.kind = kind, .id = block->id, .size = size});
}

static bool follow_op(struct pass *pass, size_t index, struct error *error)
{
    const struct trace *trace = pass->trace;
    struct op op = trace->ops[index];
    struct held_block *block = &pass->cells[op_cell(op)];
    if (op_allocates(op)) {
        uint64_t size = op_size(op, trace->operands);
        if (size > INT_MAX && pass->options->header < FAMILY_CMU_2016)
            return fail_at(
                error, trace->path, trace_line(trace, index),
                "%" PRIu64 " bytes do not fit in that driver's int: use --header cmu-2016", size);
        pass->counts.empty_requests += size == 0;
        set_size(pass, block, size ? size : 1);
    } else if (op_releases(op)) {
        set_size(pass, block, 0);
    } else if (op_kind(op) == OP_DROP) {
        pass->cells[op.argument] = *block;
        block->size = 0;
    }
    return true;
}

static int by_id(const void *left, const void *right)
{
    const struct held_block *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static bool make_pass(struct pass *pass, struct error *error)
{
    const struct trace *trace = pass->trace;
    uint64_t most = pass->options->first ? pass->options->first : UINT64_MAX;
    pass->cells = allocate(trace->cell_count, sizeof *pass->cells);
    bool good = true;
    for (size_t i = 0; good && i < trace->op_count && pass->counts.ops < most; i++)
        good = follow_op(pass, i, error);
    if (good && pass->options->balance) {
        qsort(pass->cells, trace->cell_count, sizeof *pass->cells, by_id);
        for (size_t i = 0; i < trace->cell_count; i++)
            if (pass->cells[i].size)
                set_size(pass, &pass->cells[i], 0);
    }
    free(pass->cells);
    return good;
}

static void write_header(FILE *out, enum header_family family, enum trace_weight weight,
                         const struct stock_counts *counts)
{
    uint64_t peak = counts->peak_payload, first = weight,
             last = family == FAMILY_CMU_2016 ? peak : 0;
    if (family == FAMILY_CSAPP) {
        /* The heap hint is an int, and must not look like a weight. */
        first = peak > INT_MAX ? INT_MAX : peak > WEIGHT_THROUGHPUT ? peak : WEIGHT_THROUGHPUT + 1;
        last = WEIGHT_BOTH;
    }
    fprintf(out, "%" PRIu64 "\n%" PRIu64 "\n%" PRIu64 "\n%" PRIu64 "\n", first, counts->ids,
            counts->ops, last);
}

bool stock_write(const struct trace *trace, const struct stock_options *options, FILE *out,
                 struct stock_counts *counts, struct error *error)
{
    struct numbering ids = {.needs_low_id = allocate(trace->op_count, sizeof(bool))};
    struct pass counting = {.trace = trace, .options = options, .ids = &ids}, writing = counting;
    bool good = make_pass(&counting, error);
    if (good && ids.blocks == 0) {
        good = fail_at(error, trace->path, 1, "the trace holds no allocations");
    } else if (good) {
        *counts = counting.counts;
        counts->ids = plan_ids(&ids);
        if (options->header != FAMILY_NONE)
            write_header(out, options->header, trace->weight, counts);
        writing.out = out;
        good = make_pass(&writing, error);
    }
    free(ids.needs_low_id);
    return good;
}
