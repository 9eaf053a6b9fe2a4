/*
 * The Merlin method. Only a held block can be stored to, so a block's edges are final once it is
 * let go. A block therefore dies at the last loss of a reference to it, or to any block that
 * reaches it in the final graph. One pass logs the losses; going through them from the last, each
 * kills whatever it reaches that a later one has not; a second pass writes the frees.
 *
 * Blocks and edges are numbered from 1, so that 0 is none.
 */
#include "driver/trace/reachability.h"

#include <inttypes.h>

#include "driver/trace/cells.h"
#include "driver/trace/map.h"
#include "driver/trace/origins.h"
#include "driver/trace/spool.h"

#define NEVER UINT32_MAX

struct block {
    uint32_t first_edge;
    uint32_t death;     /* 1 + the op that makes it unreachable, or NEVER; 0 until known */
    uint32_t referrers; /* in the second pass: slots of reachable blocks that point here */
    uint32_t cell;      /* in the second pass: where it went when it was let go */
};

struct edge {
    uint32_t slot, target, next;
};

struct root {
    uint32_t block, slots;
};

struct loss {
    uint32_t op, block;
};

struct graph {
    struct trace *trace;
    struct error *error;
    struct root *roots; /* by cell */
    struct block *blocks;
    struct edge *edges;
    struct loss *losses;
    size_t block_count, edge_count, loss_count;
    struct map held_edges; /* (block, slot) -> edge, for the blocks that are held */
    uint32_t *doomed;      /* every block, the last to die first */
    size_t doomed_count;
};

static uint64_t edge_key(uint32_t block, uint32_t slot)
{
    return (uint64_t)block << 32 | slot;
}

static uint32_t slots_of(const struct trace *trace, struct op op)
{
    return op_kind(op) == OP_MALLOC_SLOTS ? (uint32_t)trace->operands[op.argument].detail : 0;
}

static uint32_t target_of(const struct graph *g, struct op store)
{
    uint64_t cell = g->trace->operands[store.argument].detail;
    return cell == NO_CELL ? 0 : g->roots[cell].block;
}

static bool log_store(struct graph *g, uint32_t index)
{
    struct op op = g->trace->ops[index];
    struct root source = g->roots[op_cell(op)];
    uint64_t slot = g->trace->operands[op.argument].size;
    if (slot >= source.slots)
        return fail_at(g->error, g->trace->path, trace_line(g->trace, index),
                       "slot %" PRIu64 " is beyond the %" PRIu32 " slots of id %" PRId64
                       " (slots count from 0)",
                       slot, source.slots, trace_id(g->trace, index));

    uint64_t *number = map_add(&g->held_edges, edge_key(source.block, (uint32_t)slot));
    if (!*number) {
        uint32_t *first = &g->blocks[source.block].first_edge;
        *number = g->edge_count;
        APPEND(g->edges, g->edge_count, (struct edge){(uint32_t)slot, 0, *first});
        *first = (uint32_t)*number;
    }
    struct edge *edge = &g->edges[*number];
    if (edge->target)
        APPEND(g->losses, g->loss_count, (struct loss){index, edge->target});
    edge->target = target_of(g, op);
    return true;
}

static bool log_losses(struct graph *g)
{
    for (uint32_t i = 0; i < g->trace->op_count; i++) {
        struct op op = g->trace->ops[i];
        struct root *root = &g->roots[op_cell(op)];
        if (op_creates(op)) {
            *root = (struct root){(uint32_t)g->block_count, slots_of(g->trace, op)};
            APPEND(g->blocks, g->block_count, (struct block){0});
        } else if (op_releases(op) && !op_allocates(op)) {
            APPEND(g->losses, g->loss_count, (struct loss){i, root->block});
            for (uint32_t e = g->blocks[root->block].first_edge; e; e = g->edges[e].next)
                map_remove(&g->held_edges, edge_key(root->block, g->edges[e].slot), NULL);
            root->block = 0;
        } else if (op_kind(op) == OP_STORE && !log_store(g, i)) {
            return false;
        }
    }
    return true;
}

static void doom(struct graph *g, uint32_t block, uint32_t death)
{
    if (block && !g->blocks[block].death) {
        g->blocks[block].death = death;
        g->doomed[g->doomed_count++] = block;
    }
}

/* The tail of `doomed` serves as the queue of a breadth-first search. */
static void doom_all_from(struct graph *g, uint32_t block, uint32_t death)
{
    size_t next = g->doomed_count;
    for (doom(g, block, death); next < g->doomed_count; next++)
        for (uint32_t e = g->blocks[g->doomed[next]].first_edge; e; e = g->edges[e].next)
            doom(g, g->edges[e].target, death);
}

