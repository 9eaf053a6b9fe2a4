/*
 * Which parts of the heap hold a payload, by offset. Every range must start at a multiple of the
 * alignment. A call costs a word for each 64 units of alignment, or less for a huge range.
 */
#ifndef WORKER_OCCUPANCY_H
#define WORKER_OCCUPANCY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct occupancy {
    unsigned unit_shift;
    uint64_t *units;  /* a bit for each unit of alignment, kept only for chunks that are shared */
    uint32_t *chunks; /* how many payloads lie partly in each chunk, or WHOLLY_TAKEN */
};

/* Sets the alignment to 1. */
void occupancy_open(struct occupancy *occupancy, uint64_t heap_limit);
/* Only while it is empty. */
void occupancy_set_alignment(struct occupancy *occupancy, size_t alignment);

bool occupancy_is_free(const struct occupancy *occupancy, size_t offset, size_t size);
/* Takes a free range, or gives back one that was taken. */
void occupancy_mark(struct occupancy *occupancy, size_t offset, size_t size, bool taken);

#endif
