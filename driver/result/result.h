/*
 * Everything that a run found, and all that renderers see. A double that was not measured is NAN,
 * and an optional part that was not is NULL. Shares run from 0 to 1. Strings may hold any bytes.
 */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "driver/base/memory.h"
#include "driver/result/anatomy.h"
#include "driver/result/marks.h"
#include "driver/trace/summary.h"
#include "driver/trace/weight.h"

enum run_status { RUN_OK, RUN_INVALID, RUN_CRASHED, RUN_TIMEOUT, RUN_OUT_OF_MEMORY, RUN_SKIPPED };

struct diagnosis {
    const char *message;   /* one line: what went wrong, or why the trace was skipped */
    unsigned long line;    /* in the trace file; 0 if there is none */
    const char *details;   /* more lines: the call, blocks, offsets, source position; or NULL */
    const char *cause;     /* the likely cause in one sentence, or NULL */
    const char *reproduce; /* a shell command, or NULL */
};

/* The time of one replay. */
struct timing {
    double seconds;  /* the estimate that is scored */
    double spread;   /* its noise as a share of it, to show as +-; NAN with one sample */
    double *samples; /* seconds, in the order taken */
    size_t sample_count;
};

struct call_latency {
    uint64_t count;                /* 0: the trace has no such call */
    double median, p99, p999, max; /* nanoseconds, with the clock's cost taken off */
    unsigned long slowest_line;
};

struct latency {
    struct call_latency calls[CALL_KINDS];
    double clock_nanoseconds;
};

struct pause {
    uint64_t op;
    double seconds;
};

struct collector_result {
    uint64_t collections, bytes_reclaimed;
    double surviving_garbage;          /* the most unreachable blocks left after a `g` */
    double total_pause, longest_pause; /* seconds */
    struct pause *pauses;              /* at most a few hundred: the longest of each stretch */
    size_t pause_count;
};

/* One allocator on one trace. */
struct trace_result {
    const char *name; /* the file's name, with as much of its path as makes it unique */
    const char *path;
    enum trace_weight weight;
    uint64_t ops, peak_payload;
    const struct trace_summary *summary;

    enum run_status status;
    struct diagnosis error; /* message is NULL exactly when the status is RUN_OK */
    uint64_t peak_heap;     /* 0 if not measured; includes counted static data */
    double utilization;
    double ceiling; /* at the allocator's alignment */
    struct timing timing, libc_timing;
    double ops_per_sec, libc_ops_per_sec;
    double work, reference_work; /* load-independent cost of one replay, in counted steps */

    const struct latency *latency;
    const struct collector_result *collector;
    const struct anatomy *anatomy;
};

/* A request that traces rarely make. It is reported, and never scored. */
struct edge_case {
    const char *name;
    bool passed;
    const char *outcome;
};

struct allocator_result {
    const char *name;
    bool valid;
    const char *build_error; /* why it never ran (all its traces are then RUN_INVALID), or NULL */
    size_t alignment;        /* what it was checked at */
    bool resident;           /* utilization is by resident memory, which is not a heap size */
    uint64_t static_bytes;   /* writable static data that counts as heap */

    double utilization, ceiling, ops_per_sec, libc_ops_per_sec;
    double relative_speed;                    /* T / Tlibc, or the reference's work / its own */
    double spread;                            /* of ops_per_sec */
    double utilization_term, throughput_term; /* they sum to the score */
    double score;                             /* P; 1 is full marks */
    const struct marks *marks;                /* its grade, when a class is graded */

    struct trace_result *traces; /* every allocator of a result has the same traces, in order */
    size_t trace_count;
    struct edge_case *edge_cases;
    size_t edge_case_count;
    const char **notes; /* warnings and remarks, a sentence each */
    size_t note_count;
    const char *output; /* the start of what it printed, or NULL; never saved with results */
};

struct fact {
    const char *name, *value;
    const char *origin; /* for a setting: where it came from; otherwise NULL */
};

struct result {
    struct arena arena; /* owns everything that the result points to */
    double weight;
    struct allocator_result *allocators;
    size_t allocator_count;
    struct fact *machine; /* processor, system, libc, compiler, version, date */
    size_t machine_count;
    struct fact *settings;
    size_t setting_count;
};

/* Replaces a note, or adds one at the end. The list is copied, as other results may share it. */
static inline void allocator_put_note(struct arena *arena, struct allocator_result *allocator,
                                      size_t at, const char *note)
{
    const char **notes = arena_allocate(arena, allocator->note_count + 1, sizeof *notes);
    for (size_t i = 0; i < allocator->note_count; i++)
        notes[i] = allocator->notes[i];
    notes[at] = note;
    allocator->note_count += at == allocator->note_count;
    allocator->notes = notes;
}

static inline const char *run_status_name(enum run_status status)
{
    static const char *const names[] = {"ok",      "invalid",       "crashed",
                                        "timeout", "out-of-memory", "skipped"};
    return names[status];
}

#endif
