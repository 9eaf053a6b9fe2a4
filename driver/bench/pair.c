#include "driver/bench/pair.h"

#include <inttypes.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/anatomy/placement.h"
#include "driver/base/text.h"
#include "driver/bench/latency.h"
#include "driver/bench/sampling.h"
#include "driver/diagnosis/diagnosis.h"

/* Less than one cycle of any processor. */
#define FASTEST_SECONDS_PER_CALL 1e-10
#define OPS_TO_TIME_THE_LOOP 100000
#define SLOW_REPLAY_SECONDS 0.05

static const struct timing untimed = {.seconds = NAN, .spread = NAN};

struct trace_result trace_result_blank(const struct planned_trace *planned)
{
    return (struct trace_result){.name = planned->name,
                                 .path = planned->trace->path,
                                 .weight = planned->weight,
                                 .ops = planned->trace->counted_ops,
                                 .peak_payload = planned->trace->peak_payload,
                                 .utilization = NAN,
                                 .ceiling = NAN,
                                 .timing = untimed,
                                 .libc_timing = untimed,
                                 .ops_per_sec = NAN,
                                 .libc_ops_per_sec = NAN,
                                 .work = NAN,
                                 .reference_work = NAN};
}

void pair_init(struct pair *pair, const struct run *run, struct entrant *entrant, size_t trace,
               size_t column, size_t columns, bool is_baseline)
{
    const struct planned_trace *planned = &run->plan->traces[trace];
    *pair = (struct pair){
        .run = run,
        .entrant = entrant,
        .pairing = {run->plan, entrant->subject, planned->trace, entrant->buffer},
        .seat = column,
        .seated = columns,
        .outcome = entrant->result ? &entrant->result->traces[trace] : &pair->unlisted_outcome,
        .unlisted_outcome = trace_result_blank(planned),
        .is_baseline = is_baseline,
        .loop_seconds = NAN,
    };
}

static struct arena *arena_of(const struct pair *pair)
{
    return &pair->run->result->arena;
}

static bool on_memlib(const struct pair *pair)
{
    return pair->entrant->subject->kind == SUBJECT_MEMLIB;
}

static void skip(struct pair *pair, const char *reason, uint64_t limit)
{
    pair->outcome->status = RUN_SKIPPED;
    pair->outcome->error.message =
        arena_format(arena_of(pair), "its peak payload of %s is beyond %s, %s",
                     size_text(pair->outcome->peak_payload).text, reason, size_text(limit).text);
}

static bool aligns_beyond_32_bits(const struct trace *trace)
{
    for (const struct op *op = trace->ops; op < trace->ops + trace->op_count; op++)
        if (op_kind(*op) == OP_MEMALIGN && trace->operands[op->argument].detail > INT32_MAX)
            return true;
    return false;
}

/* False if the pair has its outcome without a worker. */
static bool needs_worker(struct pair *pair)
{
    const struct subject *subject = pair->entrant->subject;
    uint64_t payload = pair->outcome->peak_payload;
    if (payload > pair->run->plan->heap_limit) {
        skip(pair, "the heap limit", pair->run->plan->heap_limit);
    } else if (subject->m32 && payload > INT32_MAX) {
        skip(pair, "a 32-bit heap", INT32_MAX);
    } else if (subject->m32 && aligns_beyond_32_bits(pair->pairing.trace)) {
        pair->outcome->status = RUN_SKIPPED;
        pair->outcome->error.message = "it asks for an alignment beyond a 32-bit heap";
    } else if (subject->largest_heap && payload >= subject->largest_heap) {
        skip(pair, "this allocator's largest heap", subject->largest_heap);
    } else if (!on_memlib(pair) && payload > session_memory_limit() / 2) {
        skip(pair, "what can be resident on this machine", session_memory_limit() / 2);
    } else if (subject->build_error) {
        pair->outcome->status = RUN_INVALID;
        pair->outcome->error.message = "the allocator did not build";
    }
    return pair->outcome->status == RUN_OK;
}

static void forget_log(const struct pair *pair)
{
    madvise(pair->session.launch.log, pair->session.launch.log_size, MADV_REMOVE);
}

static void study_placements(struct pair *pair)
{
    const struct report *report = &pair->session.report;
    struct placement placement = {.ops = pair->session.launch.log,
                                  .initial_heap = report->initial_heap,
                                  .peak_heap = report->peak_heap,
                                  .static_bytes = pair->static_bytes,
                                  .alignment = pair->alignment,
                                  .is_collector = report->is_collector};
    struct anatomy *anatomy = arena_allocate(arena_of(pair), 1, sizeof *anatomy);
    placement_study(pair->pairing.trace, &placement, arena_of(pair), anatomy);
    pair->outcome->anatomy = anatomy;
    forget_log(pair);
}

static bool heap_is_possible(struct pair *pair)
{
    uint64_t heap = pair->session.report.peak_heap;
    bool possible = !on_memlib(pair) ||
                    (heap >= pair->outcome->peak_payload && heap >= pair->outcome->peak_heap &&
                     heap <= pair->run->plan->heap_limit + pair->pairing.buffer.size);
    if (possible)
        pair->outcome->peak_heap = heap;
    else
        session_reject(&pair->session, "heap size");
    return possible;
}

