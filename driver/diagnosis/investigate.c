#include "driver/diagnosis/investigate.h"

#include <string.h>

enum { SWEEPS_PER_ROUND = 32, MOST_REPLAYS = 8, LARGEST_TAGS = 16 };

bool fault_is_near_heap(const struct fault *fault)
{
    return fault->kind == FAULT_SIGNAL && fault->heap_start && fault->address != NO_OFFSET &&
           (fault->heap_start - 1 - fault->address < GUARD_REACH ||
            fault->address - (fault->heap_start + fault->heap_size) < GUARD_REACH);
}

bool failure_suggests_too_small(const struct failure *failure, const struct trace *trace)
{
    const struct fault *fault = &failure->fault;
    if ((fault->kind != FAULT_CHANGED && fault->kind != FAULT_REALLOC_LOST) ||
        fault->block == NO_OP || fault->moved || failure->in_collector || failure->op == NO_OP ||
        !op_allocates(trace->ops[failure->op]))
        return false;
    uint64_t size = op_size(trace->ops[fault->block], trace->operands);
    return size - fault->value < LARGEST_TAGS && fault->value > size / 2;
}

bool failure_is_at_largest_heap(const struct failure *failure, const struct pairing *pairing)
{
    const struct trace *trace = pairing->trace;
    uint64_t largest = pairing->subject->largest_heap;
    if (!largest || failure->fault.kind != FAULT_NULL || failure->fault.value ||
        failure->op == NO_OP || !op_allocates(trace->ops[failure->op]))
        return false;
    /* Tags, and a collector's map, take a little of it. */
    return failure->fault.heap_size + op_size(trace->ops[failure->op], trace->operands) >
           largest - largest / 64;
}

static bool run_trial(const struct pairing *pairing, struct trial trial, struct session *session)
{
    struct error ignored;
    trial.hang_seconds = SHORT_HANG_SECONDS;
    return trial_run(pairing, &trial, session, &ignored);
}

/* Finds a checked replay that fails, when the failure came from a later or an unchecked one. */
static bool reproduce(const struct pairing *pairing, struct finding *finding, bool placement_only)
{
    struct session session;
    struct trial trial = {.replays = finding->symptom.replay, .each = finding->request};
    trial.replays = trial.replays < MOST_REPLAYS ? trial.replays : MOST_REPLAYS;
    trial.each.placement_only |= placement_only;
    trial.each.compare_statics = true;
    if (!run_trial(pairing, trial, &session) || !session_failed(&session))
        return false;
    finding->symptom = session.failure;
    finding->request = trial.each;
    finding->only_unchecked = placement_only;
    finding->stale_count = session.report.stale_count;
    if (finding->stale_count > MOST_STALE_WORDS)
        finding->stale_count = 0;
    memcpy(finding->stale_words, session.report.stale_words, sizeof finding->stale_words);
    return true;
}

/*
 * Sweeps at ever shorter strides over the ops before `end`, between the last sweep that passed and
 * the first that failed. Replaces *earliest with what it finds.
 */
static void narrow(const struct pairing *pairing, const struct finding *finding, bool audit_tags,
                   uint64_t end, struct failure *earliest)
{
    struct trial trial = {
        .replays = finding->symptom.replay, .each = finding->request, .last = finding->request};
    trial.last.audit_tags = audit_tags;
    trial.last.failing_op = end;
    for (uint64_t clean = 0; clean < end;) {
        struct session session;
        trial.last.sweep_from = clean;
        trial.last.sweep_stride = (end - clean + SWEEPS_PER_ROUND - 1) / SWEEPS_PER_ROUND;
        trial.last.stop_before = end;
        if (!run_trial(pairing, trial, &session) || !session_failed(&session))
            return;
        const struct failure *found = &session.failure;
        if (found->op >= end || found->fault.kind >= FAULT_SIGNAL ||
            audit_tags != (found->fault.kind == FAULT_TAGS))
            return;
        *earliest = *found;
        end = found->op;
        clean = session.report.clean_ops > clean ? session.report.clean_ops : clean;
    }
}

static bool passes_with(const struct pairing *pairing, const struct finding *finding,
                        struct worker_request request)
{
    struct session session;
    struct trial trial = {.replays = finding->symptom.replay, .each = request};
    return run_trial(pairing, trial, &session) && !session_failed(&session);
}

