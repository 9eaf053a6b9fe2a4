#include "driver/worker/check.h"

#include "driver/worker/breakpoint.h"
#include "driver/worker/fault.h"
#include "driver/worker/fresh_memory.h"
#include "driver/worker/resident.h"
#include "driver/worker/stale_globals.h"
#include "driver/worker/tag_audit.h"
#include "memlib.h"

enum { MEMORY_READINGS = 32, OPS_TO_LEARN_TAGS = 256 };

struct check {
    struct rig *rig;
    struct ledger *ledger;
    const struct worker_request *request;
    bool payloads, collecting;
    uintptr_t digest;
    uint64_t resident_before;
    struct tag_audit audit;
};

static struct fault wrong_byte(enum fault_kind kind, const struct block *block, size_t offset)
{
    struct fault fault = fault_in_block(kind, block);
    fault.value = offset;
    fault.address = (uintptr_t)(block->start + offset);
    fault.found = block->start[offset];
    fault.expected = kind == FAULT_NOT_ZERO ? 0 : payload_expected(block, offset);
    return fault;
}

static void expect_bytes(enum fault_kind kind, const struct block *block, size_t offset)
{
    if (offset != INTACT)
        fault_raise(wrong_byte(kind, block, offset));
}

static void expect_intact(const struct block *block, size_t from)
{
    if (block->slots && !references_intact(block))
        fault_raise(fault_in_block(FAULT_REFERENCES, block));
    expect_bytes(FAULT_CHANGED, block, payload_first_change(block, from, block->size));
}

/* Carries the old block's bytes over, and checks those that the call had to keep. */
static void check_resized(struct block *block, struct block old)
{
    enum { NEAR_AN_END = 256 };
    size_t kept = old.size < block->size ? old.size : block->size;
    bool moved = block->start != old.start;
    block->phase = old.phase;
    old.start = block->start;
    /* Bytes that stayed in place are checked when the block is freed, so growth stays linear. */
    bool whole = moved || kept <= 2 * NEAR_AN_END;
    size_t lost = payload_first_change(&old, 0, whole ? kept : NEAR_AN_END);
    if (lost == INTACT && !whole)
        lost = payload_first_change(&old, kept - NEAR_AN_END, kept);
    if (lost != INTACT) {
        struct fault fault = wrong_byte(FAULT_REALLOC_LOST, &old, lost);
        fault.moved = moved;
        fault_raise(fault);
    }
    payload_fill(block, kept);
}

static void touch_pages(const struct block *block)
{
    enum { PAGE = 4096 };
    for (size_t offset = PAGE; offset < block->size; offset += PAGE)
        *(volatile unsigned char *)(block->start + offset) = block->start[offset];
}

static void check_allocation(struct check *check, size_t index)
{
    struct rig *rig = check->rig;
    struct op op = rig->ops[index];
    uint64_t size = op_size(op, rig->operands);
    struct block old = {0};
    if (op_kind(op) == OP_REALLOC) {
        old = check->ledger->blocks[op_cell(op)];
        if (check->payloads && size < old.size)
            expect_intact(&old, (size_t)size);
        ledger_remove(check->ledger, op_cell(op));
    }

    void *payload = size <= rig->allocator.calls.largest_request ? rig_allocate(rig, op) : NULL;
    struct block *block = ledger_enter(check->ledger, index, payload);
    rig->cells[op_cell(op)] = payload;
    check->digest = digest_add(check->digest, payload);
    if (!check->payloads)
        return;

    if (op_kind(op) == OP_REALLOC) {
        check_resized(block, old);
    } else {
        size_t zeroed = op_kind(op) == OP_CALLOC ? block->size : block->slots * sizeof(void *);
        if (zeroed)
            expect_bytes(FAULT_NOT_ZERO, block, payload_first_nonzero(block, zeroed));
        block->phase = payload_phase(index);
        payload_fill(block, 0);
    }
    if (check->request->measure_memory && block->size > PAYLOAD_CHECKED_WHOLE)
        touch_pages(block);
}

static void check_collection(const struct check *check)
{
    const struct allocator *allocator = &check->rig->allocator;
    const struct ledger *ledger = check->ledger;
    struct report *report = check->rig->report;
    struct gc_stats stats = {0};
    allocator->get_stats(&stats);

    /* An empty block may be NULL, and then is in nobody's count. */
    uint64_t reachable = 0;
    for (size_t cell = 0; cell < ledger->cell_count; cell++)
        reachable += ledger->blocks[cell].live && ledger->blocks[cell].start;
    for (size_t cell = 0; allocator->is_live && cell < ledger->cell_count; cell++) {
        const struct block *block = &ledger->blocks[cell];
        report->heartbeat++;
        if (block->live && block->start && !allocator->is_live(block->start))
            fault_raise(fault_in_block(FAULT_RECLAIMED, block));
    }
    if (stats.blocks_in_use < reachable)
        fault_raise((struct fault){
            .kind = FAULT_RECLAIMED, .block = NO_OP, .value = reachable - stats.blocks_in_use});
    if (!report->surviving_garbage)
        report->garbage_op = report->op;
    if (stats.blocks_in_use - reachable > report->surviving_garbage)
        report->surviving_garbage = stats.blocks_in_use - reachable;
}

