/*
 * A workload: what `mdriver generate` turns into a trace. docs/workloads.md defines each key.
 * At each step of a phase, one of its streams makes an object: a block, or a linked structure.
 */
#ifndef GENERATE_WORKLOAD_H
#define GENERATE_WORKLOAD_H

#include "driver/generate/distribution.h"

enum free_order { FREE_FIFO, FREE_LIFO, FREE_RANDOM };
enum until { UNTIL_PHASE, UNTIL_NEXT_PHASE, UNTIL_END, UNTIL_NEVER };
enum shape { SHAPE_BLOCK, SHAPE_LIST, SHAPE_TREE, SHAPE_GRAPH };
enum quantity { DRAW_SIZE, DRAW_BURST, DRAW_NODES, DRAW_GROWTH, QUANTITIES };

struct stream {
    struct distribution quantities[QUANTITIES];
    uint64_t live; /* the most objects that it keeps */
    enum free_order order;
    enum until until;
    uint64_t grow_chance, grow_percent, grow_limit;
    enum shape shape;
    uint64_t slots;
    bool in_table;
};

struct phase {
    const struct node *node; /* for messages */
    uint64_t steps;
    bool cycles, collects;
    struct stream *streams;
    uint64_t *totals; /* of the streams' weights, running */
    size_t stream_count;
};

struct workload {
    uint64_t seed, repeat;
    struct phase *phases;
    size_t phase_count;
    bool has_references;
};

/* The workload lives in `arena`, and points into the document. */
bool workload_parse(const struct node *root, struct workload *workload, struct arena *arena,
                    struct error *error);

#endif
