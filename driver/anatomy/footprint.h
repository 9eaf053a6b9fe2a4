/*
 * How much heap a block of each size takes, learned from how closely the allocator packs them: what
 * it never lets another block have must belong to the block.
 */
#ifndef ANATOMY_FOOTPRINT_H
#define ANATOMY_FOOTPRINT_H

#include "driver/anatomy/gaps.h"
#include "driver/base/amounts.h"
#include "driver/trace/trace.h"

enum {
    EXACT_SIZES = 512,
    FOOTPRINT_BITS = 3,
    FOOTPRINT_CLASSES = EXACT_SIZES + SIZE_RANKS(FOOTPRINT_BITS),
};

/* Zero-initialise it and set the alignment, a power of two. */
struct footprints {
    uint64_t alignment;
    struct closest {
        uint64_t distance, sightings;
    } header,                      /* from a payload's end to the next payload */
        stride,                    /* from a payload's start to the next */
        slacks[FOOTPRINT_CLASSES]; /* from a padded payload's end to the next */
};

static inline uint64_t padded_size(const struct footprints *footprints, uint64_t size)
{
    return (size + footprints->alignment - 1) & ~(footprints->alignment - 1);
}

/* The most that it can take to give op `i` the alignment that it asks for, if any. */
static inline uint64_t alignment_slack(const struct footprints *footprints,
                                       const struct trace *trace, size_t i)
{
    struct op op = trace->ops[i];
    return op_kind(op) == OP_MEMALIGN
               ? excess(trace->operands[op.argument].detail, footprints->alignment)
               : 0;
}

/* `next` is the offset of the next block up, or NO_NEIGHBOUR. */
void footprint_observe(struct footprints *footprints, struct extent block, uint64_t next);
/* The bytes that a block takes beyond its padded size. */
uint64_t footprint_slack(const struct footprints *footprints, uint64_t size);
/* The bytes that it takes in all. */
uint64_t footprint(const struct footprints *footprints, uint64_t size);
/* The smallest block that the allocator makes: a smaller gap is no hole. */
uint64_t footprint_least(const struct footprints *footprints);

#endif
