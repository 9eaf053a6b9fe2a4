/*
 * What the allocator lacks is made from its malloc and free. Where it cannot align a block, it is
 * asked for more, and the program gets a shifted address:
 *
 *   | padding ... shift (4 bytes) | the program's block | rest of the padding |
 *   ^ from the allocator
 *
 * Sizes are kept in a table outside the heap, so the heap holds only what the allocator put there.
 */
#include "driver/record/preload/guest.h"

#include <dlfcn.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/record/preload/journal.h"
#include "driver/trace/map.h"
#include "driver/worker/allocator.h"
#include "memlib.h"
#include "memlib_control.h"

enum { PROGRAM_ALIGNMENT = alignof(max_align_t), USUAL_ALIGNMENT = 8 };

typedef uint32_t shift_field;

struct block {
    char *start; /* from the allocator */
    size_t shift, size;
};

static struct mdriver_adapter calls;
static bool alignment_is_hoped_for; /* it declares none, and no block has fallen short yet */
static guest_failure *report_failure;
static struct heap_tally tally;
static struct map blocks; /* the program's address -> size << 1 | is shifted */

static _Noreturn PRINTF_LIKE(1) void give_up(const char *format, ...)
{
    char problem[sizeof((struct heap_journal *)0)->problem];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    report_failure(STATUS_FAILED, problem);
    __builtin_unreachable();
}

EXPORTED void mdriver_foreign_memory(const char *function)
{
    give_up("the allocator called %s, but must take its memory from mem_sbrk", function);
}

/* This library has a C library of its own, whose exit only the allocator can call. */
static void note_exit(int status, void *unused)
{
    (void)unused;
    give_up("the allocator called exit(%d)", status);
}

static bool is_in_heap(const void *address)
{
    return (uintptr_t)address - (uintptr_t)mem_heap_lo() < mem_heapsize();
}

static void note_growth(size_t old_size, size_t new_size)
{
    (void)old_size;
    if (new_size > tally.peak_heap)
        tally.peak_heap = new_size;
}

static size_t padding_for(size_t alignment)
{
    return alignment > calls.alignment ? alignment - calls.alignment : 0;
}

static void start(const char *path, uint64_t heap_limit, guest_failure *failed)
{
    report_failure = failed;
    /* What the allocator prints must not mix with the program's output, or wait for an exit. */
    stdout = stderr;
    if (!mem_reserve(heap_limit))
        failed(STATUS_LACKING, "there is no address space for the heap");
    mem_watch(note_growth);
    on_exit(note_exit, NULL);

    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        give_up("%s", dlerror());
    struct allocator allocator;
    const char *missing = allocator_bind(library, &allocator);
    if (missing)
        give_up("the allocator has no function %s", missing);
    if (allocator.collect)
        failed(STATUS_BAD_INPUT,
               "a collector needs a table of roots that a C program does not keep");

    calls = allocator.calls;
    alignment_is_hoped_for = calls.alignment == 0;
    if (alignment_is_hoped_for)
        calls.alignment = PROGRAM_ALIGNMENT;
    if (calls.alignment < sizeof(shift_field) || (calls.alignment & (calls.alignment - 1)))
        give_up("the allocator's alignment, %zu, is not a power of two from 4 up", calls.alignment);
    tally.padding = padding_for(PROGRAM_ALIGNMENT);
    if (calls.init && calls.init() < 0)
        give_up("mm_init failed");
}

static bool can_ask_for(size_t size, size_t padding)
{
    return size <= PTRDIFF_MAX && padding <= UINT32_MAX && size + padding <= calls.largest_request;
}

/* True for the first block that shows that requests need padding after all. */
static bool dashes_hope(const char *start)
{
    if (!alignment_is_hoped_for || (uintptr_t)start % PROGRAM_ALIGNMENT == 0)
        return false;
    alignment_is_hoped_for = false;
    calls.alignment = USUAL_ALIGNMENT;
    tally.padding = padding_for(PROGRAM_ALIGNMENT);
    return true;
}

static size_t shift_for(const char *start, size_t alignment, size_t padding)
{
    size_t shift = -(uintptr_t)start & (alignment - 1);
    if (shift > padding || shift % sizeof(shift_field))
        give_up("the allocator returned %p, which is not aligned to %zu", (const void *)start,
                alignment - padding);
    return shift;
}

