/* What the driver and a worker share. 32-bit and 64-bit code lay it out alike. */
#ifndef WORKER_PROTOCOL_H
#define WORKER_PROTOCOL_H

#include <stdint.h>

#define NO_OFFSET UINT64_MAX

struct op_placement {
    uint64_t offset; /* in the heap, of the block that the op returned; else NO_OFFSET */
    uint64_t heap;   /* its size after the op */
};

#endif