static void check_op(struct check *check, size_t index)
{
    struct rig *rig = check->rig;
    struct op op = rig->ops[index];
    struct block *block = &check->ledger->blocks[op_cell(op)];
    if (op_allocates(op)) {
        check_allocation(check, index);
        return;
    }
    if (op_releases(op)) {
        if (check->payloads)
            expect_intact(block, 0);
        ledger_remove(check->ledger, op_cell(op));
    } else if (op_kind(op) == OP_DROP) {
        ledger_move(check->ledger, op_cell(op), op.argument);
    } else if (op_kind(op) == OP_STORE) {
        block->references ^= reference_digest(block, (size_t)rig->operands[op.argument].size);
    }
    rig_apply(rig, op, check->collecting);
    if (op_kind(op) == OP_STORE)
        block->references ^= reference_digest(block, (size_t)rig->operands[op.argument].size);
    else if (op_kind(op) == OP_COLLECT && check->collecting && !rig->owns_heap)
        check_collection(check);
}

static void sweep(struct check *check)
{
    struct rig *rig = check->rig;
    const struct ledger *ledger = check->ledger;
    for (size_t cell = 0, left = check->payloads ? ledger->live_count : 0; left > 0; cell++)
        if (ledger->blocks[cell].live) {
            expect_intact(&ledger->blocks[cell], 0);
            rig->report->heartbeat++;
            left--;
        }
    if (!rig->owns_heap)
        fresh_memory_verify();
    if (check->request->call_checker && rig->allocator.calls.check) {
        rig->report->stage = STAGE_CHECKER;
        if (!rig->allocator.calls.check())
            fault_raise((struct fault){.kind = FAULT_CHECKER});
        rig->report->stage = STAGE_OP;
    }
}

static uint64_t heap_used(const struct rig *rig, const struct ledger *ledger)
{
    return rig->allocator.calls.heap_is_static ? ledger->highest : mem_heapsize();
}

static void raise_peak_heap(struct report *report, uint64_t heap)
{
    report->peak_heap = heap > report->peak_heap ? heap : report->peak_heap;
}

/* Damage to the tags can heal between two sweeps, so a first look follows each op while it can. */
static void audit_tags(struct check *check, size_t index, bool due)
{
    const struct worker_request *request = check->request;
    struct tag_audit *audit = &check->audit;
    bool watching = request->watch_globals && index >= request->sweep_from;
    if (due || watching || index < OPS_TO_LEARN_TAGS ||
        (request->sweep_from == 0 && audit->blocks_visited < AUDIT_BUDGET))
        tag_audit(audit, check->ledger);
    if (watching && index > request->sweep_from && audit->chain_before)
        stale_globals_find(&check->rig->image, audit->chain_before, audit->chain,
                           request->mended_global);
}

/* All that a request can add to the plain checks. */
static void observe(struct check *check, size_t index)
{
    struct rig *rig = check->rig;
    const struct worker_request *request = check->request;
    bool due = request->sweep_stride && index >= request->sweep_from &&
               ((index - request->sweep_from) % request->sweep_stride == 0 ||
                index + 1 == request->stop_before);
    if (due)
        sweep(check);
    if (request->audit_tags)
        audit_tags(check, index, due);
    if (due)
        rig->report->clean_ops = index + 1;

    if (request->log_placements) {
        struct op op = rig->ops[index];
        char *payload = op_allocates(op) ? rig->cells[op_cell(op)] : NULL;
        ((struct op_placement *)rig->log)[index] = (struct op_placement){
            payload ? (uintptr_t)payload - (uintptr_t)rig_heap_start(rig) : NO_OFFSET,
            heap_used(rig, check->ledger)};
    }
    if (request->measure_memory &&
        (index == rig->job->peak_op ||
         (rig->op_count - 1 - index) % (rig->op_count / MEMORY_READINGS + 1) == 0)) {
        uint64_t resident = resident_bytes();
        if (resident > check->resident_before)
            raise_peak_heap(rig->report, resident - check->resident_before);
    }
}

