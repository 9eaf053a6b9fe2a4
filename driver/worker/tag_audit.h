/*
 * A heap checker for an allocator that came without one. It guesses the boundary tags' format from
 * the first block, and then holds the allocator to each rule that it has been seen to keep. That is
 * evidence and not proof, so it serves only to explain a replay that has failed anyway.
 */
#ifndef WORKER_TAG_AUDIT_H
#define WORKER_TAG_AUDIT_H

#include "driver/worker/chain.h"
#include "driver/worker/ledger.h"

struct tag_format {
    size_t width; /* of a tag; the header lies just before the payload */
    size_t unit;  /* the bytes that it counts sizes in */
};

/* A rule is learnt apart for each case of it, such as each link, or each size of small block. */
enum { RULE_CASES = 4, LINKS = 2 };

/* Set failing_op, and zero the rest. */
struct tag_audit {
    uint64_t failing_op; /* where the replay is known to fail */
    bool guessed;
    const struct tag_format *format; /* NULL if none fitted */
    enum { RULE_UNSEEN, RULE_KEPT, RULE_NOT_FOLLOWED } rules[TAG_RULES][RULE_CASES];
    const struct chain *chain, *chain_before; /* of the last two audits; NULL if there were none */
    bool leads_back[LINKS];                   /* towards the head of its list */
    uint64_t blocks_visited;
};

/* Ends the worker with FAULT_TAGS if a rule that was kept is now broken. O(blocks). */
void tag_audit(struct tag_audit *audit, const struct ledger *ledger);

#endif
