#include "driver/worker/stopwatch.h"

#include <errno.h>

#include "driver/base/clock.h"
#include "driver/worker/check.h"
#include "driver/worker/fault.h"
#include "driver/worker/work_counter.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { LONGEST_SAMPLE_NANOSECONDS = 2000000, LEAST_WAIT_NANOSECONDS = 50000 };

static uint64_t now(void)
{
    return clock_nanoseconds(CLOCK_MONOTONIC);
}

void stopwatch_open(struct stopwatch *stopwatch, struct rig *rig, struct ledger *ledger)
{
    *stopwatch = (struct stopwatch){
        .rig = rig,
        .ledger = ledger,
        .addresses = table_new(rig->op_count, sizeof(void *)),
        .collector_ops = table_new(rig->op_count, sizeof(struct op)),
        .let_go = table_new(rig->op_count, sizeof(uint32_t)),
    };
}

/* A realloc that skips its copy returns the right address, so one byte is followed through it. */
ALWAYS_INLINE void *resize_with_probe(const struct rig *rig, unsigned char *old, uint32_t index)
{
    size_t size = (size_t)rig->operands[index].size, old_size = (size_t)rig->operands[index].detail;
    size_t kept = size < old_size ? size : old_size;
    if (__builtin_expect(kept == 0, false))
        return rig_resize(rig, old, old_size, size);

    uint32_t random = index * UINT32_C(2654435761) + UINT32_C(0x80000000);
    size_t offset = (size_t)((uint64_t)(uint32_t)kept * random >> 32);
    unsigned char mark = old[offset] = (unsigned char)(rig->report->replay + index);
    unsigned char *payload = rig_resize(rig, old, old_size, size);
    if (payload && payload[offset] != mark)
        fault_raise((struct fault){.kind = FAULT_REALLOC_LOST, .block = NO_OP, .value = offset});
    return payload;
}

/*
 * Returns the digest, with the block that the op returned added to it and to the log. Each common
 * kind has a branch of its own, in which the switch of rig_allocate or rig_apply folds away.
 */
ALWAYS_INLINE uintptr_t step(const struct rig *rig, void **cells, struct op op, bool collecting,
                             uintptr_t digest, void ***log)
{
    void *payload;
    /* NOLINTBEGIN(bugprone-branch-clone) */
    if (op_kind(op) == OP_MALLOC) {
        payload = rig->allocator.calls.allocate(op.argument);
    } else if (!collecting && __builtin_expect(op_kind(op) == OP_FREE, true)) {
        rig->allocator.calls.release(cells[op_cell(op)]);
        return digest;
    } else if (collecting && op_kind(op) == OP_MALLOC_SLOTS) {
        struct operands request = rig->operands[op.argument];
        payload = rig->allocator.allocate_with_slots((size_t)request.size, (size_t)request.detail);
    } else if (!collecting && op_kind(op) == OP_CALLOC) {
        payload = rig_allocate(rig, op);
    } else if (!collecting && op_kind(op) == OP_FREE_NULL) {
        rig_apply(rig, op, collecting);
        return digest;
    } else if (op_kind(op) == OP_STORE) {
        rig_apply(rig, op, collecting);
        return digest;
    } else if (collecting && op_kind(op) == OP_FREE) {
        cells[op_cell(op)] = NULL;
        return digest;
    } else if (op_kind(op) == OP_DROP) {
        rig_apply(rig, op, collecting);
        return digest;
    } else if (op_kind(op) == OP_REALLOC) {
        payload = resize_with_probe(rig, cells[op_cell(op)], op.argument);
    } else if (op_allocates(op)) {
        payload = rig_allocate(rig, op);
    } else {
        rig_apply(rig, op, collecting);
        return digest;
    }
    /* NOLINTEND(bugprone-branch-clone) */
    cells[op_cell(op)] = payload;
    if (log)
        *(*log)++ = payload;
    return digest_add(digest, payload);
}

/* The one loop that every allocator, and libc, is timed in. */
ALWAYS_INLINE uintptr_t loop(const struct rig *rig, const struct op *op, size_t count,
                             bool collecting, const uint32_t *let_go, void ***log)
{
    uintptr_t digest = 0;
    void **cells = rig->cells;
    for (const struct op *end = op + count; op < end; op++) {
        digest = step(rig, cells, *op, collecting, digest, log);
        if (collecting)
            cells[*let_go++] = NULL;
    }
    return digest;
}

