#include "driver/trace/writer.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/trace/origins.h"

/* Lines are built from their end. Each of these returns the new start. */
static char *prepend_number(char *at, uint64_t number)
{
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    *--at = ' ';
    return at;
}

static char *prepend_id(char *at, int64_t id)
{
    static const char null[] = {' ', '-', '1'};
    return id == NO_ID ? memcpy(at - sizeof null, null, sizeof null)
                       : prepend_number(at, (uint64_t)id);
}

void request_write(FILE *out, const struct request *request)
{
    char line[80], *end = line + sizeof line, *at = end;
    *--at = '\n';
    switch (request->kind) {
    case CALL_MALLOC:
        if (request->detail)
            at = prepend_number(at, request->detail);
        at = prepend_number(at, request->size);
        break;
    case CALL_REALLOC:
    case CALL_WRITE:
        at = prepend_number(at, request->size);
        break;
    case CALL_CALLOC:
    case CALL_MEMALIGN:
        at = prepend_number(prepend_number(at, request->size), request->detail);
        break;
    case CALL_STORE:
        at = prepend_number(prepend_id(at, request->target), request->detail);
        break;
    default:
        break;
    }
    if (request->kind != CALL_COLLECT)
        at = prepend_id(at, request->id);
    *--at = REQUEST_LETTERS[request->kind];
    fwrite_unlocked(at, 1, (size_t)(end - at), out);
}

struct walk_cell {
    int64_t id, block;
};

static struct request request_of(const struct trace_walk *walk, int64_t id)
{
    struct op op = walk->op;
    struct request request = {.kind = op_call(op), .id = id};
    if (op_kind(op) == OP_MALLOC || op_kind(op) == OP_WRITE) {
        request.size = op.argument;
    } else if (op_kind(op) == OP_STORE) {
        struct operands store = walk->trace->operands[op.argument];
        request.detail = store.size;
        request.target = store.detail == NO_CELL ? NO_ID : walk->cells[store.detail].id;
    } else if (op_allocates(op)) {
        struct operands operands = walk->trace->operands[op.argument];
        request.size = operands.size;
        request.detail = request.kind == CALL_REALLOC ? 0 : operands.detail;
        if (request.kind == CALL_CALLOC && request.detail)
            request.size /= request.detail;
    }
    return request;
}

bool trace_walk_next(struct trace_walk *walk)
{
    const struct trace *trace = walk->trace;
    if (walk->visited == trace->op_count)
        return false;
    if (!walk->cells)
        walk->cells = allocate(trace->cell_count, sizeof *walk->cells);
    walk->index = walk->visited++;
    struct op op = walk->op = trace->ops[walk->index];

    struct walk_cell *cell = &walk->cells[op_cell(op)];
    if (op_creates(op)) {
        int64_t id = origins_next_id(trace->origins, &walk->id_offset, &walk->last_id);
        *cell = (struct walk_cell){id, walk->block_count++};
    } else if (op_kind(op) == OP_DROP) {
        walk->cells[op.argument] = *cell;
    }
    bool has_block = op_kind(op) != OP_FREE_NULL && op_kind(op) != OP_COLLECT;
    walk->block = has_block ? cell->block : NO_ID;
    walk->implied = op_is_implied(op, trace->root_count);
    walk->request = request_of(walk, has_block ? cell->id : NO_ID);
    return true;
}

void trace_walk_release(struct trace_walk *walk)
{
    free(walk->cells);
    walk->cells = NULL;
}
