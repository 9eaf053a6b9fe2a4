/* Delta debugging: cut out halves, then quarters and so on, and keep each cut that still fails. */
#include "driver/diagnosis/shrink.h"

#include <limits.h>
#include <stdlib.h>

#include "driver/base/clock.h"
#include "driver/diagnosis/fault_words.h"
#include "driver/session/trial.h"
#include "driver/trace/summary.h"

/* Enough while searching, because the result is tried again with more patience. */
#define HASTY_HANG_SECONDS 0.02

struct search {
    struct pairing pairing; /* with the original trace */
    struct trial trial;
    struct failure wanted;
    enum call_kind wanted_call;
    struct shrunk *best;
    double deadline;
    struct arena *arena;
    struct error *error;
    bool broken; /* a worker could not be started */
};

static enum call_kind failing_call(const struct trace *trace, const struct failure *failure)
{
    return failure->op < trace->op_count ? op_call(trace->ops[failure->op]) : CALL_KINDS;
}

static bool is_same_failure(const struct search *search, const struct trace *trace,
                            const struct failure *found)
{
    const struct fault *a = &search->wanted.fault, *b = &found->fault;
    bool same_call = failing_call(trace, found) == search->wanted_call;
    if (a->kind != b->kind || (search->wanted.stage == STAGE_INIT) != (found->stage == STAGE_INIT))
        return false;
    switch (a->kind) {
    case FAULT_SIGNAL:
        return a->value == b->value && a->frames[0] == b->frames[0];
    case FAULT_NULL:
        return !a->value == !b->value;
    case FAULT_HANG:
    case FAULT_EXIT:
        return same_call;
    default:
        return true;
    }
}

/* The failure is left in the session. */
static bool fails(struct search *search, const struct trace *trace, struct session *session)
{
    struct pairing pairing = search->pairing;
    pairing.trace = trace;
    search->best->trials++;
    search->broken = search->broken || !trial_run(&pairing, &search->trial, session, search->error);
    return !search->broken && session_failed(session);
}

/* With fewer frees any allocator runs out of memory, so the payload may not grow. */
static bool fails_alike(struct search *search, struct excerpt *excerpt)
{
    struct session session;
    struct trace *trace = excerpt_load(excerpt);
    if (!trace)
        return false;
    bool may_grow = search->wanted.fault.kind != FAULT_NULL || !search->wanted.fault.value;
    bool alike = (may_grow || trace->peak_payload <= search->pairing.trace->peak_payload) &&
                 fails(search, trace, &session) && is_same_failure(search, trace, &session.failure);
    if (alike) {
        struct pairing pairing = search->pairing;
        pairing.trace = trace;
        search->best->message = fault_words(&pairing, &session.failure, search->arena).message;
        if (session.failure.replay == 1 && session.failure.op < trace->op_count)
            excerpt->count = trace_line(trace, session.failure.op);
    }
    trace_free(trace);
    return alike;
}

static bool can_go_on(const struct search *search)
{
    return !search->broken && monotonic_seconds() < search->deadline;
}

static bool try_cut(struct search *search, struct cut cut)
{
    struct excerpt *best = &search->best->excerpt, rest = excerpt_without(best, cut);
    bool kept = rest.count < best->count && fails_alike(search, &rest);
    free(kept ? best->steps : rest.steps);
    if (kept)
        *best = rest;
    return kept;
}

static size_t units_left(const struct search *search, struct cut cut)
{
    const struct excerpt *best = &search->best->excerpt;
    return cut.unit == CUT_BLOCKS ? best->block_count : best->count;
}

/* Goes from the end, since a late cut changes the heap least. True if anything went. */
static bool sweep(struct search *search, struct cut cut, size_t width)
{
    bool shorter = false;
    for (cut.to = units_left(search, cut); cut.to > 0 && can_go_on(search); cut.to = cut.from) {
        cut.to = cut.to < units_left(search, cut) ? cut.to : units_left(search, cut);
        cut.from = cut.to > width ? cut.to - width : 0;
        shorter = try_cut(search, cut) || shorter;
        /* The block that a merge keeps may be merged again. */
        cut.from += cut.merge_rounding && cut.from > 0;
    }
    return shorter;
}

