#include "driver/worker/rig.h"

#include <errno.h>
#include <sys/mman.h>

#include "driver/worker/fault.h"
#include "memlib.h"
#include "memlib_control.h"

static void *map(uint64_t count, size_t size, int protection, int flags, int file)
{
    void *table = MAP_FAILED;
    if (count < SIZE_MAX / size)
        table = mmap(NULL, (size_t)(count ? count : 1) * size, protection, flags, file, 0);
    if (table == MAP_FAILED)
        fault_with_text(FAULT_MACHINE, "too little memory for the worker's tables");
    return table;
}

void *table_new(uint64_t count, size_t size)
{
    return map(count, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
               -1);
}

static void find_leftovers(struct rig *rig)
{
    size_t cell_count = (size_t)rig->job->cell_count;
    bool *held = table_new(cell_count + 1, sizeof *held);
    for (size_t i = 0; i < rig->op_count; i++) {
        struct op op = rig->ops[i];
        if (op_kind(op) == OP_DROP)
            held[op.argument] = true;
        if (op_allocates(op) || op_releases(op) || op_kind(op) == OP_DROP)
            held[op_cell(op)] = op_allocates(op);
    }
    rig->leftovers = table_new(cell_count, sizeof *rig->leftovers);
    for (uint32_t cell = 0; cell < cell_count; cell++)
        if (held[cell])
            rig->leftovers[rig->leftover_count++] = cell;
    munmap(held, cell_count + 1);
}

void rig_open(struct rig *rig, struct shared_page *page)
{
    const struct job *job = &page->job;
    *rig = (struct rig){
        .job = job,
        .report = &page->report,
        .owns_heap = job->heap_kind != HEAP_MEMLIB,
        .op_count = (size_t)job->op_count,
        .ops = map(job->op_count, sizeof(struct op), PROT_READ, MAP_PRIVATE, OPS_FILE),
        .operands =
            map(job->operand_count, sizeof(struct operands), PROT_READ, MAP_PRIVATE, OPERANDS_FILE),
        .log = map(job->op_count, sizeof(struct op_placement), PROT_READ | PROT_WRITE, MAP_SHARED,
                   LOG_FILE),
        .cells = table_new(job->cell_count + 1, sizeof(void *)),
    };
    find_leftovers(rig);
}

void rig_begin_replay(struct rig *rig)
{
    const struct allocator *allocator = &rig->allocator;
    rig->report->replay++;
    rig->report->stage = STAGE_INIT;
    if (allocator->calls.restore_statics)
        image_restore(&rig->image);
    mem_reset_brk();
    if (allocator->calls.init && allocator->calls.init() < 0)
        fault_raise((struct fault){.kind = FAULT_INIT, .value = (uint64_t)mem_refused_request()});
    if (allocator->set_roots)
        allocator->set_roots(rig->cells, (size_t)rig->job->root_count);
}

void rig_end_replay(struct rig *rig)
{
    const struct allocator *allocator = &rig->allocator;
    rig->report->stage = STAGE_BETWEEN;
    if (allocator->collect) {
        for (size_t i = 0; i < rig->leftover_count; i++)
            rig->cells[rig->leftovers[i]] = NULL;
        if (rig->owns_heap)
            allocator->collect();
    } else if (rig->owns_heap) {
        for (size_t i = 0; i < rig->leftover_count; i++)
            allocator->calls.release(rig->cells[rig->leftovers[i]]);
    }
}

char *rig_heap_start(const struct rig *rig)
{
    return rig->allocator.calls.heap_is_static ? rig->image.base + rig->job->buffer_offset
                                               : mem_heap_lo();
}

size_t rig_heap_size(const struct rig *rig)
{
    return rig->allocator.calls.heap_is_static ? (size_t)rig->job->buffer_size : mem_heapsize();
}

void *rig_resize_by_copy(const struct rig *rig, void *old, size_t old_size, size_t size)
{
    const struct mdriver_adapter *calls = &rig->allocator.calls;
    void *payload = calls->allocate(size);
    if (payload && old) {
        memmove(payload, old, old_size < size ? old_size : size);
        if (!rig->allocator.collect)
            calls->release(old);
    }
    return payload;
}

void rig_resize_to_zero(const struct rig *rig, void *old)
{
    const struct mdriver_adapter *calls = &rig->allocator.calls;
    if (!calls->resize) {
        calls->release(old);
        return;
    }
    /* A malloc library may answer with an empty block, which would pile up over the replays. */
    void *empty = calls->resize(old, 0);
    if (empty && rig->owns_heap)
        calls->release(empty);
}

void *rig_allocate_and_clear(const struct rig *rig, size_t size)
{
    void *payload = rig->allocator.calls.allocate(size);
    return payload ? memset(payload, 0, size) : NULL;
}

void *rig_allocate_aligned(const struct rig *rig, size_t alignment, size_t size)
{
    const struct mdriver_adapter *calls = &rig->allocator.calls;
    if (calls->allocate_aligned)
        return calls->allocate_aligned(alignment, size);
    /* Room for an aligned payload somewhere inside. The replay has no need to find it. */
    size_t slack = alignment > rig->alignment ? alignment - rig->alignment : 0;
    return size <= SIZE_MAX - slack ? calls->allocate(size + slack) : NULL;
}
