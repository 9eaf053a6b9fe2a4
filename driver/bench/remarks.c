#include "driver/bench/remarks.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"
#include "driver/diagnosis/fault_words.h"
#include "driver/session/sandbox.h"
#include "driver/session/trial.h"

enum { MOST_NOTES = 16, MOST_EDGE_CASES = 16 };
#define EDGE_CASE_HANG_SECONDS 0.1

static void add_note(struct allocator_result *result, const char *note)
{
    result->notes[result->note_count++] = note;
}

static struct pairing pairing_on(const struct run *run, const struct entrant *entrant, size_t trace)
{
    return (struct pairing){run->plan, entrant->subject, run->plan->traces[trace].trace,
                            entrant->buffer};
}

static size_t shortest_trace(const struct plan *plan)
{
    size_t shortest = 0;
    for (size_t i = 1; i < plan->trace_count; i++)
        if (plan->traces[i].trace->op_count < plan->traces[shortest].trace->op_count)
            shortest = i;
    return shortest;
}

static void try_edge_cases(const struct run *run, const struct entrant *entrant)
{
    struct arena *arena = &run->result->arena;
    struct allocator_result *result = entrant->result;
    struct pairing pairing = pairing_on(run, entrant, shortest_trace(run->plan));
    struct session session = {0};
    struct error ignored;
    result->edge_cases = arena_allocate(arena, MOST_EDGE_CASES, sizeof *result->edge_cases);
    for (uint64_t i = 0; i < MOST_EDGE_CASES && (i == 0 || i < session.report.edge_case_count);
         i++) {
        if (!session.worker) {
            session_close(&session);
            if (!session_open(&session, &pairing, EDGE_CASE_HANG_SECONDS, &ignored))
                break;
        }
        bool survived = session_ask(
            &session, (struct worker_request){.order = ORDER_EDGE_CASE, .edge_case = i});
        if (!*session.report.edge_case_name)
            continue;
        result->edge_cases[result->edge_case_count++] = (struct edge_case){
            .name = arena_format(arena, "%s", session.report.edge_case_name),
            .passed = survived && session.report.edge_case_passed,
            .outcome = survived ? arena_format(arena, "%s", session.report.edge_case_outcome)
                                : fault_words(&pairing, &session.failure, arena).message};
    }
    session_close(&session);
}

static bool broke(enum run_status status)
{
    return status != RUN_OK && status != RUN_SKIPPED;
}

static bool passes_as_32_bit(const struct run *run, const struct entrant *entrant)
{
    struct build_options options = run->plan->build;
    struct subject narrow;
    struct error ignored;
    options.m32 = true;
    /* Only its verdict is wanted, and it builds sooner without debugging information. */
    options.cflags =
        arena_format(&run->result->arena, "%s -g0", options.cflags ? options.cflags : "");
    if (!subject_prepare(entrant->subject->spec, &options, &run->result->arena, &narrow,
                         &ignored) ||
        narrow.build_error)
        return false;
    struct trial trial = {.replays = CHECKED_REPLAYS,
                          .each = {.order = ORDER_CHECK},
                          .hang_seconds = SHORT_HANG_SECONDS};
    for (size_t i = 0; i < run->plan->trace_count; i++) {
        struct session session;
        struct pairing pairing = {run->plan, &narrow, run->plan->traces[i].trace,
                                  entrant->buffer.size > FREE_STATIC_BYTES
                                      ? subject_buffer(&narrow, &run->result->arena)
                                      : (struct variable){0}};
        if (broke(entrant->result->traces[i].status) &&
            (!trial_run(&pairing, &trial, &session, &ignored) || session_failed(&session)))
            return false;
    }
    return true;
}

/* Judged on the first wasteful trace that asks for several times its peak payload in all. */
static bool never_reuses_memory(const struct run *run, const struct allocator_result *result)
{
    enum { ENOUGH_OPS = 100 };
    for (size_t i = 0; i < result->trace_count; i++) {
        const struct trace *trace = run->plan->traces[i].trace;
        if (!(result->traces[i].utilization < 0.25) || trace->op_count < ENOUGH_OPS)
            continue;
        uint64_t requested = 0;
        for (size_t op = 0; op < trace->op_count; op++)
            requested += op_creates(trace->ops[op]) ? op_size(trace->ops[op], trace->operands) : 0;
        if (requested / 4 > trace->peak_payload)
            return result->traces[i].peak_heap - result->static_bytes >= requested;
    }
    return false;
}

static void note_conduct(const struct run *run, const struct entrant *entrant)
{
    struct arena *arena = &run->result->arena;
    struct allocator_result *result = entrant->result;
    if (result->static_bytes)
        add_note(
            result,
            arena_format(arena, "%s of static data, beyond the %s that is free, counts as heap.",
                         size_text(result->static_bytes).text, size_text(FREE_STATIC_BYTES).text));
    if (entrant->output_bytes)
        add_note(result, arena_format(arena,
                                      "It printed %s in one replay of the traces. The output is "
                                      "capped and kept out of the report, and the timing means "
                                      "little until it is quiet.",
                                      size_text(entrant->output_bytes).text));
    if (entrant->subject->confined && never_reuses_memory(run, result))
        add_note(result, "Memory is never reused: the heap grew by all that was ever asked for.");
    if (entrant->wrote_below_heap)
        add_note(result,
                 "mm_init writes just before the start of the heap. Stock drivers let that pass, "
                 "so it is not an error here, but that memory is not the allocator's.");
    if (entrant->garbage_note)
        add_note(result, entrant->garbage_note);
    if (entrant->team_problem && run->plan->check_team)
        add_note(result, entrant->team_problem);
    if (entrant->subject->confined && !sandbox_available())
        add_note(result, "It ran unconfined, because this machine has no seccomp filters.");
    char *call = entrant->denied_call && entrant->denied_call < INT32_MAX
                     ? sandbox_call_name((int)entrant->denied_call - 1, entrant->subject->m32)
                     : NULL;
    if (call)
        add_note(
            result,
            arena_format(arena,
                         "Its system call %s was refused: an allocator gets memory from mem_sbrk "
                         "alone, and cannot use files, the network or other processes.",
                         call));
    free(call);
}

void remarks_add(const struct run *run, const struct entrant *entrant)
{
    const struct subject *subject = entrant->subject;
    struct allocator_result *result = entrant->result;
    result->notes = arena_allocate(&run->result->arena, MOST_NOTES, sizeof *result->notes);
    if (subject->build_error)
        return;
    note_conduct(run, entrant);
    char *warnings = subject->build_warnings
                         ? arena_format(&run->result->arena, "%s", subject->build_warnings)
                         : NULL;
    for (char *line; result->note_count < MOST_NOTES - 1 && (line = strsep(&warnings, "\n"));)
        if (*line)
            add_note(result, line);

    bool any_valid = false, any_fault = false;
    for (size_t i = 0; i < result->trace_count; i++) {
        const struct trace_result *trace = &result->traces[i];
        any_valid |= trace->status == RUN_OK;
        any_fault |= trace->status == RUN_INVALID || trace->status == RUN_CRASHED;
    }
    /* They would only repeat the failure of an allocator that passes nothing. */
    if (run->plan->want_edge_cases && subject->confined && any_valid)
        try_edge_cases(run, entrant);
    if ((any_fault || entrant->has_hung) && !entrant->fails_unchecked && subject->source &&
        !subject->m32 && passes_as_32_bit(run, entrant))
        add_note(result, "It fails as 64-bit code but passes as 32-bit, so it probably keeps a "
                         "pointer in 4 bytes. If the course builds with -m32, add --m32.");
}
