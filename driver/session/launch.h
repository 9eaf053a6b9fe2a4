/* What a worker is started with: its job, its descriptors and its environment. */
#ifndef SESSION_LAUNCH_H
#define SESSION_LAUNCH_H

#include "driver/session/plan.h"
#include "driver/session/symbols.h"
#include "driver/worker/protocol.h"

/* One allocator on one trace. */
struct pairing {
    const struct plan *plan;
    const struct subject *subject;
    const struct trace *trace;
    struct variable buffer; /* the heap, should the allocator say that it has a static one */
};

struct launch {
    int files[WORKER_FILES]; /* the first four are left for the caller */
    const char *environment[8];
    struct shared_page *page;
    void *log;
    size_t log_size;
    struct arena arena;
};

/* Close the launch whether or not this succeeds. */
bool launch_prepare(struct launch *launch, const struct pairing *pairing, struct error *error);
/* Once the worker has them. The page and the log stay mapped. */
void launch_close_files(struct launch *launch);
void launch_close(struct launch *launch);

/* Looks for the static buffer only where there can be one. */
struct variable subject_buffer(const struct subject *subject, struct arena *arena);

#endif
