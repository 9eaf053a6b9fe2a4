#include "driver/diagnosis/fault_words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"
#include "driver/diagnosis/investigate.h"
#include "driver/diagnosis/tag_words.h"

#define SAY(...) arena_format(scene->arena, __VA_ARGS__)

struct scene {
    const struct pairing *pairing;
    const struct trace *trace;
    const struct failure *failure;
    const struct fault *fault;
    const char *function;
    uint64_t request; /* the size that the op asked for, or 0 */
    struct arena *arena;
};

static const char *where(const struct scene *scene, uint64_t address)
{
    return address_words(scene->fault, address, scene->arena);
}

static const char *victim(const struct scene *scene)
{
    return SAY("id %" PRId64, trace_id(scene->trace, scene->fault->block));
}

static const char *victim_and_line(const struct scene *scene)
{
    return SAY("live %s, allocated on line %lu", victim(scene),
               trace_line(scene->trace, scene->fault->block));
}

static uint64_t payload_before(const struct trace *trace, size_t end)
{
    uint64_t *sizes = allocate(trace->cell_count, sizeof *sizes), live = 0;
    for (size_t i = 0; i < end; i++) {
        struct op op = trace->ops[i];
        if (op_releases(op))
            live -= sizes[op_cell(op)];
        if (op_allocates(op))
            live += sizes[op_cell(op)] = op_size(op, trace->operands);
        if (op_kind(op) == OP_DROP)
            sizes[op.argument] = sizes[op_cell(op)];
    }
    free(sizes);
    return live;
}

static const char *shortage_cause(const struct scene *scene, uint64_t live)
{
    enum { ENOUGH_TO_BEGIN = 1 << 20 };
    const struct fault *fault = scene->fault;
    if (live + scene->request >= (fault->heap_size + fault->value) / 2)
        return "The heap is mostly payload, so this trace needs a higher --heap-limit.";
    if (scene->failure->stage != STAGE_INIT && scene->failure->op != 0)
        return "Most of the heap holds no payload: freed blocks are not being reused, or not "
               "merged with their neighbours, or lie too far apart. With a higher --heap-limit, "
               "`mdriver explain` tells which.";
    return scene->pairing->plan->heap_limit < ENOUGH_TO_BEGIN
               ? "The limit is less than the allocator takes to begin with."
               : "It ran out before its first block: it grows the heap in a loop, or by far too "
                 "much.";
}

static const char *misalignment_cause(const struct scene *scene)
{
    enum { USUAL_MOST = 16 };
    uint64_t alignment = scene->fault->value;
    if (alignment > USUAL_MOST && alignment > scene->pairing->plan->alignment &&
        scene->failure->op != NO_OP &&
        op_kind(scene->trace->ops[scene->failure->op]) == OP_MEMALIGN)
        return "The request itself asks for that alignment.";
    return "The padding before the first block, and every block's size, must keep each payload "
           "aligned; if the course asks for less, set --alignment.";
}

static struct fault_words no_memory(const struct scene *scene)
{
    const struct fault *fault = scene->fault;
    const char *what = fault->kind == FAULT_INIT ? SAY("%s reported failure", scene->function)
                                                 : SAY("%s returned NULL for %" PRIu64 " bytes",
                                                       scene->function, scene->request);
    bool static_heap = fault->heap_size == scene->pairing->buffer.size && fault->heap_size;
    if (static_heap || scene->pairing->subject->kind != SUBJECT_MEMLIB)
        return (struct fault_words){.message = what};
    if (failure_is_at_largest_heap(scene->failure, scene->pairing))
        return (struct fault_words){
            .message = SAY("out of memory: %s, as this allocator's largest heap is %s", what,
                           size_text(scene->pairing->subject->largest_heap).text)};
    if (!fault->value)
        return (struct fault_words){
            .message = SAY("%s, though mem_sbrk never failed", what),
            .cause =
                fault->kind == FAULT_INIT
                    ? "It must return 0 on success, or true if it is declared bool."
                    : "When no free block fits, the heap has to grow by at least the request."};
    if (fault->value > INT64_MAX || (fault->value > INT32_MAX && fault->value > 4 * scene->request))
        return (struct fault_words){
            .message =
                SAY("%s after asking mem_sbrk for %" PRId64 " bytes", what, (int64_t)fault->value),
            .cause = "The amount to grow by is negative, or was worked out from a damaged size."};

