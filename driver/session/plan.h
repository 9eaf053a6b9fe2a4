/* What to run, and how. */
#ifndef SESSION_PLAN_H
#define SESSION_PLAN_H

#include "driver/subject/subject.h"
#include "driver/trace/trace.h"

struct planned_trace {
    const struct trace *trace;
    const char *name;
    enum trace_weight weight;
};

enum check_level {
    CHECK_PLACEMENT, /* alignment, bounds and overlap */
    CHECK_PAYLOADS,  /* the default: each payload too, when it is freed or resized */
    CHECK_EVERY_OP,  /* every payload, and the allocator's own checker, after every op */
};

struct plan {
    const struct subject *subjects;
    size_t subject_count;
    const struct planned_trace *traces;
    size_t trace_count;
    struct build_options build; /* what the subjects were built with */

    size_t alignment; /* 0: what each allocator declares, else 8 */
    uint64_t heap_limit;
    double timeout; /* seconds for one replay; 0 for no limit */
    enum check_level check_level;
    bool check_only;   /* no timing */
    bool check_team;   /* note a `team` that is not filled in */
    bool want_anatomy; /* where the bytes went */
    bool want_latency;
    bool want_summary;
    bool want_edge_cases;       /* for users' allocators */
    bool must_confine;          /* refuse to run if the machine cannot confine users' code */
    const char *work_reference; /* count work in place of timing, against this allocator; or NULL */
    const char *debug_flags;    /* the shell words that give `mdriver debug` the same settings */

    /* Called now and then with the share done, from one thread at a time. May be NULL. */
    void (*progress)(double done, const char *trace_name);
};

#endif