static void check_first(struct pair *pair)
{
    const struct plan *plan = pair->run->plan;
    struct session *session = &pair->session;
    struct worker_request request = plan_check_request(plan);
    if (pair->entrant->subject->kind == SUBJECT_MALLOC) {
        request.measure_memory = true;
        request.placement_only = false;
    }
    request.log_placements = plan->want_anatomy && on_memlib(pair) && pair->entrant->result;

    bool valid = session_ask(session, request) && heap_is_possible(pair);
    pair->first_output_bytes = session->output_bytes;
    if (valid && request.log_placements)
        study_placements(pair);
    if (valid && session->report.is_collector) {
        pair->collector = arena_allocate(arena_of(pair), 1, sizeof *pair->collector);
        *pair->collector = (struct collector_result){
            .collections = session->report.collections,
            .bytes_reclaimed = session->report.bytes_reclaimed,
            .surviving_garbage = on_memlib(pair) ? (double)session->report.surviving_garbage : NAN,
            .total_pause = NAN,
            .longest_pause = NAN};
    }
}

void pair_open(struct pair *pair)
{
    enum { LARGEST_ALIGNMENT = 1 << 30 };
    struct session *session = &pair->session;
    double patience = pair->entrant->has_hung ? 2 * SHORT_HANG_SECONDS : HANG_SECONDS;
    if (!needs_worker(pair) || !session_open(session, &pair->pairing, patience, &pair->error) ||
        session_failed(session))
        return;

    uint64_t alignment = session->report.alignment;
    if (!alignment || alignment > LARGEST_ALIGNMENT || (alignment & (alignment - 1)) ||
        session->report.static_bytes > INT64_MAX) {
        session_reject(session, "alignment or static size");
        return;
    }
    pair->alignment = alignment;
    pair->static_bytes = session->report.static_bytes;
    /* Unless it is on show, libc needs no checking, and none of the checker's memory. */
    if (pair->entrant->result || on_memlib(pair))
        check_first(pair);
    else
        pair_sample(pair, 0, 1);
    if (session->failure.fault.kind == FAULT_HANG)
        pair->entrant->has_hung = true;
}

double pair_sample(void *context, uint64_t warm_ups, uint64_t replays)
{
    struct pair *pair = context;
    struct session *session = &pair->session;
    if (!session_ask(session, (struct worker_request){.order = ORDER_TIME,
                                                      .warm_ups = warm_ups,
                                                      .replays = replays,
                                                      .seat = pair->seat}))
        return NAN;
    pair->seat = sampling_next_seat(pair->seat, pair->seated, SEAT_COUNT);
    double seconds = (double)session->report.nanoseconds * 1e-9, each = seconds / (double)replays;
    if (pair->entrant->subject->confined &&
        (seconds > session->answer_seconds ||
         each < FASTEST_SECONDS_PER_CALL * (double)pair->outcome->ops)) {
        session_reject(session, "time");
        return NAN;
    }
    return each;
}

void pair_clock_ops(struct pair *pair)
{
    struct session *session = &pair->session;
    bool wanted = pair->run->plan->want_latency && pair->entrant->result;
    uint64_t replays = pair->outcome->timing.seconds > SLOW_REPLAY_SECONDS ? 2 : 3;
    if ((!wanted && !pair->collector) ||
        !session_ask(session,
                     (struct worker_request){.order = ORDER_CLOCK_OPS, .replays = replays}))
        return;
    if (wanted) {
        struct latency *latency = arena_allocate(arena_of(pair), 1, sizeof *latency);
        latency_summarize(pair->pairing.trace, session->launch.log,
                          (double)session->report.clock_picoseconds / 1000, pair->collector != NULL,
                          latency);
        pair->outcome->latency = latency;
    }
    if (pair->collector)
        latency_find_pauses(pair->pairing.trace, session->launch.log, arena_of(pair),
                            pair->collector);
    forget_log(pair);
}

void pair_count_work(struct pair *pair)
{
    if (!session_ask(&pair->session, (struct worker_request){.order = ORDER_COUNT_WORK}))
        return;
    if (pair->session.report.work == 0)
        session_reject(&pair->session, "count of work");
    pair->outcome->work = (double)pair->session.report.work;
}

static void time_the_loop(struct pair *pair)
{
    uint64_t replays = 1 + OPS_TO_TIME_THE_LOOP / (pair->pairing.trace->op_count + 1);
    if (session_ask(&pair->session, (struct worker_request){.order = ORDER_UNLOAD}))
        pair->loop_seconds = pair_sample(pair, replays, replays);
}