/* A stale global may be harmless, so it is blamed only if the damage goes when it is put right. */
static void blame_stale_global(const struct pairing *pairing, struct finding *finding)
{
    uint64_t end = finding->damage.op, affordable = AUDIT_BUDGET / (pairing->trace->cell_count + 1);
    struct session session;
    struct trial trial = {
        .replays = finding->symptom.replay, .each = finding->request, .last = finding->request};
    trial.last.audit_tags = trial.last.watch_globals = true;
    trial.last.sweep_stride = 0;
    trial.last.sweep_from = end > affordable ? end - affordable : 0;
    trial.last.stop_before = trial.last.failing_op = end;
    if (end == 0 || !run_trial(pairing, trial, &session))
        return;
    struct failure stale = session.failure;
    if (stale.fault.kind != FAULT_TAGS || stale.fault.value != RULE_GLOBAL || stale.op >= end)
        return;
    trial.last.mended_global = stale.fault.address;
    trial.last.stop_before = end + 1;
    if (run_trial(pairing, trial, &session) && !session_failed(&session))
        finding->damage = finding->tags = stale;
}

/* What following a bad link or an unwritten header leads to, unlike a wrong answer to a call. */
static bool is_wild_access(const struct fault *damage)
{
    return damage->kind == FAULT_CHANGED || damage->kind == FAULT_PAST_BREAK ||
           damage->kind >= FAULT_SIGNAL;
}

static bool is_in_list(const struct fault *tags)
{
    return tags->value == RULE_LINK || tags->value == RULE_BACK_LINK;
}

/* An allocator that carves blocks from a region as it needs them has such gaps by design. */
static bool is_unwritten_header(const struct fault *tags)
{
    return tags->value == RULE_CHAIN && (uint32_t)tags->found == JUNK_BYTE * UINT32_C(0x01010101);
}

static void find_first_damage(const struct pairing *pairing, struct finding *finding)
{
    struct failure *damage = &finding->damage;
    if (damage->op == NO_OP)
        return;
    narrow(pairing, finding, false, damage->op, damage);
    /* A collector's tags are out of date until it has swept. */
    if (pairing->subject->kind != SUBJECT_MEMLIB || damage->in_collector)
        return;
    narrow(pairing, finding, true, damage->op, &finding->tags);
    /* A footer inside its own payload is the same fault, and the lost bytes say it better. */
    if (failure_suggests_too_small(damage, pairing->trace) &&
        finding->tags.fault.value == RULE_USED_FOOTER &&
        finding->tags.op == finding->tags.fault.block)
        finding->tags = (struct failure){0};
    const struct fault *tags = &finding->tags.fault;
    if (is_unwritten_header(tags) && !is_wild_access(&damage->fault))
        finding->tags = (struct failure){0};
    /* A bad link is harmless until it is followed, so a broken promise to the program beats it. */
    if (tags->kind && (!is_in_list(tags) || is_wild_access(&damage->fault)))
        *damage = finding->tags;
    blame_stale_global(pairing, finding);
}

void investigate(const struct pairing *pairing, const struct failure *failure,
                 struct finding *finding)
{
    *finding = (struct finding){
        .symptom = *failure, .damage = *failure, .request = plan_check_request(pairing->plan)};
    enum fault_kind kind = (enum fault_kind)failure->fault.kind;
    bool refused = (kind == FAULT_NULL || kind == FAULT_INIT) && failure->fault.value;
    if (failure->stage == STAGE_SETUP || kind == FAULT_IMPOSSIBLE || kind == FAULT_MEMORY ||
        kind == FAULT_TIMEOUT || (refused && failure->replay == 1)) {
        finding->repeats = true;
        return;
    }

    /* A timed replay follows a byte through each realloc, whatever else is checked. */
    if (kind == FAULT_REALLOC_LOST)
        finding->request.placement_only = false;
    finding->repeats = (failure->replay == 1 && !failure->unchecked) ||
                       reproduce(pairing, finding, false) || reproduce(pairing, finding, true);
    finding->damage = finding->symptom;
    if (!finding->repeats)
        return;
    find_first_damage(pairing, finding);

    struct worker_request request = finding->request;
    if (finding->symptom.replay > 1) {
        request.restore_statics = true;
        finding->stale_statics = passes_with(pairing, finding, request);
    } else if (pairing->subject->kind == SUBJECT_MEMLIB &&
               finding->damage.fault.kind != FAULT_PAST_BREAK &&
               finding->damage.fault.kind != FAULT_NOT_ZERO) {
        request.zeroed_heap = true;
        finding->needs_zeroes = passes_with(pairing, finding, request);
    }
}