/*
 * A collector is not called when the program lets go of a block, so that needs no turn of the loop:
 * the op before it clears the root. After any other op the spare cell is cleared, to save a branch.
 */
static void list_collector_ops(struct stopwatch *stopwatch)
{
    const struct rig *rig = stopwatch->rig;
    uint32_t spare = (uint32_t)rig->job->cell_count;
    struct op *ops = stopwatch->collector_ops;
    uint32_t *let_go = stopwatch->let_go;
    size_t count = 0;
    for (size_t i = 0; i < rig->op_count; i++) {
        struct op op = rig->ops[i];
        if (op_is_implied(op, (uint32_t)rig->job->root_count))
            continue;
        bool lets_go = op_kind(op) == OP_FREE || op_kind(op) == OP_DROP;
        if (lets_go && count > 0 && let_go[count - 1] == spare) {
            let_go[count - 1] = op_cell(op);
        } else {
            ops[count] = lets_go ? op_make(OP_FREE, op_cell(op), 0) : op;
            let_go[count++] = spare;
        }
    }
    stopwatch->collector_op_count = count;
}

/* Each on its own and aligned, so that its cost does not shift with the code around it. */
#define TIMED_LOOP static __attribute__((noinline, aligned(64)))

/*
 * Workers that take turns on a core share its branch predictor, and lie at the same addresses. A
 * call that had another target in each would be slower, so each seat has its own copy of the loops.
 * The store of its number keeps the compiler from merging them.
 */
#define DEFINE_LOOPS(number)                                                                       \
    TIMED_LOOP uintptr_t manual_loop_##number(struct stopwatch *stopwatch)                         \
    {                                                                                              \
        const struct rig *rig = stopwatch->rig;                                                    \
        stopwatch->seat = number;                                                                  \
        return loop(rig, rig->ops, rig->op_count, false, NULL, NULL);                              \
    }                                                                                              \
    TIMED_LOOP uintptr_t collector_loop_##number(struct stopwatch *stopwatch)                      \
    {                                                                                              \
        stopwatch->seat = number;                                                                  \
        return loop(stopwatch->rig, stopwatch->collector_ops, stopwatch->collector_op_count, true, \
                    stopwatch->let_go, NULL);                                                      \
    }
#define NAME_LOOPS(number) {manual_loop_##number, collector_loop_##number},
#define EACH_SEAT(x) \
    x(0) x(1) x(2) x(3) x(4) x(5) x(6) x(7) x(8) x(9) x(10) x(11) x(12) x(13) x(14) x(15)

EACH_SEAT(DEFINE_LOOPS)
static uintptr_t (*const loops[][2])(struct stopwatch *) = {EACH_SEAT(NAME_LOOPS)};
_Static_assert(sizeof loops == SEAT_COUNT * sizeof *loops, "each seat is listed");

static uintptr_t replay(struct stopwatch *stopwatch)
{
    struct rig *rig = stopwatch->rig;
    bool collecting = rig->allocator.collect != NULL;
    rig_begin_replay(rig);
    rig->report->stage = STAGE_UNTRACKED_OP;
    if (!stopwatch->logging)
        return loops[stopwatch->seat % SEAT_COUNT][collecting](stopwatch);

    const struct op *ops = collecting ? stopwatch->collector_ops : rig->ops;
    size_t count = collecting ? stopwatch->collector_op_count : rig->op_count;
    void **log = stopwatch->addresses;
    return loop(rig, ops, count, collecting, stopwatch->let_go, &log);
}

/* The mean cost of reading the clock, leaving out readings that were interrupted. */
static uint64_t clock_picoseconds(struct report *report)
{
    enum { ROUNDS = 8, READINGS = 100 };
    for (int round = report->clock_picoseconds ? ROUNDS : 0; round < ROUNDS; round++) {
        uint64_t start = now(), end = start;
        for (int i = 0; i < READINGS; i++)
            end = now();
        uint64_t cost = (end - start) * 1000 / READINGS;
        if (round == 0 || cost < report->clock_picoseconds)
            report->clock_picoseconds = cost;
    }
    return report->clock_picoseconds;
}