    uint64_t live =
        scene->failure->op == NO_OP ? 0 : payload_before(scene->trace, scene->failure->op);
    return (struct fault_words){
        .message = SAY("out of memory: %s, with %" PRIu64 " bytes live and a heap limit of %s",
                       what, live, size_text(scene->pairing->plan->heap_limit).text),
        .evidence = SAY("heap: %" PRIu64 " bytes, and mem_sbrk refused %" PRIu64 " more",
                        fault->heap_size, fault->value),
        .cause = shortage_cause(scene, live)};
}

static struct fault_words outside(const struct scene *scene)
{
    static const char *const regions[] = {"", ", in static data", ", on the stack",
                                          ", in memory from libc's malloc"};
    const struct fault *fault = scene->fault;
    uint64_t offset = fault->address - fault->heap_start;
    if (offset <= fault->heap_size)
        return (struct fault_words){
            .message = SAY("the payload from %s runs %" PRIu64 " bytes past the end of the heap",
                           scene->function, offset + scene->request - fault->heap_size),
            .evidence = SAY("payload: at %s; the heap has %" PRIu64 " bytes",
                            where(scene, fault->address), fault->heap_size),
            .cause =
                "The heap grew by less than the block needs, or a free block's size is wrong."};
    bool known = fault->value > REGION_UNKNOWN && fault->value < COUNT_OF(regions);
    bool truncated = fault->address >> 32 == 0 && fault->heap_start >> 32 != 0;
    return (struct fault_words){
        .message = SAY("the payload from %s is outside the heap%s", scene->function,
                       regions[known ? fault->value : 0]),
        .evidence = SAY("payload: at 0x%" PRIx64 "; the heap starts at 0x%" PRIx64
                        " and has %" PRIu64 " bytes",
                        fault->address, fault->heap_start, fault->heap_size),
        .cause = known       ? "All blocks must come from mem_sbrk."
                 : truncated ? "A pointer was kept in 32 bits and lost its upper half."
                             : "The address was worked out from a damaged size or link."};
}

static struct fault_words overlap(const struct scene *scene, bool collector)
{
    const struct fault *fault = scene->fault;
    uint64_t size = op_size(scene->trace->ops[fault->block], scene->trace->operands);
    bool same = fault->address == fault->block_address,
         before = fault->address < fault->block_address;
    bool encloses = before && fault->address + scene->request >= fault->block_address + size;
    const char *verb = same       ? "has the same address as"
                       : encloses ? "overlaps and encloses"
                                  : "overlaps";
    return (struct fault_words){
        .message = SAY("the payload from %s %s %s", scene->function, verb, victim_and_line(scene)),
        .evidence =
            SAY("payload: %" PRIu64 " bytes at %s", scene->request, where(scene, fault->address)),
        .cause = collector ? "The collector reclaimed a block that is still reachable."
                 : same
                     ? "A block that was handed out is still marked free, or still on a free list."
                 : before ? "The free block that was chosen is smaller than the request, or than "
                            "its header says."
                          : "The earlier block is smaller than was asked for, or a part of it was "
                            "split off or merged as free."};
}

static bool shrinks(const struct scene *scene)
{
    if (scene->failure->op == NO_OP)
        return false;
    struct op op = scene->trace->ops[scene->failure->op];
    return op_kind(op) == OP_REALLOC && scene->request < scene->trace->operands[op.argument].detail;
}