static void *hand_over(struct block block)
{
    char *address = block.start + block.shift;
    if (block.shift)
        memcpy(address - sizeof(shift_field), &(shift_field){(shift_field)block.shift},
               sizeof(shift_field));
    uint64_t *entry = map_add(&blocks, (uintptr_t)address);
    if (blocks.count == tally.live_blocks++)
        give_up("the allocator returned %p, which is still in use", (void *)block.start);
    if (!calls.heap_is_static && block.size &&
        !(is_in_heap(address) && is_in_heap(address + block.size - 1)))
        give_up("the allocator returned %p, where %zu bytes do not lie within its heap",
                (void *)block.start, block.size);
    *entry = block.size << 1 | (block.shift != 0);
    tally.allocations++;
    tally.live_bytes += block.size;
    if (tally.live_bytes > tally.peak_bytes)
        tally.peak_bytes = tally.live_bytes;
    return address;
}

static struct block block_at(char *address, uint64_t entry)
{
    shift_field shift = 0;
    if (entry & 1)
        memcpy(&shift, address - sizeof shift, sizeof shift);
    return (struct block){address - shift, shift, entry >> 1};
}

static bool take_back(void *address, uint64_t *entry)
{
    if (!map_remove(&blocks, (uintptr_t)address, entry))
        return false;
    tally.live_blocks--;
    tally.live_bytes -= *entry >> 1;
    return true;
}

static void *refuse(void)
{
    tally.refusals++;
    return NULL;
}

/* The start is NULL if the allocator refused. */
static struct block obtain(size_t alignment, size_t size, bool zeroed)
{
    alignment = alignment > PROGRAM_ALIGNMENT ? alignment : PROGRAM_ALIGNMENT;
    bool aligns_itself = calls.allocate_aligned && alignment > PROGRAM_ALIGNMENT;
    size_t padding = aligns_itself ? 0 : padding_for(alignment);
    struct block block = {.size = size};
    if (!can_ask_for(size, padding))
        return block;
    /* Programs take NULL for a failure even if they asked for 0 bytes. */
    size_t request = (size ? size : 1) + padding;
    if (aligns_itself)
        block.start = calls.allocate_aligned(alignment, request);
    else if (zeroed && calls.allocate_zeroed)
        block.start = calls.allocate_zeroed(1, request);
    else if ((block.start = calls.allocate(request)) && zeroed)
        memset(block.start, 0, request);
    if (dashes_hope(block.start)) {
        calls.release(block.start);
        return obtain(alignment, size, zeroed);
    }
    block.shift = shift_for(block.start, alignment, padding);
    return block;
}

static void *allocate_block(size_t alignment, size_t size, bool zeroed)
{
    struct block block = obtain(alignment, size, zeroed);
    return block.start ? hand_over(block) : refuse();
}

/* The start is NULL, and the old block intact, if the allocator refused. */
static struct block move(struct block old, size_t size)
{
    struct block new = obtain(PROGRAM_ALIGNMENT, size, false);
    if (new.start) {
        memcpy(new.start + new.shift, old.start + old.shift, old.size < size ? old.size : size);
        calls.release(old.start);
    }
    return new;
}

/* Like move, through the allocator's own realloc. */
static struct block reallocate(struct block old, size_t size)
{
    struct block new = {.size = size};
    if (!can_ask_for(size, tally.padding) ||
        !(new.start = calls.resize(old.start, size + tally.padding)))
        return new;
    if (dashes_hope(new.start)) {
        if (!(new = move(new, size)).start)
            give_up("the allocator's realloc returned a block that cannot be aligned");
        return new;
    }
    new.shift = shift_for(new.start, PROGRAM_ALIGNMENT, tally.padding);
    if (new.shift != old.shift)
        memmove(new.start + new.shift, new.start + old.shift, old.size < size ? old.size : size);
    return new;
}

static void *resize(void *address, size_t size)
{
    uint64_t entry = *map_find(&blocks, (uintptr_t)address);
    struct block old = block_at(address, entry);
    struct block new =
        calls.resize &&old.shift <= tally.padding ? reallocate(old, size) : move(old, size);
    if (!new.start)
        return refuse();
    take_back(address, &entry);
    return hand_over(new);
}

/* Always false: a block that is not in the table must not be in the heap either. */
static bool disown(void *address)
{
    if (is_in_heap(address))
        give_up("the program handed back %p, which is not a live block", address);
    return false;
}

static bool release(void *address)
{
    uint64_t entry;
    if (!take_back(address, &entry))
        return disown(address);
    calls.release(block_at(address, entry).start);
    return true;
}

static bool find_size(void *address, size_t *size)
{
    const uint64_t *entry = map_find(&blocks, (uintptr_t)address);
    if (!entry)
        return disown(address);
    *size = *entry >> 1;
    return true;
}

EXPORTED const struct guest mdriver_guest = {start,     allocate_block, resize, release,
                                             find_size, is_in_heap,     &tally};
