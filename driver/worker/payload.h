/* What the checker keeps in each live block, so that it can tell when a byte changes. */
#ifndef WORKER_PAYLOAD_H
#define WORKER_PAYLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INTACT SIZE_MAX
#define PAYLOAD_CHECKED_WHOLE ((size_t)1 << 24)

struct block {
    unsigned char *start;
    size_t size;
    uint32_t op;    /* the op that returned it */
    uint16_t phase; /* where in the pattern its bytes start; a realloc keeps this */
    bool live;
    uint32_t slots;      /* leading references, which hold no pattern */
    uint32_t references; /* a digest of what was stored in them */
};

void payload_prepare(void);
uint16_t payload_phase(size_t op);

/* A huge block is written and checked only at its two ends. */
void payload_fill(const struct block *block, size_t from);
/* The offset of the first wrong byte in [from, to), or INTACT. */
size_t payload_first_change(const struct block *block, size_t from, size_t to);
unsigned char payload_expected(const struct block *block, size_t offset);
size_t payload_first_nonzero(const struct block *block, size_t to);

/* A store changes a block's digest by this, once for the old value and once for the new. */
uint32_t reference_digest(const struct block *block, size_t slot);
bool references_intact(const struct block *block);

#endif