static void begin(struct check *check)
{
    struct rig *rig = check->rig;
    const struct worker_request *request = check->request;
    struct report *report = rig->report;
    ledger_clear(check->ledger);
    if (request->restore_statics)
        image_restore(&rig->image);
    if (request->measure_memory) {
        /* The worker's own tables must be resident before the count starts. */
        memset(check->ledger->blocks, 0, check->ledger->cell_count * sizeof(struct block));
        memset(rig->cells, 0, check->ledger->cell_count * sizeof(void *));
        check->resident_before = resident_bytes();
    }
    if (!rig->owns_heap)
        fresh_memory_watch(request->zeroed_heap ? 0 : JUNK_BYTE, report);

    rig_begin_replay(rig);
    if (!rig->owns_heap)
        fresh_memory_guard_start();
    report->initial_heap = heap_used(rig, check->ledger);
    report->clean_ops = 0;
    if (request->compare_statics && report->replay == 1)
        image_save(&rig->image, rig->image.after_first_init);
    else if (request->compare_statics)
        report->stale_count =
            image_changed_words(&rig->image, report->stale_words, MOST_STALE_WORDS);
}

static void report_figures(const struct check *check)
{
    const struct rig *rig = check->rig;
    struct report *report = rig->report;
    if (!rig->owns_heap)
        raise_peak_heap(report, heap_used(rig, check->ledger));
    if (report->replay > 1)
        return;
    if (rig->owns_heap && rig->allocator.own_heap_size)
        report->peak_heap = rig->allocator.own_heap_size();
    if (check->collecting) {
        struct gc_stats stats = {0};
        rig->allocator.get_stats(&stats);
        report->collections = stats.collections;
        report->bytes_reclaimed = stats.bytes_reclaimed;
    }
}

/*
 * Random lifetimes make each op miss the cache twice: on its entry, and then on its payload. Unless
 * this is inlined, gcc sees no effect in it and drops the call.
 */
static inline __attribute__((always_inline)) void prefetch_ahead(const struct check *check,
                                                                 size_t index)
{
    enum { DISTANCE = 8 };
    const struct op *ops = check->rig->ops;
    if (index + 2 * DISTANCE >= check->rig->op_count)
        return;
    __builtin_prefetch(&check->ledger->blocks[op_cell(ops[index + 2 * DISTANCE])]);
    __builtin_prefetch(&check->rig->cells[op_cell(ops[index + 2 * DISTANCE])]);
    const struct block *block = &check->ledger->blocks[op_cell(ops[index + DISTANCE])];
    uintptr_t start = (uintptr_t)block->start;
    __builtin_prefetch((void *)start);
    __builtin_prefetch((void *)(start + (block->size > CACHE_LINE ? CACHE_LINE : 0)));
    __builtin_prefetch((void *)(start + block->size));
}

uintptr_t check_replay(struct rig *rig, struct ledger *ledger, const struct worker_request *request)
{
    struct check check = {.rig = rig,
                          .ledger = ledger,
                          .request = request,
                          .audit.failing_op = request->failing_op,
                          .payloads = !request->placement_only,
                          .collecting = rig->allocator.collect != NULL};
    struct report *report = rig->report;
    bool observed = request->sweep_stride || request->audit_tags || request->log_placements ||
                    request->measure_memory;
    size_t end = request->stop_before ? (size_t)request->stop_before : rig->op_count;

    begin(&check);
    size_t stop = report->replay == rig->job->stop_replay ? (size_t)rig->job->stop_op : SIZE_MAX;
    report->op = 0;
    report->stage = STAGE_OP;
    for (size_t index = 0; index < end; index++) {
        report->op = index;
        if (index == stop)
            before_the_failing_op(report);
        prefetch_ahead(&check, index);
        check_op(&check, index);
        if (observed)
            observe(&check, index);
    }
    sweep(&check);
    if (!rig->owns_heap)
        fresh_memory_stop();
    report_figures(&check);
    if (end == rig->op_count)
        rig_end_replay(rig);
    return check.digest;
}

void check_addresses(struct rig *rig, struct ledger *ledger, void *const *addresses)
{
    ledger_clear(ledger);
    rig->report->stage = STAGE_OP;
    for (size_t index = 0; index < rig->op_count; index++) {
        struct op op = rig->ops[index];
        rig->report->op = index;
        if (op_releases(op))
            ledger_remove(ledger, op_cell(op));
        if (op_allocates(op))
            ledger_enter(ledger, index, *addresses++);
        if (op_kind(op) == OP_DROP)
            ledger_move(ledger, op_cell(op), op.argument);
    }
    raise_peak_heap(rig->report, heap_used(rig, ledger));
}
