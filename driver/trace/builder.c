#include "driver/trace/builder.h"

#include <inttypes.h>

#include "driver/base/text.h"
#include "driver/trace/bounds.h"
#include "driver/trace/origins.h"
#include "driver/trace/writer.h"

#define REFUSE(b, ...) fail_at((b)->error, (b)->trace->path, (b)->line, __VA_ARGS__)

/* Keeps the first warning of each kind, and counts the rest. */
static PRINTF_LIKE(4) void warn(struct builder *b, enum warning_kind kind, uint32_t line,
                                const char *format, ...)
{
    if (b->warnings[kind].count++)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    b->warnings[kind].text = text_format("%s:%" PRIu32 ": warning: %s", b->trace->path, line, text);
    free(text);
}

static inline void emit(struct builder *b, enum op_kind kind, uint32_t cell, uint32_t argument)
{
    struct op op = op_make(kind, cell, argument);
    spool_append(&b->ops, &op, sizeof op);
    if (b->line != b->next_line)
        origins_start_run(b->trace->origins, (uint32_t)b->trace->counted_ops, b->line);
    b->next_line = b->line + 1;
    b->trace->counted_ops++;
}

/* The cache starts zeroed, which rightly says that entry 0 is {0, 0}. */
static uint32_t share(struct builder *b, uint64_t size, uint64_t detail)
{
    size_t way = random_mix(size ^ detail << 32) % SHARED_OPERANDS;
    if (b->shared[way].size != size || b->shared[way].detail != detail) {
        b->shared[way] = (struct operands){size, detail};
        b->shared_index[way] = (uint32_t)b->trace->operand_count++;
        spool_append(&b->operands, &b->shared[way], sizeof(struct operands));
    }
    return b->shared_index[way];
}

static bool seal(struct builder *b)
{
    struct trace *trace = b->trace;
    trace->op_count = trace->counted_ops;
    trace->root_count = trace->cell_count = b->cells.count;
    trace->ops = spool_seal(&b->ops, &trace->ops_file, trace->path, b->error);
    trace->operands = spool_seal(&b->operands, &trace->operands_file, trace->path, b->error);
    return trace->ops && trace->operands;
}

/* Fails with "id N PROBLEM line L", where L last allocated or freed the id. Takes O(ops). */
static bool refuse_id(struct builder *b, int64_t id, const char *problem)
{
    if (!seal(b))
        return false;
    size_t last = 0;
    struct trace_walk walk = {.trace = b->trace};
    while (trace_walk_next(&walk))
        if (walk.request.id == id && (op_allocates(walk.op) || op_releases(walk.op)))
            last = walk.index;
    trace_walk_release(&walk);
    return REFUSE(b, "id %" PRId64 " %s line %lu", id, problem, trace_line(b->trace, last));
}

static bool was_allocated(struct builder *b, int64_t id)
{
    const struct trace_origins *origins = b->trace->origins;
    while (b->seen_offset < origins->id_bytes) {
        uint64_t seen = (uint64_t)origins_next_id(origins, &b->seen_offset, &b->seen_id);
        *map_add(&b->seen, seen / 64) |= UINT64_C(1) << seen % 64;
    }
    const uint64_t *bits = map_find(&b->seen, (uint64_t)id / 64);
    return bits && *bits >> id % 64 & 1;
}

static bool find_held(struct builder *b, int64_t id, uint32_t *cell)
{
    *cell = held_find(&b->held, (uint64_t)id);
    if (*cell != NO_CELL)
        return true;
    return was_allocated(b, id) ? refuse_id(b, id, "is no longer held: it was freed on")
                                : REFUSE(b, "id %" PRId64 " has not been allocated", id);
}

static bool create(struct builder *b, int64_t id, enum op_kind kind, uint64_t size, uint64_t detail)
{
    if (held_find(&b->held, (uint64_t)id) != NO_CELL)
        return refuse_id(b, id, "is still live from");
    if (b->cells.count - b->cells.spare_count == TRACE_MAX_HELD)
        return REFUSE(b, "the trace is beyond the limit of %d live blocks", TRACE_MAX_HELD);
    if (b->cells.spare_count == 0)
        b->sizes = array_grow(b->sizes, b->cells.count, sizeof *b->sizes);
    uint32_t cell = cell_take(&b->cells);
    held_add(&b->held, (uint64_t)id, cell);
    b->sizes[cell] = size;
    if (b->nulled.count)
        map_remove(&b->nulled, (uint64_t)id, NULL);

    if ((uint64_t)id >= b->ids_needed)
        b->ids_needed = (uint64_t)id + 1;
    uint64_t header_ids = b->header->numbers[HEADER_IDS];
    if (b->header->count && (uint64_t)id >= header_ids)
        warn(b, WARN_ID_BEYOND_HEADER, b->line,
             "id %" PRId64 " is beyond the %" PRIu64 " ids that the header allows", id, header_ids);
    origins_add_id(b->trace->origins, id);
    emit(b, kind, cell, kind == OP_MALLOC ? (uint32_t)size : share(b, size, detail));
    return true;
}