static void find_deaths(struct graph *g)
{
    g->doomed = allocate(g->block_count, sizeof *g->doomed);
    for (uint32_t cell = 0; cell < g->trace->root_count; cell++)
        doom_all_from(g, g->roots[cell].block, NEVER);
    for (size_t i = g->loss_count; i-- > 0;)
        doom_all_from(g, g->losses[i].block, g->losses[i].op + 1);
}

struct rewrite {
    struct spool ops;
    size_t op_count, implied_count, next_loss;
    uint32_t block_count;
    struct cell_pool dropped; /* counted from root_count */
    uint32_t *milestones;
    size_t milestone_count;
};

static void emit(struct rewrite *r, struct op op)
{
    if (r->op_count++ % OPS_PER_MILESTONE == 0)
        APPEND(r->milestones, r->milestone_count, (uint32_t)r->implied_count);
    spool_append(&r->ops, &op, sizeof op);
}

/* Frees the blocks that op `index` makes unreachable, each before those that it alone reached. */
static void bury(struct graph *g, struct rewrite *r, uint32_t index)
{
    size_t end = g->doomed_count;
    while (g->doomed_count && g->blocks[g->doomed[g->doomed_count - 1]].death == index + 1)
        g->doomed_count--;
    for (size_t i = g->doomed_count; i < end; i++) {
        const struct block *block = &g->blocks[g->doomed[i]];
        for (uint32_t e = block->first_edge; e; e = g->edges[e].next)
            g->blocks[g->edges[e].target].referrers--;
        if (block->cell) {
            emit(r, op_make(OP_FREE, block->cell, 0));
            r->implied_count++;
            cell_return(&r->dropped, block->cell - g->trace->root_count);
        }
    }
}

static bool rewrite_op(struct graph *g, struct rewrite *r, uint32_t index)
{
    const struct trace *trace = g->trace;
    struct op op = trace->ops[index];
    struct root *root = &g->roots[op_cell(op)];
    struct block *block = &g->blocks[root->block];
    bool loses = r->next_loss < g->loss_count && g->losses[r->next_loss].op == index;
    uint32_t loser = loses ? g->losses[r->next_loss++].block : 0;

    if (op_creates(op)) {
        *root = (struct root){++r->block_count, slots_of(trace, op)};
    } else if (op_kind(op) == OP_STORE) {
        g->blocks[target_of(g, op)].referrers++;
        g->blocks[loser].referrers--;
    } else if (op_kind(op) == OP_FREE && block->death != index + 1) {
        block->cell = trace->root_count + cell_take(&r->dropped);
        op = op_make(OP_DROP, op_cell(op), block->cell);
    } else if (op_releases(op) && op_kind(op) != OP_FREE && (root->slots || block->referrers)) {
        return fail_at(g->error, trace->path, trace_line(trace, index),
                       "id %" PRId64 " cannot be resized: %s", trace_id(trace, index),
                       root->slots ? "it has slots" : "another block refers to it");
    }
    emit(r, op);
    if (loses)
        bury(g, r, index);
    return true;
}

static bool rewrite_ops(struct graph *g)
{
    struct trace *trace = g->trace;
    struct rewrite r = {0};
    spool_open(&r.ops);
    bool good = true;
    for (uint32_t i = 0; good && i < trace->op_count; i++)
        good = rewrite_op(g, &r, i);
    if (good) {
        spool_unmap(trace->ops, trace->op_count * sizeof *trace->ops, trace->ops_file);
        trace->ops = spool_seal(&r.ops, &trace->ops_file, trace->path, g->error);
        trace->op_count = r.op_count;
        trace->cell_count += r.dropped.count;
    }
    trace->origins->milestones = r.milestones;
    spool_discard(&r.ops);
    cell_pool_release(&r.dropped);
    return good && trace->ops;
}

bool apply_reachability(struct trace *trace, struct error *error)
{
    struct graph g = {.trace = trace, .error = error};
    g.roots = allocate(trace->root_count, sizeof *g.roots);
    APPEND(g.blocks, g.block_count, (struct block){0});
    APPEND(g.edges, g.edge_count, (struct edge){0});
    bool good = log_losses(&g);
    map_release(&g.held_edges);
    if (good) {
        find_deaths(&g);
        good = rewrite_ops(&g);
    }
    free(g.roots);
    free(g.blocks);
    free(g.edges);
    free(g.losses);
    free(g.doomed);
    return good;
}
