/* The one allocator and one trace that a worker holds, and the steps that every replay shares. */
#ifndef WORKER_RIG_H
#define WORKER_RIG_H

#include <string.h>

#include "driver/trace/op.h"
#include "driver/worker/allocator.h"
#include "driver/worker/image.h"
#include "driver/worker/protocol.h"

enum { CACHE_LINE = 64 };

struct rig {
    const struct job *job;
    struct report *report;
    void *log; /* an op_placement or an op_duration for each op */

    struct allocator allocator;
    struct image image;
    size_t alignment;
    bool owns_heap; /* it is not on memlib, so it lasts from one replay to the next */

    const struct op *ops;
    const struct operands *operands;
    size_t op_count;
    void **cells;
    uint32_t *leftovers; /* the cells that hold a block when the trace ends */
    size_t leftover_count;
};

/* Zeroed memory that is not from libc's heap, and takes room only where it is touched. */
void *table_new(uint64_t count, size_t size);

/* Maps the trace and makes its tables. */
void rig_open(struct rig *rig, struct shared_page *page);
/* Starts an empty heap, or ends the worker with FAULT_INIT. */
void rig_begin_replay(struct rig *rig);
/* Lets go of the blocks that the trace left. */
void rig_end_replay(struct rig *rig);

/* Where payloads may lie. */
char *rig_heap_start(const struct rig *rig);
size_t rig_heap_size(const struct rig *rig);

/* Sums up a sequence of addresses, so that two replays can be compared. */
static inline uintptr_t digest_add(uintptr_t digest, const void *payload)
{
    return (digest << 7 | digest >> (8 * sizeof digest - 7)) + (uintptr_t)payload;
}

void *rig_resize_by_copy(const struct rig *rig, void *old, size_t old_size, size_t size);
void *rig_allocate_and_clear(const struct rig *rig, size_t size);
void *rig_allocate_aligned(const struct rig *rig, size_t alignment, size_t size);
void rig_resize_to_zero(const struct rig *rig, void *old);

static inline void *rig_resize(const struct rig *rig, void *old, size_t old_size, size_t size)
{
    void *(*resize)(void *, size_t) = rig->allocator.calls.resize;
    return __builtin_expect(resize != NULL, true) ? resize(old, size)
                                                  : rig_resize_by_copy(rig, old, old_size, size);
}

/* Makes the call for an op that returns a block. */
static inline __attribute__((always_inline)) void *rig_allocate(const struct rig *rig, struct op op)
{
    const struct allocator *allocator = &rig->allocator;
    if (op_kind(op) == OP_MALLOC)
        return allocator->calls.allocate(op.argument);

    size_t size = (size_t)rig->operands[op.argument].size;
    size_t detail = (size_t)rig->operands[op.argument].detail;
    switch (op_kind(op)) {
    case OP_MALLOC_SLOTS: {
        if (allocator->allocate_with_slots)
            return allocator->allocate_with_slots(size, detail);
        void *payload = allocator->calls.allocate(size);
        return payload ? memset(payload, 0, detail * sizeof(void *)) : NULL;
    }
    case OP_REALLOC:
        return rig_resize(rig, rig->cells[op_cell(op)], detail, size);
    case OP_REALLOC_NULL:
        return rig_resize(rig, NULL, 0, size);
    case OP_CALLOC:
        if (__builtin_expect(!allocator->calls.allocate_zeroed, false))
            return rig_allocate_and_clear(rig, size);
        return allocator->calls.allocate_zeroed(detail, detail ? size / detail : 0);
    default:
        return rig_allocate_aligned(rig, detail, size);
    }
}

/* The program's use of a block. It leaves the bytes as they were, for they may be references. */
static inline void rig_touch(const struct rig *rig, struct op op)
{
    volatile char *payload = rig->cells[op_cell(op)];
    for (size_t offset = 0; offset < op.argument; offset += CACHE_LINE)
        payload[offset] = payload[offset];
}

/* Does an op that returns no block. `collecting` is a constant wherever speed matters. */
static inline __attribute__((always_inline)) void rig_apply(const struct rig *rig, struct op op,
                                                            bool collecting)
{
    void **cell = &rig->cells[op_cell(op)];
    switch (op_kind(op)) {
    case OP_FREE:
        if (collecting)
            *cell = NULL;
        else
            rig->allocator.calls.release(*cell);
        break;
    case OP_DROP:
        rig->cells[op.argument] = *cell;
        *cell = NULL;
        break;
    case OP_STORE: {
        struct operands store = rig->operands[op.argument];
        void *target = store.detail == NO_CELL ? NULL : rig->cells[store.detail];
        memcpy((char *)*cell + store.size * sizeof target, &target, sizeof target);
        break;
    }
    case OP_REALLOC_TO_ZERO:
        if (!collecting)
            rig_resize_to_zero(rig, *cell);
        *cell = NULL;
        break;
    case OP_FREE_NULL:
        if (!collecting)
            rig->allocator.calls.release(NULL);
        break;
    case OP_WRITE:
        rig_touch(rig, op);
        break;
    case OP_COLLECT:
        if (collecting)
            rig->allocator.collect();
        break;
    default:
        break;
    }
}

#endif
