/* Where a trace's ops came from: their lines and ids, packed, since only diagnoses need them. */
#ifndef TRACE_ORIGINS_H
#define TRACE_ORIGINS_H

#include <stddef.h>
#include <stdint.h>

enum { OPS_PER_MILESTONE = 1024 };

struct trace_origins {
    /* Counted ops from `first` on stand on consecutive lines, from `line` on. */
    struct line_run {
        uint32_t first, line;
    } * runs;
    size_t run_count;

    /* The id of each new block, as a variable-length difference from the one before. */
    unsigned char *ids;
    size_t id_bytes, id_capacity;
    int64_t last_id;

    /* The implied frees before every OPS_PER_MILESTONE'th op; NULL in a trace without references.
     */
    uint32_t *milestones;
};

/* Each is called in the order of the file. */
void origins_start_run(struct trace_origins *origins, uint32_t counted_op, uint32_t line);
void origins_add_id(struct trace_origins *origins, int64_t id);

/* Reads the ids back, until *offset reaches id_bytes. Start *offset and *id at 0. */
int64_t origins_next_id(const struct trace_origins *origins, size_t *offset, int64_t *id);
void origins_free(struct trace_origins *origins);

#endif
