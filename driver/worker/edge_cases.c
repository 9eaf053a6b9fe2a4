#include "driver/worker/edge_cases.h"

#include <stdio.h>

#include "driver/worker/payload.h"
#include "memlib.h"
#include "memlib_control.h"

enum { ROOM = 1 << 18, SOME_BYTES = 200 };

/* Each case returns what went wrong, or NULL. */

static bool in_heap(const struct rig *rig, const void *payload, size_t size)
{
    size_t offset = (uintptr_t)payload - (uintptr_t)rig_heap_start(rig);
    return offset <= rig_heap_size(rig) && size <= rig_heap_size(rig) - offset;
}

static const char *still_works(const struct rig *rig)
{
    return in_heap(rig, rig->allocator.calls.allocate(SOME_BYTES), SOME_BYTES)
               ? NULL
               : "the next small request failed";
}

static const char *size_zero(const struct rig *rig)
{
    void *payload = rig->allocator.calls.allocate(0);
    if (payload && !in_heap(rig, payload, 0))
        return "it returned a pointer outside the heap";
    if (payload)
        rig->allocator.calls.release(payload);
    return still_works(rig);
}

static const char *free_null(const struct rig *rig)
{
    rig->allocator.calls.release(NULL);
    return still_works(rig);
}

static const char *largest_size(const struct rig *rig)
{
    /* Each wraps to a small size in another way of adding a header and rounding up. */
    static const size_t shortfalls[] = {0, 7, 15, 31, 4095};
    for (size_t i = 0; i < sizeof shortfalls / sizeof *shortfalls; i++)
        if (rig->allocator.calls.allocate(rig->allocator.calls.largest_request - shortfalls[i]))
            return "it returned a block, so the size overflowed; expected NULL";
    return still_works(rig);
}

static const char *calloc_overflow(const struct rig *rig)
{
    size_t count = rig->allocator.calls.largest_request / 16 + 2;
    if (rig->allocator.calls.allocate_zeroed(count, 16))
        return "it returned a block, so the product overflowed; expected NULL";
    return still_works(rig);
}

static const char *realloc_null(const struct rig *rig)
{
    return in_heap(rig, rig->allocator.calls.resize(NULL, SOME_BYTES), SOME_BYTES)
               ? NULL
               : "it did not return a new block";
}

static const char *failed_realloc(const struct rig *rig)
{
    const struct mdriver_adapter *calls = &rig->allocator.calls;
    struct block block = {.start = calls->allocate(SOME_BYTES), .size = SOME_BYTES};
    if (!in_heap(rig, block.start, block.size))
        return "the first small request failed";
    payload_fill(&block, 0);
    if (calls->resize(block.start, rig_heap_size(rig) + 2 * ROOM))
        return "it returned a block larger than the heap; expected NULL";
    if (payload_first_change(&block, 0, block.size) != INTACT)
        return "it changed the old block, which must stay intact";
    return calls->allocate(SOME_BYTES) == block.start ? "it freed the old block" : NULL;
}

static const char *heap_runs_out(const struct rig *rig)
{
    size_t size = rig_heap_size(rig) / 64 + 1000;
    for (size_t total = 0; total <= rig_heap_size(rig); total += size) {
        void *payload = rig->allocator.calls.allocate(size);
        if (!payload)
            return NULL;
        if (!in_heap(rig, payload, size))
            break;
    }
    return "it returned a block that the heap has no room for; expected NULL";
}

void edge_case_try(struct rig *rig, size_t index)
{
    const struct mdriver_adapter *calls = &rig->allocator.calls;
    bool manual = !rig->allocator.collect;
    const struct {
        const char *name;
        const char *(*try)(const struct rig *rig);
        bool applies;
    } cases[] = {
        {"malloc(0)", size_zero, manual},
        {"free(NULL)", free_null, manual},
        {"malloc(SIZE_MAX)", largest_size, true},
        {"calloc that overflows", calloc_overflow, calls->allocate_zeroed != NULL},
        {"realloc(NULL, n)", realloc_null, calls->resize != NULL},
        {"realloc that fails", failed_realloc, manual && calls->resize},
        {"the heap runs out", heap_runs_out, manual},
    };
    struct report *report = rig->report;
    report->edge_case_count = sizeof cases / sizeof *cases;
    report->edge_case_name[0] = '\0';
    if (index >= report->edge_case_count || !cases[index].applies)
        return;

    mem_set_limit(SIZE_MAX);
    rig_begin_replay(rig);
    mem_set_limit(mem_heapsize() + ROOM);
    snprintf(report->edge_case_name, sizeof report->edge_case_name, "%s", cases[index].name);
    report->stage = STAGE_UNTRACKED_OP;
    const char *problem = cases[index].try(rig);
    report->edge_case_passed = !problem;
    snprintf(report->edge_case_outcome, sizeof report->edge_case_outcome, "%s",
             problem ? problem : "ok");
}
