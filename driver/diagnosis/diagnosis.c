#include "driver/diagnosis/diagnosis.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"
#include "driver/diagnosis/fault_words.h"
#include "driver/diagnosis/reference_path.h"

struct writer {
    const struct pairing *pairing;
    struct arena *arena;
    const char *details;
};

static void add_detail(struct writer *writer, const char *line)
{
    if (line)
        writer->details =
            writer->details ? arena_format(writer->arena, "%s\n%s", writer->details, line) : line;
}

/* The op that returned the block that is in `cell` just before op `now`. */
static size_t origin_of(const struct trace *trace, size_t now, uint32_t cell)
{
    while (now-- > 0) {
        struct op op = trace->ops[now];
        if (op_kind(op) == OP_DROP && op.argument == cell)
            cell = op_cell(op);
        else if (op_allocates(op) && op_cell(op) == cell)
            return now;
    }
    return 0;
}

static const char *call_words(const struct writer *writer, const struct failure *failure)
{
    const struct trace *trace = writer->pairing->trace;
    struct arena *arena = writer->arena;
    struct op op = trace->ops[failure->op];
    const char *function = op_function(writer->pairing, failure);
    const char *old = op_releases(op) || op_kind(op) == OP_DROP
                          ? block_words(trace, origin_of(trace, failure->op, op_cell(op)), arena)
                          : NULL;
    if (!op_allocates(op))
        return old ? arena_format(arena, "call: %s of %s", function, old) : NULL;
    uint64_t size = op_size(op, trace->operands);
    if (old)
        return arena_format(arena, "call: %s to %" PRIu64 " bytes of %s", function, size, old);
    return arena_format(arena, "call: %s of %" PRIu64 " bytes for id %" PRId64, function, size,
                        trace_id(trace, failure->op));
}

static void add_victim(struct writer *writer, const struct failure *failure)
{
    const struct fault *fault = &failure->fault;
    const struct trace *trace = writer->pairing->trace;
    bool has_block = (fault->kind >= FAULT_OVERLAP && fault->kind <= FAULT_RECLAIMED) ||
                     (fault->kind == FAULT_TAGS && fault->value != RULE_CHAIN);
    if (!has_block || fault->block == NO_OP)
        return;
    add_detail(writer, arena_format(writer->arena, "block: %s, at %s",
                                    block_words(trace, fault->block, writer->arena),
                                    address_words(fault, fault->block_address, writer->arena)));
    const char *path = failure->in_collector && failure->op != NO_OP
                           ? reference_path(trace, failure->op, fault->block, writer->arena)
                           : NULL;
    if (path)
        add_detail(writer, arena_format(writer->arena, "path: %s", path));
}

static void add_source(struct writer *writer, const struct fault *fault)
{
    enum { MOST_SHOWN = 4 };
    struct source_position positions[MOST_SHOWN];
    const struct subject *subject = writer->pairing->subject;
    const char *words = NULL;
    size_t count = subject->library ? symbols_positions(subject, fault->frames, fault->frame_count,
                                                        writer->arena, positions, MOST_SHOWN)
                                    : 0;
    for (size_t i = 0; i < count; i++) {
        const struct source_position *at = &positions[i];
        if (i > 0 && at->line == at[-1].line && strcmp(at->function, at[-1].function) == 0)
            continue;
        words = words ? arena_format(writer->arena, "%s, called from %s", words, at->function)
                      : arena_format(writer->arena, "source: %s", at->function);
        if (at->file)
            words = arena_format(writer->arena, "%s (%s:%lu)", words, at->file, at->line);
    }
    add_detail(writer, words);
}

static void add_other_failure(struct writer *writer, const char *label, const struct failure *other)
{
    const struct trace *trace = writer->pairing->trace;
    const struct fault *fault = &other->fault;
    /* A payload is looked at before the call that frees it, so that call need not be to blame. */
    const char *message =
        fault->kind == FAULT_CHANGED
            ? arena_format(writer->arena,
                           "live id %" PRId64 " was found changed from byte %" PRIu64,
                           trace_id(trace, fault->block), fault->value)
            : fault_words(writer->pairing, other, writer->arena).message;
    add_detail(writer, arena_format(writer->arena, "%s, on line %lu: %s", label,
                                    trace_line(trace, other->op), message));
}

static const char *stale_cause(const struct writer *writer, const struct finding *finding)
{
    const char *names = NULL, *previous = "";
    for (size_t i = 0; i < finding->stale_count; i++) {
        const char *name = symbols_variable_at(writer->pairing->subject->library,
                                               finding->stale_words[i], writer->arena)
                               .name;
        if (!name || strcmp(name, previous) == 0)
            continue;
        names = names ? arena_format(writer->arena, "%s, %s", names, name) : name;
        previous = name;
    }
    return arena_format(
        writer->arena,
        "%s does not reset its globals%s%s%s, so one replay's state leaks into the next.",
        failure_function(writer->pairing, &(struct failure){.stage = STAGE_INIT}),
        names ? " (" : "", names ? names : "", names ? ")" : "");
}