/* Blocks that only take up room cannot be cut, but can often be merged into one. */
static const struct cut plain_cuts[] = {
    {.unit = CUT_BLOCKS}, {.unit = CUT_BLOCKS, .merge_rounding = 1}, {.unit = CUT_STEPS}};
/* For a failure that needs the very same addresses, these guess what a block takes. */
static const struct cut exact_merges[] = {{.unit = CUT_BLOCKS, .merge_rounding = 8, .tags = 8},
                                          {.unit = CUT_BLOCKS, .merge_rounding = 8, .tags = 4},
                                          {.unit = CUT_BLOCKS, .merge_rounding = 16, .tags = 8},
                                          {.unit = CUT_BLOCKS, .merge_rounding = 16, .tags = 16}};

static bool search_once(struct search *search, const struct cut *kinds, size_t kind_count)
{
    bool shorter = false;
    for (size_t parts = 2, finest = 0; !finest && can_go_on(search);) {
        size_t before = search->best->excerpt.count;
        finest = parts >= before;
        for (size_t i = 0; i < kind_count; i++) {
            size_t width = (units_left(search, kinds[i]) + parts - 1) / parts;
            width += kinds[i].merge_rounding && width == 1;
            shorter = sweep(search, kinds[i], width) || shorter;
        }
        /* After a good round, the same number of parts is a finer cut already. */
        if (search->best->excerpt.count > before - before / 4 - 1)
            parts *= 2;
    }
    return shorter;
}

/* An allocator may be wrong only in later replays, or only while its payloads are left alone. */
static bool find_failure(struct search *search)
{
    const struct trace *trace = search->pairing.trace;
    struct session session;
    search->trial = (struct trial){.replays = CHECKED_REPLAYS,
                                   .each = plan_check_request(search->pairing.plan),
                                   .hang_seconds = SHORT_HANG_SECONDS};
    if (!fails(search, trace, &session)) {
        search->trial.each.placement_only = true;
        if (!fails(search, trace, &session))
            return !search->broken && fail(search->error, STATUS_BAD_INPUT,
                                           "%s passes %s, so there is nothing to shrink",
                                           search->pairing.subject->name, trace->path);
    }
    search->wanted = session.failure;
    search->wanted_call = failing_call(trace, &session.failure);
    search->trial.replays = session.failure.replay ? session.failure.replay : 1;
    search->best->message = fault_words(&search->pairing, &session.failure, search->arena).message;
    if (session.failure.fault.kind == FAULT_TIMEOUT)
        return fail(search->error, STATUS_BAD_INPUT,
                    "%s is only too slow for %s, which a shorter trace cannot show",
                    search->pairing.subject->name, trace->path);
    return true;
}

bool shrink(const struct plan *plan, double seconds, struct arena *arena, struct shrunk *shrunk,
            struct error *error)
{
    const struct trace *trace = plan->traces[0].trace;
    *shrunk = (struct shrunk){0};
    if (trace->peak_payload > plan->heap_limit)
        return fail(error, STATUS_BAD_INPUT,
                    "%s needs more than the heap limit, which is no allocator's fault",
                    trace->path);
    struct search search = {
        .pairing = {plan, plan->subjects, trace, subject_buffer(plan->subjects, arena)},
        .best = shrunk,
        .arena = arena,
        .error = error,
    };
    if (!find_failure(&search))
        return false;

    bool ends_early = search.wanted.replay == 1 && search.wanted.op < trace->op_count;
    shrunk->excerpt =
        excerpt_of(trace, ends_early ? trace_line(trace, search.wanted.op) : ULONG_MAX);
    search.deadline = monotonic_seconds() + seconds;
    search.trial.hang_seconds = HASTY_HANG_SECONDS;
    while (search_once(&search, plain_cuts, COUNT_OF(plain_cuts)) ||
           search_once(&search, exact_merges, COUNT_OF(exact_merges)))
        continue;
    shrunk->is_minimal = can_go_on(&search);

    search.trial.hang_seconds = SHORT_HANG_SECONDS;
    return fails_alike(&search, &shrunk->excerpt) ||
           (!search.broken && fail(error, STATUS_FAILED,
                                   "%s does not fail in the same way each time, so %s cannot "
                                   "be shrunk",
                                   plan->subjects->name, trace->path));
}
