/* The checked replay. The first broken rule ends the worker with a fault. */
#ifndef WORKER_CHECK_H
#define WORKER_CHECK_H

#include "driver/worker/ledger.h"

/* Reports the peak heap and a collector's figures. Returns the digest of the blocks' addresses. */
uintptr_t check_replay(struct rig *rig, struct ledger *ledger,
                       const struct worker_request *request);
/* Checks where the replay that has just ended put its blocks, given each in the order returned. */
void check_addresses(struct rig *rig, struct ledger *ledger, void *const *addresses);

#endif
