/*
 * What a garbage collector exports beside mm.h. Blocks never move. The driver never calls a
 * collector's mm_free: it clears the block's root. Blocks from mm.h's functions hold no references.
 */
#ifndef COLLECTOR_H
#define COLLECTOR_H

#include <stddef.h>
#include <stdint.h>

struct gc_stats {
    uint64_t collections;
    uint64_t bytes_reclaimed; /* by all collections so far, headers included */
    uint64_t blocks_in_use;   /* right after gc(), these are exactly the reachable ones */
    uint64_t bytes_in_use;
};

/*
 * Names the root table, after mm_init. It stays the client's, who may change it at any time. Each
 * entry is NULL or the start of a payload.
 */
void gc_set_roots(void **roots, size_t count);
/*
 * A block of `size` bytes whose first `slots` words are references, all NULL. The client stores
 * NULL or the start of a payload in them directly. Any allocation may collect, and must before it
 * returns NULL.
 */
void *gc_malloc(size_t size, size_t slots);
/* Reclaims every block that cannot be reached from the roots. */
void gc(void);
/* O(1): the driver calls it after every op to see when a collection ran. */
uint64_t gc_collections(void);
/* May walk the heap, and must not change where later blocks go. */
void gc_get_stats(struct gc_stats *stats);

/* Optional. Right after gc(): is the block at `payload` still allocated? */
int gc_is_live(const void *payload);

#endif
