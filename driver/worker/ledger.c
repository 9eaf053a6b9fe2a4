#include "driver/worker/ledger.h"

#include <unistd.h>

#include "driver/worker/fault.h"
#include "memlib_control.h"

static uintptr_t libc_heap_start;

void ledger_open(struct ledger *ledger, const struct rig *rig, uint64_t heap_limit)
{
    *ledger = (struct ledger){.rig = rig, .cell_count = (size_t)rig->job->cell_count};
    ledger->blocks = table_new(ledger->cell_count + 1, sizeof *ledger->blocks);
    occupancy_open(&ledger->occupancy, heap_limit);
    libc_heap_start = (uintptr_t)sbrk(0);
}

void ledger_clear(struct ledger *ledger)
{
    for (uint32_t cell = 0; ledger->live_count > 0; cell++)
        if (ledger->blocks[cell].live)
            ledger_remove(ledger, cell);
    occupancy_set_alignment(&ledger->occupancy, ledger->rig->alignment);
    ledger->lowest = SIZE_MAX;
    ledger->highest = 0;
}

const struct block *ledger_find(const struct ledger *ledger, uintptr_t start, size_t size)
{
    const struct block *lowest = NULL;
    for (size_t cell = 0; cell < ledger->cell_count; cell++) {
        const struct block *block = &ledger->blocks[cell];
        uintptr_t other = (uintptr_t)block->start;
        if (block->live && block->size && other < start + size && start < other + block->size &&
            (!lowest || block->start < lowest->start))
            lowest = block;
    }
    return lowest;
}

static enum region region_of(const struct rig *rig, uintptr_t address)
{
    enum { STACK_SIZE = 8 << 20 };
    if (image_holds(&rig->image, address))
        return REGION_STATIC;
    if ((uintptr_t)__builtin_frame_address(0) + 4096 - address < STACK_SIZE)
        return REGION_STACK;
    return address >= libc_heap_start && address < (uintptr_t)sbrk(0) ? REGION_LIBC_HEAP
                                                                      : REGION_UNKNOWN;
}

static size_t alignment_needed(const struct rig *rig, struct op op, size_t size)
{
    enum { SMALLEST_CLASS = 8 };
    size_t alignment = rig->alignment;
    /* C lets malloc align a block only as strictly as a type that fits in it. */
    if (rig->owns_heap && size < 2 * SMALLEST_CLASS && alignment > SMALLEST_CLASS)
        alignment = SMALLEST_CLASS;
    /* jemalloc does not align an empty block, which no program can tell by using it. */
    if (op_kind(op) == OP_MEMALIGN && rig->allocator.calls.allocate_aligned &&
        (size > 0 || !rig->owns_heap) && rig->operands[op.argument].detail > alignment)
        alignment = (size_t)rig->operands[op.argument].detail;
    return alignment;
}

/* Occupancy is kept by address, which the alignment applies to, and not by offset. */
static size_t occupancy_offset(const struct rig *rig, const void *payload)
{
    return (uintptr_t)payload - ((uintptr_t)rig_heap_start(rig) & ~(uintptr_t)63);
}

static void claim(struct ledger *ledger, void *payload, size_t size)
{
    const struct rig *rig = ledger->rig;
    uintptr_t address = (uintptr_t)payload;
    size_t offset = address - (uintptr_t)rig_heap_start(rig), heap_size = rig_heap_size(rig);
    if (offset > heap_size || size > heap_size - offset)
        fault_raise((struct fault){
            .kind = FAULT_OUTSIDE, .address = address, .value = region_of(rig, address)});

    size_t place = occupancy_offset(rig, payload);
    if (!occupancy_is_free(&ledger->occupancy, place, size)) {
        struct fault fault = fault_in_block(FAULT_OVERLAP, ledger_find(ledger, address, size));
        fault.address = address;
        fault_raise(fault);
    }
    occupancy_mark(&ledger->occupancy, place, size, true);
    ledger->lowest = offset < ledger->lowest ? offset : ledger->lowest;
    ledger->highest = offset + size > ledger->highest ? offset + size : ledger->highest;
}

struct block *ledger_enter(struct ledger *ledger, size_t index, void *payload)
{
    const struct rig *rig = ledger->rig;
    struct op op = rig->ops[index];
    uint64_t size = op_size(op, rig->operands);
    if (!payload && size > 0)
        fault_raise((struct fault){.kind = FAULT_NULL, .value = (uint64_t)mem_refused_request()});
    size_t alignment = alignment_needed(rig, op, (size_t)size);
    if ((uintptr_t)payload & (alignment - 1))
        fault_raise((struct fault){
            .kind = FAULT_MISALIGNED, .address = (uintptr_t)payload, .value = alignment});
    if (size > 0 && !rig->owns_heap)
        claim(ledger, payload, (size_t)size);

    struct block *block = &ledger->blocks[op_cell(op)];
    *block = (struct block){
        .start = payload,
        .size = (size_t)size,
        .op = (uint32_t)index,
        .live = true,
        .slots = op_kind(op) == OP_MALLOC_SLOTS ? (uint32_t)rig->operands[op.argument].detail : 0,
    };
    ledger->live_count++;
    return block;
}

void ledger_remove(struct ledger *ledger, uint32_t cell)
{
    struct block *block = &ledger->blocks[cell];
    if (!ledger->rig->owns_heap)
        occupancy_mark(&ledger->occupancy, occupancy_offset(ledger->rig, block->start), block->size,
                       false);
    block->live = false;
    ledger->live_count--;
}

void ledger_move(struct ledger *ledger, uint32_t from, uint32_t to)
{
    ledger->blocks[to] = ledger->blocks[from];
    ledger->blocks[from].live = false;
}

bool ledger_is_free(const struct ledger *ledger, const void *start, size_t size)
{
    return occupancy_is_free(&ledger->occupancy, occupancy_offset(ledger->rig, start), size);
}