static bool add_malloc(struct builder *b, int64_t id, uint64_t size, uint64_t slots)
{
    if (slots > size / SLOT_BYTES)
        return REFUSE(b, "%" PRIu64 " slots of %d bytes do not fit in %" PRIu64 " bytes", slots,
                      SLOT_BYTES, size);
    if (slots > TRACE_MAX_SLOTS)
        return REFUSE(b, "the block is beyond the limit of %d slots", TRACE_MAX_SLOTS);
    b->trace->has_references |= slots > 0;
    return create(b, id, slots || size > UINT32_MAX ? OP_MALLOC_SLOTS : OP_MALLOC, size, slots);
}

/* False if the id is not held. */
static inline bool release(struct builder *b, int64_t id, enum op_kind kind)
{
    uint32_t cell = held_remove(&b->held, (uint64_t)id);
    if (cell == NO_CELL)
        return false;
    cell_return(&b->cells, cell);
    emit(b, kind, cell, 0);
    return true;
}

static bool add_free(struct builder *b, int64_t id)
{
    if (release(b, id, OP_FREE))
        return true;
    if (id != NO_ID && !map_find(&b->nulled, (uint64_t)id)) {
        if (was_allocated(b, id))
            return refuse_id(b, id, "was already freed on");
        warn(b, WARN_STRAY_FREE, b->line,
             "id %" PRId64 " has not been allocated, so this is free(NULL)", id);
    }
    emit(b, OP_FREE_NULL, 0, 0);
    return true;
}

static bool add_realloc(struct builder *b, int64_t id, uint64_t size)
{
    if (size == 0) {
        if (!release(b, id, OP_REALLOC_TO_ZERO))
            emit(b, OP_FREE_NULL, 0, 0);
        map_add(&b->nulled, (uint64_t)id);
        return true;
    }
    uint32_t cell = held_find(&b->held, (uint64_t)id);
    if (cell == NO_CELL)
        return create(b, id, OP_REALLOC_NULL, size, 0);
    emit(b, OP_REALLOC, cell, share(b, size, b->sizes[cell]));
    b->sizes[cell] = size;
    return true;
}

static bool add_write(struct builder *b, int64_t id, uint64_t bytes)
{
    uint32_t cell = 0;
    if (!find_held(b, id, &cell))
        return false;
    if (bytes > b->sizes[cell]) {
        warn(b, WARN_LONG_WRITE, b->line,
             "a write of %" PRIu64 " bytes is cut to the block's %" PRIu64, bytes, b->sizes[cell]);
        bytes = b->sizes[cell];
    }
    emit(b, OP_WRITE, cell, bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX);
    return true;
}

static bool add_store(struct builder *b, const struct request *request)
{
    uint32_t cell = 0, target = NO_CELL;
    if (!find_held(b, request->id, &cell) ||
        (request->target != NO_ID && !find_held(b, request->target, &target)))
        return false;
    b->trace->has_references = true;
    emit(b, OP_STORE, cell, share(b, request->detail, target));
    return true;
}

/* Course traces rely on the stock drivers keeping the size that they read last. */
static inline bool settle_size(struct builder *b, const struct scanned *scanned)
{
    if (!scanned->lacks_size) {
        b->last_size = scanned->request.size;
        return b->has_last_size = true;
    }
    if (!b->has_last_size)
        return REFUSE(b, "the size is missing");
    warn(b, WARN_MISSING_SIZE, b->line,
         "the size is missing, so the previous one, %" PRIu64 ", is used", b->last_size);
    return true;
}

