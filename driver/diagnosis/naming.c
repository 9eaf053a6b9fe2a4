#include "driver/diagnosis/naming.h"

#include <inttypes.h>

#include "driver/diagnosis/investigate.h"
#include "driver/trace/summary.h"

const char *op_function(const struct pairing *pairing, const struct failure *failure)
{
    static const char *const not_calls[1 << OP_KIND_BITS] = {[OP_WRITE] = "a write by the program",
                                                             [OP_STORE] = "a store by the program",
                                                             [OP_DROP] = "a drop of a root",
                                                             [OP_COLLECT] = "gc"};
    static const enum role roles[CALL_KINDS] = {[CALL_MALLOC] = ROLE_MALLOC,
                                                [CALL_FREE] = ROLE_FREE,
                                                [CALL_REALLOC] = ROLE_REALLOC,
                                                [CALL_CALLOC] = ROLE_CALLOC,
                                                [CALL_MEMALIGN] = ROLE_MEMALIGN};
    static const struct function_names libc_names = {{LIBC_NAMES}};
    struct op op = pairing->trace->ops[failure->op];
    enum op_kind kind = op_kind(op);
    if (not_calls[kind])
        return not_calls[kind];
    if (failure->in_collector && (kind == OP_MALLOC_SLOTS || kind == OP_FREE))
        return kind == OP_FREE ? "the collector" : "gc_malloc";
    const struct subject *subject = pairing->subject;
    const char *const *names =
        subject->kind == SUBJECT_MALLOC ? libc_names.of : subject->functions.of;
    const char *own = names[roles[op_call(op)]];
    if (own)
        return own;
    /* The driver makes what is missing. Only for a realloc does that take two calls. */
    return kind == OP_REALLOC ? DRIVERS_REALLOC
                              : names[kind == OP_REALLOC_TO_ZERO ? ROLE_FREE : ROLE_MALLOC];
}

const char *failure_function(const struct pairing *pairing, const struct failure *failure)
{
    const char *init = pairing->subject->functions.of[ROLE_INIT];
    if (failure->stage == STAGE_SETUP || failure->stage == STAGE_INIT)
        return init && failure->stage == STAGE_INIT ? init : "the allocator's start-up code";
    if (failure->stage == STAGE_CHECKER && failure->fault.kind != FAULT_CHECKER)
        return "the heap checker";
    return failure->op == NO_OP ? "the allocator" : op_function(pairing, failure);
}

const char *block_words(const struct trace *trace, size_t op, struct arena *arena)
{
    return arena_format(arena, "id %" PRId64 ", %" PRIu64 " bytes, %s on line %lu",
                        trace_id(trace, op), op_size(trace->ops[op], trace->operands),
                        op_kind(trace->ops[op]) == OP_REALLOC ? "resized" : "allocated",
                        trace_line(trace, op));
}

const char *address_words(const struct fault *fault, uint64_t address, struct arena *arena)
{
    uint64_t offset = address - fault->heap_start;
    return fault->heap_start && offset < fault->heap_size + GUARD_REACH
               ? arena_format(arena, "heap offset 0x%" PRIx64, offset)
               : arena_format(arena, "address 0x%" PRIx64, address);
}