/* Returns the nanoseconds that the replays took, or 0 if one did not match the checked replay. */
static uint64_t time_replays(struct stopwatch *stopwatch, uint64_t replays)
{
    struct rig *rig = stopwatch->rig;
    bool work_between =
        stopwatch->logging || (rig->owns_heap && (rig->leftover_count || rig->allocator.collect));
    uint64_t clock_cost = work_between ? replays * clock_picoseconds(rig->report) / 1000 : 0;
    uint64_t total = 0, start = now(), done = 0;
    /* libgc's collection between two replays can take a thousand times as long as they do. */
    uint64_t deadline = rig->owns_heap ? start + LONGEST_SAMPLE_NANOSECONDS : UINT64_MAX;
    do {
        uintptr_t digest = replay(stopwatch);
        if (work_between)
            total += now() - start;
        if (stopwatch->logging)
            check_addresses(rig, stopwatch->ledger, stopwatch->addresses);
        rig_end_replay(rig);
        if (!rig->owns_heap && !stopwatch->logging && digest != stopwatch->checked_digest)
            return 0;
        if (work_between)
            start = now();
    } while (++done < replays && start < deadline);
    total = work_between ? total * replays / done : now() - start;
    return total > clock_cost + replays ? total - clock_cost : replays;
}

static void prepare(struct stopwatch *stopwatch)
{
    const struct rig *rig = stopwatch->rig;
    if (rig->allocator.collect && !stopwatch->collector_op_count)
        list_collector_ops(stopwatch);
}

void stopwatch_time(struct stopwatch *stopwatch, uint64_t warm_ups, uint64_t replays)
{
    prepare(stopwatch);
    for (;; stopwatch->logging = true) {
        if (warm_ups && !time_replays(stopwatch, warm_ups))
            continue;
        uint64_t running = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID), passed = now();
        errno = 0;
        uint64_t nanoseconds = time_replays(stopwatch, replays);
        if (errno == ENOMEM && stopwatch->rig->job->heap_kind == HEAP_MALLOC)
            fault_raise((struct fault){.kind = FAULT_NULL});
        passed = now() - passed;
        running = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - running;
        /* Time spent waiting for a core is not the allocator's. */
        double share = running && running < passed ? (double)running / (double)passed : 1;
        stopwatch->rig->report->nanoseconds = (uint64_t)((double)nanoseconds * share);
        if (nanoseconds)
            return;
    }
}

void stopwatch_count_work(struct stopwatch *stopwatch)
{
    prepare(stopwatch);
    stopwatch->logging = true;
    uint64_t before = work_done();
    replay(stopwatch);
    stopwatch->rig->report->work = work_done() - before;
    check_addresses(stopwatch->rig, stopwatch->ledger, stopwatch->addresses);
    rig_end_replay(stopwatch->rig);
}

/* Grows while the worker waits for a core. */
static uint64_t time_off_core(void)
{
    return now() - clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

/* An interrupt or a page fault hits an op in one replay; what the allocator does hits it in all. */
void stopwatch_clock_ops(struct stopwatch *stopwatch, uint64_t replays)
{
    struct rig *rig = stopwatch->rig;
    struct op_duration *durations = rig->log;
    uint64_t (*collections)(void) = rig->allocator.collections;
    prepare(stopwatch);
    clock_picoseconds(rig->report);
    /* libgc's heap lasts, so it collects at other ops in each replay: one replay's must do. */
    bool pauses_move = collections && rig->owns_heap, replaces = true;
    for (uint64_t round = 0; round < replays; round++) {
        uint64_t waited = time_off_core();
        rig_begin_replay(rig);
        rig->report->stage = STAGE_OP;
        uint64_t collected = collections ? collections() : 0;
        for (size_t i = 0; i < rig->op_count; i++) {
            struct op op = rig->ops[i];
            rig->report->op = i;
            uint64_t start = now();
            step(rig, rig->cells, op, collections != NULL, 0, NULL);
            uint64_t taken = now() - start, before = collected;
            collected = collections ? collections() : 0;
            struct op_duration duration = {taken < UINT32_MAX ? (uint32_t)taken : UINT32_MAX,
                                           collected != before};
            bool comparable = !pauses_move || duration.collected == durations[i].collected;
            if (replaces || (comparable && duration.nanoseconds < durations[i].nanoseconds))
                durations[i] = duration;
        }
        replaces =
            replaces && pauses_move && (int64_t)(time_off_core() - waited) > LEAST_WAIT_NANOSECONDS;
        rig_end_replay(rig);
    }
}
