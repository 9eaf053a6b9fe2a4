/* The live blocks of a replay. A block that breaks a rule ends the worker with a fault. */
#ifndef WORKER_LEDGER_H
#define WORKER_LEDGER_H

#include "driver/worker/occupancy.h"
#include "driver/worker/payload.h"
#include "driver/worker/rig.h"

struct ledger {
    const struct rig *rig;
    struct block *blocks; /* by cell */
    size_t cell_count, live_count;
    struct occupancy occupancy;
    size_t lowest, highest; /* the offsets between which every payload so far has lain */
};

void ledger_open(struct ledger *ledger, const struct rig *rig, uint64_t heap_limit);
/* Forgets every block. */
void ledger_clear(struct ledger *ledger);

/* Checks that what op `index` returned is aligned, inside the heap and free, and enters it. */
struct block *ledger_enter(struct ledger *ledger, size_t index, void *payload);
void ledger_remove(struct ledger *ledger, uint32_t cell);
void ledger_move(struct ledger *ledger, uint32_t from, uint32_t to);
bool ledger_is_free(const struct ledger *ledger, const void *start, size_t size);
/* The live block that lies lowest in the range, or NULL. O(cells). */
const struct block *ledger_find(const struct ledger *ledger, uintptr_t start, size_t size);

static inline struct fault fault_in_block(enum fault_kind kind, const struct block *block)
{
    return (struct fault){
        .kind = kind, .block = block->op, .block_address = (uintptr_t)block->start};
}

#endif
