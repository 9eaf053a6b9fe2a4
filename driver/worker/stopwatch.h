/* The unchecked replays: timed as a whole, timed op by op, or with their work counted. */
#ifndef WORKER_STOPWATCH_H
#define WORKER_STOPWATCH_H

#include "driver/worker/ledger.h"

struct stopwatch {
    struct rig *rig;
    struct ledger *ledger;
    size_t seat; /* picks a copy of the timed loop */
    /*
     * A replay counts only if it put its blocks where a checked one did. An allocator that places
     * them differently each time has every address logged, and checked after the clock stops.
     */
    uintptr_t checked_digest;
    bool logging;
    void **addresses;
    /* What a collector replays: each of these ops, and after it the clearing of one cell. */
    struct op *collector_ops;
    uint32_t *let_go;
    size_t collector_op_count;
};

void stopwatch_open(struct stopwatch *stopwatch, struct rig *rig, struct ledger *ledger);

/* Each puts its figures in the report. */
void stopwatch_time(struct stopwatch *stopwatch, uint64_t warm_ups, uint64_t replays);
void stopwatch_clock_ops(struct stopwatch *stopwatch, uint64_t replays);
void stopwatch_count_work(struct stopwatch *stopwatch);

#endif
