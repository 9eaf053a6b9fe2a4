/* Rewrites a trace so that a course's stock driver can read it. */
#ifndef CONVERT_STOCK_H
#define CONVERT_STOCK_H

#include "driver/trace/trace.h"

enum header_family { FAMILY_CSAPP, FAMILY_CMU_2013, FAMILY_CMU_2016, FAMILY_NONE };

struct stock_options {
    enum header_family header;
    uint64_t first; /* keep only so many ops; 0 keeps all */
    bool balance;   /* then free the blocks that are left */
};

struct stock_counts {
    uint64_t ops, ids, peak_payload;
    uint64_t empty_requests; /* written as 1 byte, since stock drivers abort on 0 */
};

/*
 * Writes the calls that a manual allocator would get, as `a`, `r` and `f` alone, with a new id for
 * each block. Fails, before it writes anything, if a size is too large for that family's driver.
 */
bool stock_write(const struct trace *trace, const struct stock_options *options, FILE *out,
                 struct stock_counts *counts, struct error *error);

#endif
