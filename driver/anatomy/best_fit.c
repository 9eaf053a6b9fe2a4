#include "driver/anatomy/best_fit.h"

#include <stdlib.h>

#include "driver/base/memory.h"

enum { HOLE_BITS = 10, HOLE_RANKS = SIZE_RANKS(HOLE_BITS), LOOK_AHEAD = 16 };

/* A live block and the hole after it, so a merge is a sum and no address is needed. */
struct node {
    uint64_t size, hole;     /* size 0: the cell has no block here */
    uint32_t below, above;   /* a ring in address order */
    uint32_t earlier, later; /* the nodes whose holes have the same rank; NONE at each end */
};

/* Cell N's block is node N + 1. Node 0 is an empty block at the heap's start. */
#define START 0
#define NONE UINT32_MAX

struct model {
    struct node *nodes;
    uint32_t *latest; /* for each rank that is in `ranks` */
    struct bitset ranks;
    uint64_t heap;
};

static void set_hole(struct model *model, uint32_t index, uint64_t hole)
{
    struct node *node = &model->nodes[index];
    if (node->hole) {
        uint64_t rank = size_rank(node->hole, HOLE_BITS);
        if (node->earlier != NONE)
            model->nodes[node->earlier].later = node->later;
        if (node->later != NONE)
            model->nodes[node->later].earlier = node->earlier;
        else if ((model->latest[rank] = node->earlier) == NONE)
            bitset_remove(&model->ranks, rank);
    }
    node->hole = hole;
    if (hole) {
        uint64_t rank = size_rank(hole, HOLE_BITS);
        node->earlier = bitset_has(&model->ranks, rank) ? model->latest[rank] : NONE;
        node->later = NONE;
        if (node->earlier != NONE)
            model->nodes[node->earlier].later = index;
        model->latest[rank] = index;
        bitset_add(&model->ranks, rank);
    }
}

/* Gives a block `size` of the `room` from its start to the next block; the heap makes up the rest.
 */
static void fit(struct model *model, uint32_t index, uint64_t size, uint64_t room)
{
    model->nodes[index].size = size;
    model->heap += size > room ? size - room : 0;
    set_hole(model, index, size < room ? room - size : 0);
}

static void place_after(struct model *model, uint32_t host, uint32_t index, uint64_t size)
{
    struct node *nodes = model->nodes;
    uint64_t room = nodes[host].hole;
    set_hole(model, host, 0);
    nodes[index] = (struct node){.below = host, .above = nodes[host].above};
    nodes[nodes[host].above].below = index;
    nodes[host].above = index;
    fit(model, index, size, room);
}

static void place(struct model *model, uint32_t index, uint64_t size)
{
    uint64_t rank = size_rank(size, HOLE_BITS);
    if (!bitset_has(&model->ranks, rank) || model->nodes[model->latest[rank]].hole < size)
        rank = bitset_above(&model->ranks, rank);
    place_after(model, rank == BITSET_NONE ? model->nodes[START].below : model->latest[rank], index,
                size);
}

static void release(struct model *model, uint32_t index)
{
    struct node *nodes = model->nodes, node = nodes[index];
    set_hole(model, index, 0);
    nodes[index].size = 0;
    nodes[node.below].above = node.above;
    nodes[node.above].below = node.below;
    set_hole(model, node.below, nodes[node.below].hole + node.size + node.hole);
}

static void resize(struct model *model, uint32_t index, uint64_t size)
{
    const struct node *node = &model->nodes[index];
    if (node->size + node->hole >= size || node->above == START) {
        fit(model, index, size, node->size + node->hole);
    } else {
        release(model, index);
        place(model, index, size);
    }
}

static void rename_node(struct model *model, uint32_t from, uint32_t to)
{
    place_after(model, from, to, 0);
    model->nodes[to].size = model->nodes[from].size;
    model->nodes[from].size = 0;
    release(model, from);
}

/*
 * Waiting for memory is most of the cost, and the trace says which nodes come next. Unless this is
 * inlined, gcc drops it as having no effect.
 */
__attribute__((always_inline)) static inline void prefetch(const struct model *model,
                                                           const struct op *coming)
{
    __builtin_prefetch(&model->nodes[op_cell(coming[LOOK_AHEAD]) + 1]);
    const struct node *node = &model->nodes[op_cell(coming[LOOK_AHEAD / 2]) + 1];
    __builtin_prefetch(&model->nodes[node->below]);
    __builtin_prefetch(&model->nodes[node->above]);
    node = &model->nodes[model->nodes[op_cell(coming[LOOK_AHEAD / 4]) + 1].below];
    __builtin_prefetch(&model->nodes[node->earlier == NONE ? START : node->earlier]);
    __builtin_prefetch(&model->nodes[node->later == NONE ? START : node->later]);
}

uint64_t best_fit_heap(const struct trace *trace, const struct footprints *footprints,
                       uint64_t least, uint64_t most)
{
    struct model model = {
        .nodes = allocate((size_t)trace->cell_count + 2, sizeof *model.nodes),
        .latest = allocate(HOLE_RANKS, sizeof *model.latest),
        .ranks = bitset_make(HOLE_RANKS),
    };
    for (size_t i = 0; i < trace->op_count; i++) {
        if (i + LOOK_AHEAD < trace->op_count)
            prefetch(&model, &trace->ops[i]);
        struct op op = trace->ops[i];
        uint32_t index = op_cell(op) + 1;
        uint64_t size = op_allocates(op) ? op_size(op, trace->operands) : 0;
        bool arrives = size >= least && size <= most, is_here = model.nodes[index].size > 0;
        if (arrives && is_here)
            resize(&model, index, footprint(footprints, size));
        else if (arrives)
            place(&model, index,
                  footprint(footprints, size + alignment_slack(footprints, trace, i)));
        else if (is_here && op_releases(op))
            release(&model, index);
        else if (is_here && op_kind(op) == OP_DROP)
            rename_node(&model, index, op.argument + 1);
    }
    free(model.nodes);
    free(model.latest);
    bitset_release(&model.ranks);
    return model.heap;
}