static struct fault_words wrong_byte(const struct scene *scene, bool collector)
{
    const struct fault *fault = scene->fault;
    if (fault->block == NO_OP)
        return (struct fault_words){.message = "realloc lost the block's data"};
    struct fault_words words = {
        .evidence = SAY("first wrong byte: byte %" PRIu64 " of the payload, at %s, is 0x%02" PRIx64
                        " and should be 0x%02" PRIx64,
                        fault->value, where(scene, fault->address), fault->found, fault->expected)};
    uint64_t size = op_size(scene->trace->ops[fault->block], scene->trace->operands);
    if (fault->kind == FAULT_NOT_ZERO) {
        words.message =
            SAY("the block from %s is not zero at byte %" PRIu64, scene->function, fault->value);
        words.cause =
            op_kind(scene->trace->ops[fault->block]) == OP_MALLOC_SLOTS
                ? "A new block's slots must start as NULL."
                : "Neither reused blocks nor new heap memory are zero until they are cleared.";
    } else if (failure_suggests_too_small(scene->failure, scene->trace)) {
        words.message = SAY("%s, allocated on line %lu, lost its bytes from %" PRIu64 " on in %s",
                            victim(scene), trace_line(scene->trace, fault->block), fault->value,
                            scene->function);
        words.cause = TOO_SMALL_CAUSE;
    } else if (fault->kind == FAULT_REALLOC_LOST) {
        words.message =
            SAY("%s (%" PRIu64 " to %" PRIu64 " bytes) lost the data of %s from byte %" PRIu64,
                scene->function, size, scene->request, victim(scene), fault->value);
        words.cause = fault->value >= 2 * sizeof(void *)
                          ? "It copies too few bytes: it has to keep the smaller of the two sizes."
                          : "It does not copy the payload, or frees the old block (and so writes "
                            "links into it) before it copies.";
    } else {
        words.message = SAY("%s changed live %s from byte %" PRIu64, scene->function, victim(scene),
                            fault->value);
        words.cause = collector ? "The collector reclaimed, or wrote into, a block that is still "
                                  "reachable."
                      : shrinks(scene)
                          ? "It copied more bytes than the smaller block holds, or split the old "
                            "one at the wrong address."
                          : "A tag or a list link was written at the wrong address, or this "
                            "block was taken for a free one.";
    }
    return words;
}

static struct fault_words beyond_heap(const struct scene *scene, uint64_t access)
{
    const struct fault *fault = scene->fault;
    const char *verb = access == ACCESS_READ    ? "read"
                       : access == ACCESS_WRITE ? "wrote"
                                                : "touched";
    if (fault->kind == FAULT_SIGNAL && fault->address < fault->heap_start)
        return (struct fault_words){
            .message = SAY("%s %s %" PRIu64 " bytes before the start of the heap", scene->function,
                           verb, fault->heap_start - fault->address),
            .cause =
                "The first block has no neighbour before it: a prologue has to stop the search."};
    uint64_t distance = fault->kind == FAULT_PAST_BREAK
                            ? fault->value
                            : fault->address - fault->heap_start - fault->heap_size;
    return (struct fault_words){
        .message = SAY("%s %s past the end of the heap, at the break + %" PRIu64, scene->function,
                       verb, distance),
        .evidence = SAY("access: at %s", where(scene, fault->address)),
        .cause = "Only memory that mem_sbrk has returned may be used: check the last block's size, "
                 "and where the epilogue goes."};
}

static bool holds_junk(uint64_t address)
{
    int junk_bytes = 0;
    for (; address; address >>= 8)
        junk_bytes += (address & 0xff) == JUNK_BYTE || (address & 0xff) == (uint8_t)~JUNK_BYTE;
    return junk_bytes >= 3;
}

static struct fault_words crash(const struct scene *scene)
{
    enum { NULL_PAGE = 4096 };
    const struct fault *fault = scene->fault;
    if (fault_is_near_heap(fault))
        return beyond_heap(scene, fault->access);
    if (fault->value == SIGABRT)
        return (struct fault_words){
            .message = *fault->text ? SAY("abort in %s: the assertion `%s` failed", scene->function,
                                          fault->text)
                                    : SAY("abort in %s", scene->function),
            .cause = "One of the allocator's own checks failed: the heap or the check is wrong."};
    if (fault->value == SIGKILL)
        return (struct fault_words){.message = SAY("killed in %s", scene->function),
                                    .cause = "The machine may have run out of memory."};
    if (fault->value != SIGSEGV && fault->value != SIGBUS)
        return (struct fault_words){
            .message = SAY("%s in %s", strsignal((int)(fault->value % NSIG)), scene->function)};
    uint64_t highest = scene->pairing->subject->m32 ? UINT32_MAX : UINT64_MAX;
    if (fault->address != NO_OFFSET &&
        (fault->address < NULL_PAGE || fault->address > highest - NULL_PAGE))
        return (struct fault_words){
            .message = SAY("NULL dereference in %s", scene->function),
            .evidence = SAY("access: at %s", where(scene, fault->address)),
            .cause = "A NULL argument, or the NULL at the end of a list, was used as a block."};
    if (fault->stack_overflow)
        return (struct fault_words){
            .message = SAY("stack overflow in %s", scene->function),
            .cause = "A function calls itself without getting any further, has local variables of "
                     "several MiB, or runs past the end of a local array."};
    bool truncated = fault->address - (uint32_t)fault->heap_start <= fault->heap_size &&
                     fault->heap_start >> 32 != 0;
    return (struct fault_words){
        .message = SAY("segmentation fault in %s", scene->function),
        .evidence = fault->address == NO_OFFSET
                        ? "access: through a pointer that holds junk"
                        : SAY("access: at %s; the heap has %" PRIu64 " bytes",
                              where(scene, fault->address), fault->heap_size),
        .cause = truncated ? "A pointer was kept in 32 bits and lost its upper half."
                 : holds_junk(fault->address)
                     ? "The address is made of the junk that new heap memory holds, so a size or a "
                       "link was read from bytes that were never written."
                     : "A size or a link was read from bytes that do not hold one, such as a "
                       "payload or memory that was never written."};
}