/* The machine's shortfalls end the run, so that they change no figure and blame no allocator. */
static bool machine_is_to_blame(struct pair *pair)
{
    const struct session *session = &pair->session;
    const struct fault *fault = &session->failure.fault;
    const struct subject *subject = pair->entrant->subject;
    if (subject->kind == SUBJECT_BOEHM && fault->kind == FAULT_INIT)
        return !fail(&pair->error, STATUS_LACKING, "cannot run boehm: install the package libgc1");
    bool refused = (fault->kind == FAULT_NULL || fault->kind == FAULT_INIT) && fault->value &&
                   fault->value <= pair->run->plan->heap_limit - fault->heap_size;
    if (refused && on_memlib(pair) && !subject->m32 &&
        session->reserved_heap < pair->run->plan->heap_limit)
        return !fail(&pair->error, STATUS_LACKING,
                     "%s needs more than the %s of heap that this machine's address space allows; "
                     "raise `ulimit -v`",
                     subject->name, size_text(session->reserved_heap).text);
    return false;
}

static void write_failure(struct pair *pair)
{
    struct trace_result *outcome = pair->outcome;
    outcome->peak_heap = 0;
    outcome->timing = untimed;
    outcome->work = NAN;
    outcome->anatomy = NULL;
    outcome->latency = NULL;
    if (machine_is_to_blame(pair))
        return;
    if (pair->is_baseline && !on_memlib(pair) &&
        (!pair->entrant->result || pair->session.failure.fault.kind == FAULT_NULL)) {
        outcome->status = RUN_SKIPPED;
        outcome->error.message = "libc cannot run it on this machine";
        return;
    }
    struct finding finding;
    investigate(&pair->pairing, &pair->session.failure, &finding);
    if (finding.only_unchecked || !finding.repeats)
        pair->entrant->fails_unchecked = true;
    outcome->status = diagnosis_write(&pair->pairing, &finding, arena_of(pair), &outcome->error);
    /* With nothing to compare their work with, sound allocators would lose their marks. */
    if (!pair->entrant->result)
        fail_at(&pair->error, outcome->path, outcome->error.line, "the reference %s fails: %s",
                pair->entrant->subject->name, outcome->error.message);
}

static void write_figures(struct pair *pair)
{
    struct trace_result *outcome = pair->outcome;
    uint64_t page = (uint64_t)getpagesize();
    uint64_t payload_pages = (outcome->peak_payload + page - 1) / page * page;
    /* A small trace can fit in pages that were resident before it began. */
    if (!on_memlib(pair) && outcome->peak_heap < payload_pages)
        outcome->peak_heap = payload_pages;
    outcome->peak_heap += pair->static_bytes;
    if (outcome->peak_payload > 0)
        outcome->utilization = (double)outcome->peak_payload / (double)outcome->peak_heap;
    outcome->ops_per_sec = (double)outcome->ops / outcome->timing.seconds;
    outcome->collector = pair->collector;
}

void pair_close(struct pair *pair)
{
    struct session *session = &pair->session;
    if (!session->pairing.plan)
        return;
    /* The heap is judged by its first replay unless it is on memlib, where each starts afresh. */
    if (on_memlib(pair) && pair->entrant->result) {
        struct worker_request request = plan_check_request(pair->run->plan);
        request.sweep_stride = request.call_checker = 0;
        for (int i = pair->run->plan->check_only ? 1 : 2; i < CHECKED_REPLAYS; i++)
            if (session_ask(session, request))
                heap_is_possible(pair);
    }
    bool failed = session_failed(session);
    if (!failed && pair->is_baseline && !isnan(pair->outcome->timing.seconds))
        time_the_loop(pair);
    session_close(session);
    if (failed)
        write_failure(pair);
    else
        write_figures(pair);
}

void pair_pass_on_remarks(const struct pair *pair)
{
    struct entrant *entrant = pair->entrant;
    struct allocator_result *result = entrant->result;
    const struct session *session = &pair->session;
    if (!result || !pair->alignment)
        return;
    result->alignment = (size_t)pair->alignment;
    result->static_bytes = pair->static_bytes;
    if (!result->output && pair->first_output_bytes)
        result->output = arena_format(
            arena_of(pair), "%.*s",
            pair->first_output_bytes < OUTPUT_HEAD ? (int)pair->first_output_bytes : OUTPUT_HEAD,
            session->output);
    if (pair->outcome->status == RUN_OK)
        entrant->output_bytes += pair->first_output_bytes;
    if (!entrant->denied_call)
        entrant->denied_call = session->report.denied_call;
    if (!entrant->team_problem && *session->report.team_problem)
        entrant->team_problem = arena_format(arena_of(pair), "%s", session->report.team_problem);
    entrant->wrote_below_heap |= session->report.wrote_below_heap != 0;
    if (!entrant->garbage_note && session->report.surviving_garbage &&
        session->report.garbage_op < pair->pairing.trace->op_count)
        entrant->garbage_note = arena_format(
            arena_of(pair),
            "%s:%lu: garbage survived gc here first; at most, %" PRIu64 " unreachable blocks did.",
            pair->pairing.trace->path, trace_line(pair->pairing.trace, session->report.garbage_op),
            session->report.surviving_garbage);
}
