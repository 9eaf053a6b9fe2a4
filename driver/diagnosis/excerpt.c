#include "driver/diagnosis/excerpt.h"

#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/trace/map.h"
#include "driver/trace/writer.h"

struct step {
    struct request request;
    unsigned long line; /* in the original trace */
};

struct excerpt excerpt_of(const struct trace *trace, unsigned long last_line)
{
    struct excerpt excerpt = {0};
    struct map blocks = {0}; /* by the id in the file */
    struct trace_walk walk = {.trace = trace};
    while (trace_walk_next(&walk)) {
        struct step step = {walk.request, trace_line(trace, walk.index)};
        if (step.line > last_line)
            break;
        if (walk.implied)
            continue;
        if (op_creates(walk.op))
            *map_add(&blocks, (uint64_t)step.request.id) = excerpt.block_count++;
        if (step.request.kind == CALL_STORE && step.request.target != NO_ID)
            step.request.target = (int64_t)*map_add(&blocks, (uint64_t)step.request.target);
        step.request.id = walk.block;
        APPEND(excerpt.steps, excerpt.count, step);
    }
    trace_walk_release(&walk);
    map_release(&blocks);
    return excerpt;
}

struct block {
    bool seen, held;
    int64_t new_id;
    uint64_t size;
};

static bool is_in(struct cut cut, int64_t number)
{
    return number >= 0 && (size_t)number >= cut.from && (size_t)number < cut.to;
}

static bool makes_block(const struct request *request)
{
    return request->kind == CALL_MALLOC || request->kind == CALL_CALLOC ||
           request->kind == CALL_MEMALIGN || request->kind == CALL_REALLOC;
}

/* Renumbers the request, and is false if it has to go. */
static bool adapt(struct request *request, struct block *blocks, size_t *block_count)
{
    if (request->id == NO_ID)
        return true;
    struct block *block = &blocks[request->id];
    bool is_new = !block->held;
    if (is_new && (!makes_block(request) || (block->seen && request->size == 0)))
        return false;
    if (is_new) {
        /* The first realloc of a block whose malloc was cut takes its place. */
        if (request->kind == CALL_REALLOC && block->seen)
            request->kind = CALL_MALLOC;
        *block = (struct block){.seen = true, .held = true, .new_id = (int64_t)(*block_count)++};
    }
    request->id = block->new_id;
    if (makes_block(request))
        block->size = request->size * (request->kind == CALL_CALLOC ? request->detail : 1);
    if (request->kind == CALL_FREE || (request->kind == CALL_REALLOC && !is_new && !request->size))
        block->held = false;
    if (request->kind == CALL_WRITE && request->size > block->size)
        request->size = block->size;
    if (request->kind != CALL_STORE || request->target == NO_ID)
        return true;
    const struct block *target = &blocks[request->target];
    request->target = target->new_id;
    return target->held;
}

struct excerpt excerpt_without(const struct excerpt *excerpt, struct cut cut)
{
    struct excerpt rest = {.steps = allocate(excerpt->count, sizeof *rest.steps)};
    struct block *blocks = allocate(excerpt->block_count, sizeof *blocks);
    struct request *merged = NULL;
    for (size_t i = 0; i < excerpt->count; i++) {
        struct step step = excerpt->steps[i];
        int64_t id = step.request.id;
        bool is_merged = cut.merge_rounding && id == (int64_t)cut.from;
        if (!is_merged && is_in(cut, cut.unit == CUT_BLOCKS ? id : (int64_t)i)) {
            if (merged && step.request.kind == CALL_MALLOC)
                merged->size += (step.request.size + cut.tags + cut.merge_rounding - 1) &
                                ~(cut.merge_rounding - 1);
            if (id != NO_ID)
                blocks[id].seen = true;
        } else if (adapt(&step.request, blocks, &rest.block_count)) {
            if (is_merged && step.request.kind == CALL_MALLOC)
                merged = &rest.steps[rest.count].request;
            rest.steps[rest.count++] = step;
        }
    }
    free(blocks);
    return rest;
}

void excerpt_write(const struct excerpt *excerpt, bool origins, FILE *out)
{
    for (size_t i = 0; i < excerpt->count; i++) {
        if (!origins) {
            request_write(out, &excerpt->steps[i].request);
            continue;
        }
        char text[128] = {0};
        FILE *line = must(fmemopen(text, sizeof text, "w"));
        request_write(line, &excerpt->steps[i].request);
        int length = (int)ftell(line) - 1;
        fclose(line);
        fprintf(out, "%-19.*s # was line %lu\n", length, text, excerpt->steps[i].line);
    }
}

struct trace *excerpt_load(const struct excerpt *excerpt)
{
    if (excerpt->count == 0)
        return NULL;
    char *text;
    size_t length;
    FILE *out = memory_stream(&text, &length);
    excerpt_write(excerpt, false, out);
    fclose(out);
    FILE *in = must(fmemopen(text, length, "r"));
    struct trace *trace = trace_read(in, "excerpt", &(struct error){0});
    fclose(in);
    free(text);
    return trace;
}
