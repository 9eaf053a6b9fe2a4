#include "driver/diagnosis/reference_path.h"

#include <inttypes.h>
#include <stdlib.h>

/* Links at each end of a longer path; the middle is counted. */
enum { SHOWN_AT_EACH_END = 4 };

struct node {
    size_t op;
    uint64_t slot_count;
    struct node **slots; /* NULL until one is stored to */
    struct node *parent;
    uint64_t parent_slot;
    bool reached;
};

static void free_node(struct node **cell)
{
    if (*cell)
        free((*cell)->slots);
    free(*cell);
    *cell = NULL;
}

/* The blocks by cell. A freed block is unreachable, so no path meets a link to it. */
static struct node **replay(const struct trace *trace, size_t now)
{
    struct node **cells = allocate(trace->cell_count, sizeof(struct node *));
    for (size_t i = 0; i < now; i++) {
        struct op op = trace->ops[i];
        struct node **cell = &cells[op_cell(op)];
        if (op_releases(op))
            free_node(cell);
        if (op_allocates(op)) {
            *cell = allocate(1, sizeof **cell);
            (*cell)->op = i;
            if (op_kind(op) == OP_MALLOC_SLOTS)
                (*cell)->slot_count = trace->operands[op.argument].detail;
        } else if (op_kind(op) == OP_DROP) {
            cells[op.argument] = *cell;
            *cell = NULL;
        } else if (op_kind(op) == OP_STORE && *cell) {
            struct operands store = trace->operands[op.argument];
            if (!(*cell)->slots)
                (*cell)->slots = allocate((*cell)->slot_count, sizeof(struct node *));
            (*cell)->slots[store.size] = store.detail == NO_CELL ? NULL : cells[store.detail];
        }
    }
    return cells;
}

static struct node *search(const struct trace *trace, struct node **cells, size_t block)
{
    struct node **queue = allocate(trace->cell_count, sizeof(struct node *)), *found = NULL;
    size_t count = 0;
    for (size_t cell = 0; cell < trace->root_count; cell++)
        if (cells[cell])
            (queue[count++] = cells[cell])->reached = true;
    for (size_t next = 0; next < count && !found; next++) {
        struct node *node = queue[next];
        found = node->op == block ? node : NULL;
        for (uint64_t slot = 0; node->slots && slot < node->slot_count; slot++) {
            struct node *child = node->slots[slot];
            if (child && !child->reached) {
                child->reached = true;
                child->parent = node;
                child->parent_slot = slot;
                queue[count++] = child;
            }
        }
    }
    free(queue);
    return found;
}

static const char *spell(const struct trace *trace, const struct node *node, struct arena *arena)
{
    size_t links = 0;
    for (const struct node *step = node; step->parent; step = step->parent)
        links++;
    const char *path = "";
    for (size_t i = 0; node->parent; i++, node = node->parent) {
        if (i < SHOWN_AT_EACH_END || links - i <= SHOWN_AT_EACH_END)
            path = arena_format(arena, " -> [slot %" PRIu64 "] id %" PRId64 "%s", node->parent_slot,
                                trace_id(trace, node->op), path);
        else if (i == SHOWN_AT_EACH_END)
            path = arena_format(arena, " -> (%zu more)%s", links - 2 * SHOWN_AT_EACH_END, path);
    }
    return arena_format(arena, "root id %" PRId64 "%s", trace_id(trace, node->op), path);
}

const char *reference_path(const struct trace *trace, size_t now, size_t block, struct arena *arena)
{
    struct node **cells = replay(trace, now), *found = search(trace, cells, block);
    const char *path = found ? spell(trace, found, arena) : NULL;
    for (size_t cell = 0; cell < trace->cell_count; cell++)
        free_node(&cells[cell]);
    free(cells);
    return path;
}
