#include "driver/convert/transcript.h"

#include <inttypes.h>

#include "driver/base/text.h"
#include "driver/convert/alignment.h"
#include "driver/trace/bounds.h"
#include "driver/trace/writer.h"

enum { VACANT, SPARE_ENTRIES = 1 << 15 };

static void write_line(struct transcript *transcript, enum call_kind kind, int64_t id,
                       uint64_t size, uint64_t detail)
{
    request_write(transcript->out,
                  &(struct request){.kind = kind, .id = id, .size = size, .detail = detail});
    transcript->ops++;
}

static void end_block(struct transcript *transcript, enum call_kind kind, int64_t id)
{
    write_line(transcript, kind, id, 0, 0);
    if (id != NO_ID)
        cell_return(&transcript->ids, (uint32_t)id);
}

/* Returns the id of the block that was at the address, or NO_ID. */
static int64_t vacate(struct transcript *transcript, uint64_t address)
{
    uint64_t *entry = map_find(&transcript->by_address, address);
    if (!entry || *entry == VACANT) {
        transcript->unknown_frees += address != 0;
        return NO_ID;
    }
    int64_t id = (int64_t)*entry - 1;
    *entry = VACANT;
    return id;
}

/* An address is likely to come back, so its entry stays until the vacant ones abound. */
static void forget_vacant(struct transcript *transcript)
{
    struct map kept = {0};
    uint64_t address, entry;
    for (size_t cursor = 0; map_next(&transcript->by_address, &cursor, &address, &entry);)
        if (entry != VACANT)
            *map_add(&kept, address) = entry;
    map_release(&transcript->by_address);
    transcript->by_address = kept;
}

/* Puts a block at the address, and returns its id: a new one if `id` is NO_ID. */
static int64_t occupy(struct transcript *transcript, uint64_t address, int64_t id)
{
    if (transcript->by_address.count > 2 * (size_t)transcript->ids.count + SPARE_ENTRIES)
        forget_vacant(transcript);
    uint64_t *entry = map_add(&transcript->by_address, address);
    if (*entry != VACANT) {
        transcript->missed_frees++;
        end_block(transcript, CALL_FREE, (int64_t)*entry - 1);
    }
    if (id == NO_ID)
        id = cell_take(&transcript->ids);
    *entry = (uint64_t)id + 1;
    return id;
}

static void add_realloc(struct transcript *transcript, const struct call *call)
{
    if (!call->address && call->size)
        return;
    int64_t id = vacate(transcript, call->detail);
    if (call->size) {
        write_line(transcript, CALL_REALLOC, occupy(transcript, call->address, id), call->size, 0);
        return;
    }
    if (id != NO_ID)
        end_block(transcript, CALL_REALLOC, id);
    /* In a trace a realloc to 0 returns nothing, so an empty block needs a line of its own. */
    if (call->address)
        write_line(transcript, CALL_MALLOC, occupy(transcript, call->address, NO_ID), 0, 0);
}

void transcript_add(struct transcript *transcript, const struct call *call)
{
    if (call->kind == CALL_FREE) {
        int64_t id = vacate(transcript, call->address);
        if (id != NO_ID || !call->address)
            end_block(transcript, CALL_FREE, id);
    } else if (call->kind == CALL_REALLOC) {
        add_realloc(transcript, call);
    } else if (call->address) {
        write_line(transcript, call->kind, occupy(transcript, call->address, NO_ID), call->size,
                   call->kind == CALL_MEMALIGN ? power_of_two_from(call->detail) : call->detail);
    }
}

bool transcript_fits(const struct transcript *transcript)
{
    return transcript->ops <= TRACE_MAX_OPS && transcript->ids.count <= TRACE_MAX_HELD;
}

void transcript_free_all(struct transcript *transcript)
{
    /* The map's order differs from run to run; that of the ids does not. */
    bool *live = allocate(transcript->ids.count, sizeof *live);
    uint64_t address, entry;
    for (size_t cursor = 0; map_next(&transcript->by_address, &cursor, &address, &entry);)
        if (entry != VACANT)
            live[entry - 1] = true;
    for (uint32_t id = transcript->ids.count; id-- > 0;)
        if (live[id])
            end_block(transcript, CALL_FREE, (int64_t)id);
    free(live);
    map_release(&transcript->by_address);
}

void transcript_warn(const struct transcript *transcript, const char *name)
{
    if (transcript->unknown_frees)
        notice("%s: skipped %" PRIu64 " free%s of blocks that were never seen", name,
               transcript->unknown_frees, plural(transcript->unknown_frees));
    if (transcript->missed_frees)
        notice("%s: supplied %" PRIu64 " missing free%s of blocks whose address was used again, "
               "as happens if a log lacks calls or mixes processes",
               name, transcript->missed_frees, plural(transcript->missed_frees));
}

void transcript_release(struct transcript *transcript)
{
    map_release(&transcript->by_address);
    cell_pool_release(&transcript->ids);
}