static enum run_status status_of(const struct pairing *pairing, const struct finding *finding)
{
    const struct fault *fault = &finding->symptom.fault;
    if (finding->stale_statics || finding->needs_zeroes || fault_is_near_heap(fault) ||
        (finding->damage.fault.kind != FAULT_TAGS && finding->damage.op != finding->symptom.op))
        return RUN_INVALID;
    switch (fault->kind) {
    case FAULT_SIGNAL:
    case FAULT_EXIT:
        return RUN_CRASHED;
    case FAULT_HANG:
    case FAULT_TIMEOUT:
        return RUN_TIMEOUT;
    case FAULT_MEMORY:
        return RUN_OUT_OF_MEMORY;
    case FAULT_INIT:
    case FAULT_NULL:
        return fault->value || pairing->subject->kind != SUBJECT_MEMLIB ||
                       failure_is_at_largest_heap(&finding->symptom, pairing) ||
                       (fault->heap_size && fault->heap_size == pairing->buffer.size)
                   ? RUN_OUT_OF_MEMORY
                   : RUN_INVALID;
    default:
        return RUN_INVALID;
    }
}

/* What the experiments showed outranks what the fault alone suggests. */
static void add_experiments(const struct writer *writer, const struct finding *finding,
                            struct diagnosis *diagnosis)
{
    const char *context = NULL;
    if (finding->only_unchecked || (!finding->repeats && finding->symptom.unchecked)) {
        context = "right only in the checked pass";
        diagnosis->cause =
            "It behaves differently when it is timed and its payloads are not written.";
    } else if (finding->symptom.replay > 1) {
        context = arena_format(writer->arena, "on replay %" PRIu64 ", and not before",
                               finding->symptom.replay);
        if (finding->stale_statics)
            diagnosis->cause = stale_cause(writer, finding);
    } else if (finding->needs_zeroes) {
        context = "passes on a zeroed heap and fails on a dirty one";
        diagnosis->cause =
            "It reads memory that it never wrote, and mem_sbrk does not return zeroes.";
    }
    if (context)
        diagnosis->message = arena_format(writer->arena, "%s: %s", context, diagnosis->message);
}

static const char *debug_command(const struct pairing *pairing, const struct finding *finding,
                                 struct arena *arena)
{
    const char *flags = pairing->plan->debug_flags;
    if (pairing->subject->kind != SUBJECT_MEMLIB || !flags)
        return NULL;
    if (pairing->plan->check_level == CHECK_PLACEMENT && !finding->request.placement_only)
        flags = arena_format(arena, "%s -d %d", flags, CHECK_PAYLOADS);
    return arena_format(arena, "%s debug -m %s -f %s%s%s",
                        (char *)arena_adopt(arena, text_shell_word(program_invocation_name)),
                        (char *)arena_adopt(arena, text_shell_word(pairing->subject->spec)),
                        (char *)arena_adopt(arena, text_shell_word(pairing->trace->path)),
                        *flags && *flags != ' ' ? " " : "", flags);
}

enum run_status diagnosis_write(const struct pairing *pairing, const struct finding *finding,
                                struct arena *arena, struct diagnosis *diagnosis)
{
    const struct failure *damage = &finding->damage, *symptom = &finding->symptom;
    struct writer writer = {pairing, arena, NULL};
    struct fault_words words = fault_words(pairing, damage, arena);
    if (damage->op != NO_OP)
        add_detail(&writer, call_words(&writer, damage));
    add_victim(&writer, damage);
    add_detail(&writer, words.evidence);
    if (finding->tags.fault.kind && finding->tags.op != damage->op)
        add_other_failure(&writer, "earlier", &finding->tags);
    if (symptom->op != damage->op)
        add_other_failure(&writer, "noticed later", symptom);
    add_source(&writer, &symptom->fault);

    *diagnosis = (struct diagnosis){
        .message = words.message,
        .details = writer.details,
        .cause = words.cause,
        .reproduce = symptom->stage == STAGE_SETUP ? NULL : debug_command(pairing, finding, arena),
    };
    if (damage->op != NO_OP || damage->stage == STAGE_INIT)
        diagnosis->line = trace_line(pairing->trace, damage->op == NO_OP ? 0 : damage->op);
    add_experiments(&writer, finding, diagnosis);
    return status_of(pairing, finding);
}
