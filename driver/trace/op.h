/*
 * A trace's ops in the compact form that the worker replays. 32-bit and 64-bit code lay them out
 * alike.
 *
 * A "cell" is an index into the replay's table of block pointers. Cells are dense and reused most
 * recently freed first. Blocks that the program holds are in the cells below root_count, which are
 * a collector's root table. A block that the program lets go of while it is still reachable moves
 * (OP_DROP) to a cell above those, and an OP_FREE of that cell follows the op that makes it
 * unreachable. Such frees are implied: they stand on no line of their own, and are not counted.
 */
#ifndef TRACE_OP_H
#define TRACE_OP_H

#include <stdbool.h>
#include <stdint.h>

enum op_kind {                     /* argument, or {size, detail} of operands[argument] */
               OP_MALLOC,          /* size */
               OP_FREE,            /* none */
               OP_MALLOC_SLOTS,    /* {size, slots}: has slots, or a size beyond 32 bits */
               OP_CALLOC,          /* {count * size, count} */
               OP_MEMALIGN,        /* {size, alignment} */
               OP_REALLOC_NULL,    /* {size, 0} */
               OP_REALLOC,         /* {size > 0, old size} */
               OP_REALLOC_TO_ZERO, /* none; frees the block */
               OP_FREE_NULL,       /* none; the cell is 0 and unused */
               OP_WRITE,           /* bytes touched, at most the block's size */
               OP_STORE,           /* {slot, the target's cell or NO_CELL} */
               OP_DROP,            /* the cell that the block moves to */
               OP_COLLECT,         /* none; the cell is 0 and unused */
};

#define OP_KIND_BITS 4
#define NO_CELL UINT32_MAX
#define SLOT_BYTES 8 /* what a slot takes of a block's size */

struct op {
    uint32_t cell_and_kind;
    uint32_t argument;
};

/* Ops with equal operands may share an entry. */
struct operands {
    uint64_t size, detail;
};

static inline struct op op_make(enum op_kind kind, uint32_t cell, uint32_t argument)
{
    return (struct op){cell << OP_KIND_BITS | (uint32_t)kind, argument};
}

static inline enum op_kind op_kind(struct op op)
{
    return (enum op_kind)(op.cell_and_kind & ((1U << OP_KIND_BITS) - 1));
}

static inline uint32_t op_cell(struct op op)
{
    return op.cell_and_kind >> OP_KIND_BITS;
}

/* Does the op return a block? */
static inline bool op_allocates(struct op op)
{
    return op_kind(op) <= OP_REALLOC && op_kind(op) != OP_FREE;
}

/* Does the op end the block that was in its cell? OP_REALLOC both ends one and returns one. */
static inline bool op_releases(struct op op)
{
    return op_kind(op) == OP_FREE || op_kind(op) == OP_REALLOC || op_kind(op) == OP_REALLOC_TO_ZERO;
}

/* Does the op bring a new block into being, rather than resize one? */
static inline bool op_creates(struct op op)
{
    return op_allocates(op) && op_kind(op) != OP_REALLOC;
}

static inline bool op_is_implied(struct op op, uint32_t root_count)
{
    return op_kind(op) == OP_FREE && op_cell(op) >= root_count;
}

/* The size of the block that an allocating op returns. */
static inline uint64_t op_size(struct op op, const struct operands *operands)
{
    return op_kind(op) == OP_MALLOC ? op.argument : operands[op.argument].size;
}

#endif
