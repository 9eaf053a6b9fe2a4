/* The blocks of a heap in address order, as a walk over their headers found them. */
#ifndef WORKER_CHAIN_H
#define WORKER_CHAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LONGEST_CHAIN = 1 << 17 };

/* Each block is known by its payload's address. The last entry only ends the block before it. */
struct chain {
    size_t count, header_width;
    uintptr_t payloads[LONGEST_CHAIN];
};

static inline void chain_add(struct chain *chain, const void *payload)
{
    if (chain->count < LONGEST_CHAIN)
        chain->payloads[chain->count++] = (uintptr_t)payload;
}

/* The payload of the block that holds the address, its header included; 0 if off the chain. */
static inline uintptr_t chain_block_at(const struct chain *chain, uintptr_t address)
{
    size_t low = 0, high = chain->count;
    if (high == 0 || address < chain->payloads[0] - chain->header_width ||
        address > chain->payloads[high - 1])
        return 0;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(address < chain->payloads[middle] - chain->header_width ? &high : &low) = middle;
    }
    return chain->payloads[low];
}

/* A pointer may name a block by its payload or by its header. */
static inline bool chain_names(const struct chain *chain, uintptr_t pointer, uintptr_t payload)
{
    return payload && (pointer == payload || pointer + chain->header_width == payload);
}

#endif