static struct fault_words stopped(const struct scene *scene)
{
    const struct fault *fault = scene->fault;
    switch (fault->kind) {
    case FAULT_HANG:
        return (struct fault_words){
            .message = SAY("%s did not return", scene->function),
            .cause = "A loop never ends: a free list has a cycle, a walk does not advance, or a "
                     "block has size 0."};
    case FAULT_TIMEOUT:
        return (struct fault_words){
            .message =
                SAY("one replay took more than the timeout of %g s", scene->pairing->plan->timeout),
            .cause = "The allocator is too slow for this trace; --timeout gives it longer."};
    case FAULT_MEMORY:
        return (struct fault_words){.message = SAY("out of memory: it touched more than %s",
                                                   size_text(session_memory_limit()).text)};
    case FAULT_EXIT:
        return (struct fault_words){
            .message = SAY("%s called exit(%" PRIu64 ")", scene->function, fault->value),
            .cause = "An allocator must return, with NULL if it cannot meet the request."};
    case FAULT_IMPOSSIBLE:
        return (struct fault_words){.message =
                                        SAY("the worker reported an impossible %s", fault->text),
                                    .cause = "The allocator wrote over the driver's own memory."};
    default:
        return (struct fault_words){.message = SAY("it cannot be loaded: %s", fault->text)};
    }
}

struct fault_words fault_words(const struct pairing *pairing, const struct failure *failure,
                               struct arena *arena)
{
    const struct trace *trace = pairing->trace;
    const struct fault *fault = &failure->fault;
    bool asks = failure->op != NO_OP && op_allocates(trace->ops[failure->op]);
    const struct scene *scene =
        &(struct scene){pairing,
                        trace,
                        failure,
                        fault,
                        failure_function(pairing, failure),
                        asks ? op_size(trace->ops[failure->op], trace->operands) : 0,
                        arena};
    switch (fault->kind) {
    case FAULT_INIT:
    case FAULT_NULL:
        return no_memory(scene);
    case FAULT_MISALIGNED:
        return (struct fault_words){.message = SAY("the payload from %s, at 0x%" PRIx64
                                                   ", is not %" PRIu64 "-byte aligned",
                                                   scene->function, fault->address, fault->value),
                                    .cause = misalignment_cause(scene)};
    case FAULT_OUTSIDE:
        return outside(scene);
    case FAULT_OVERLAP:
        return overlap(scene, failure->in_collector);
    case FAULT_CHANGED:
    case FAULT_REALLOC_LOST:
    case FAULT_NOT_ZERO:
        return wrong_byte(scene, failure->in_collector);
    case FAULT_REFERENCES:
        return (struct fault_words){
            .message =
                SAY("%s changed the references in %s", scene->function, victim_and_line(scene)),
            .cause = "A block that is still reachable was reclaimed or written into."};
    case FAULT_RECLAIMED:
        return (struct fault_words){
            .message = fault->block == NO_OP
                           ? SAY("gc reclaimed %" PRIu64 " reachable blocks", fault->value)
                           : SAY("gc reclaimed reachable %s", victim(scene)),
            .cause = "Marking missed a root or a slot."};
    case FAULT_PAST_BREAK:
        return beyond_heap(scene, ACCESS_WRITE);
    case FAULT_FOREIGN:
        return (struct fault_words){
            .message = SAY("%s calls %.20s, whose memory is outside the heap", scene->function,
                           fault->text),
            .cause = "Blocks and their bookkeeping must all come from mem_sbrk."};
    case FAULT_CHECKER:
        return (struct fault_words){
            .message = SAY("the allocator's own checker reports damage after %s", scene->function)};
    case FAULT_TAGS:
        return tag_words(pairing, failure, arena);
    case FAULT_SIGNAL:
        return crash(scene);
    default:
        return stopped(scene);
    }
}