static bool add(struct builder *b, const struct scanned *scanned)
{
    const struct request *request = &scanned->request;
    int64_t id = request->id;
    uint64_t size = request->size, detail = request->detail, product;
    switch (request->kind) {
    case CALL_MALLOC:
        return settle_size(b, scanned) && add_malloc(b, id, b->last_size, detail);
    case CALL_FREE:
        return add_free(b, id);
    case CALL_REALLOC:
        return settle_size(b, scanned) && add_realloc(b, id, b->last_size);
    case CALL_CALLOC:
        if (__builtin_mul_overflow(detail, size, &product))
            return REFUSE(b, "%" PRIu64 " times %" PRIu64 " does not fit in 64 bits", detail, size);
        return create(b, id, OP_CALLOC, product, detail);
    case CALL_MEMALIGN:
        if (detail == 0 || detail & (detail - 1))
            return REFUSE(b, "alignment %" PRIu64 " is not a power of two", detail);
        return create(b, id, OP_MEMALIGN, size, detail);
    case CALL_WRITE:
        return add_write(b, id, size);
    case CALL_STORE:
        return add_store(b, request);
    default:
        emit(b, OP_COLLECT, 0, 0);
        return b->trace->has_references = true;
    }
}

struct builder *builder_new(struct trace *trace, const struct trace_header *header,
                            struct error *error)
{
    struct builder *b = allocate(1, sizeof *b);
    b->trace = trace;
    b->header = header;
    b->error = error;
    spool_open(&b->ops);
    spool_open(&b->operands);
    spool_append(&b->operands, &(struct operands){0, 0}, sizeof(struct operands));
    trace->operand_count = 1;
    return b;
}

bool builder_add(struct builder *b, const struct scanned *batch, size_t count)
{
    enum { AHEAD = 16 };
    uint64_t promised = b->header->numbers[HEADER_OPS];
    if (b->header->count && promised > TRACE_MAX_OPS) {
        b->line = b->header->lines[HEADER_OPS];
        return REFUSE(b, "the header promises %" PRIu64 " ops, which is beyond the limit of %d",
                      promised, TRACE_MAX_OPS);
    }
    for (size_t i = 0, fetched = 0; i < count; i++) {
        for (; fetched < count && fetched < i + AHEAD; fetched++)
            held_prefetch(&b->held, (uint64_t)batch[fetched].request.id);
        b->line = batch[i].line;
        if (b->trace->counted_ops == TRACE_MAX_OPS)
            return REFUSE(b, "the trace is beyond the limit of %d ops", TRACE_MAX_OPS);
        if (b->trace->counted_ops == promised && b->header->count)
            warn(b, WARN_EXTRA_OPS, b->line,
                 "the header promises %" PRIu64 " ops, but more start here; all of them are run",
                 promised);
        if (!add(b, &batch[i]))
            return false;
    }
    return true;
}

static bool check_header(struct builder *b, uint32_t last_line)
{
    const struct trace_header *header = b->header;
    uint64_t ids = header->numbers[HEADER_IDS], promised = header->numbers[HEADER_OPS];
    if (b->trace->counted_ops < promised) {
        b->line = header->lines[HEADER_OPS];
        return REFUSE(b,
                      "the header promises %" PRIu64 " ops, but the file ends after %" PRIu64
                      ", on line %" PRIu32,
                      promised, b->trace->counted_ops, last_line);
    }
    if (ids > b->ids_needed)
        warn(b, WARN_UNUSED_IDS, header->lines[HEADER_IDS],
             "the header claims %" PRIu64 " ids, but the ops need %" PRIu64, ids, b->ids_needed);
    return true;
}

bool builder_finish(struct builder *b, uint32_t last_line)
{
    struct trace *trace = b->trace;
    if (!check_header(b, last_line))
        return false;
    if (trace->counted_ops == 0) {
        b->line = last_line ? last_line : 1;
        return REFUSE(b, last_line ? "the file has no ops" : "the file is empty");
    }
    for (const struct warning *w = b->warnings; w < b->warnings + WARNING_KINDS; w++)
        if (w->count)
            APPEND(trace->warnings, trace->warning_count,
                   w->count == 1
                       ? must(strdup(w->text))
                       : text_format("%s (and %" PRIu64 " more like it)", w->text, w->count - 1));
    return seal(b);
}

void builder_free(struct builder *b)
{
    spool_discard(&b->ops);
    spool_discard(&b->operands);
    cell_pool_release(&b->cells);
    free(b->sizes);
    held_release(&b->held);
    map_release(&b->nulled);
    map_release(&b->seen);
    for (int kind = 0; kind < WARNING_KINDS; kind++)
        free(b->warnings[kind].text);
    free(b);
}
