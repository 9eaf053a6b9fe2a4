/*
 * Turns a program's calls, which name blocks by address, into trace lines with dense ids. The
 * lines make a valid trace whatever calls are missing. Memory follows the live blocks.
 */
#ifndef CONVERT_TRANSCRIPT_H
#define CONVERT_TRANSCRIPT_H

#include <stdio.h>

#include "driver/trace/cells.h"
#include "driver/trace/map.h"
#include "driver/trace/summary.h"

struct call {
    enum call_kind kind; /* up to CALL_MEMALIGN */
    uint64_t address;    /* the block returned or freed; 0 is NULL; never MAP_NO_KEY */
    uint64_t size;
    uint64_t detail; /* calloc's count, memalign's alignment, or realloc's old address */
};

/* Zero-initialise all but `out`. */
struct transcript {
    FILE *out;
    uint64_t ops;
    uint64_t unknown_frees; /* of blocks that were never seen; they are skipped */
    uint64_t missed_frees;  /* of blocks whose address came back; they are supplied */

    struct map by_address; /* the id plus 1, or 0 if the block has gone */
    struct cell_pool ids;
};

/* A call that failed is left out. */
void transcript_add(struct transcript *transcript, const struct call *call);
/* Is it still within the limits in bounds.h? */
bool transcript_fits(const struct transcript *transcript);
/* Frees every live block, as an exec does. */
void transcript_free_all(struct transcript *transcript);
/* Tells the user of unknown and missed frees in the trace called `name`, if there were any. */
void transcript_warn(const struct transcript *transcript, const char *name);
void transcript_release(struct transcript *transcript);

#endif
