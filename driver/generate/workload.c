#include "driver/generate/workload.h"

#include "driver/trace/bounds.h"

#define MAX_SIZE (UINT64_C(1) << 40)
enum { MAX_STREAMS = 1000, MAX_REPEAT = 100000, MAX_NODES = 10000000, MAX_NODE_SLOTS = 1000000 };

struct parser {
    struct workload *workload;
    struct arena *arena;
    struct error *error;
    size_t stream_count;
    uint64_t steps;
};

static bool require(const struct node *map, const char *key, const char *owner, struct error *error)
{
    return node_get(map, key) || node_fail(map, error, "%s needs `%s`", owner, key);
}

static bool expect_entries(const struct node *list, struct error *error)
{
    return node_expect_list(list, error) &&
           (list->child_count > 0 || node_fail(list, error, "%s: the list is empty", list->key));
}

static bool parse_quantity(struct parser *p, const struct node *node, struct stream *stream,
                           enum quantity quantity)
{
    static const struct range allowed[QUANTITIES] = {[DRAW_SIZE] = {1, MAX_SIZE},
                                                     [DRAW_BURST] = {1, TRACE_MAX_HELD},
                                                     [DRAW_NODES] = {1, MAX_NODES},
                                                     [DRAW_GROWTH] = {0, MAX_SIZE}};
    return distribution_parse(node, allowed[quantity], allowed[quantity].low,
                              &stream->quantities[quantity], p->arena, p->error);
}

static bool parse_lifetime(struct parser *p, const struct node *node, struct stream *stream)
{
    static const char *const orders[] = {"fifo", "lifo", "random", NULL};
    static const char *const untils[] = {"phase", "next-phase", "end", "never", NULL};
    int order = FREE_FIFO, until = UNTIL_PHASE;
    stream->live = UINT64_MAX;
    bool good = node_integer(node_get(node, "live"), 1, TRACE_MAX_HELD, &stream->live, p->error) &&
                node_choice(node_get(node, "free"), orders, &order, p->error) &&
                node_choice(node_get(node, "until"), untils, &until, p->error) &&
                parse_quantity(p, node_get(node, "burst"), stream, DRAW_BURST) &&
                (!node_get(node, "burst") || require(node, "live", "`burst`", p->error));
    stream->order = (enum free_order)order;
    stream->until = (enum until)until;
    return good;
}

static bool parse_growth(struct parser *p, const struct node *grow, struct stream *stream)
{
    static const char *const keys[] = {"chance", "percent", "by", "limit", NULL};
    stream->grow_percent = 100;
    stream->grow_limit = MAX_SIZE;
    if (grow &&
        !(node_expect_keys(grow, keys, p->error) && require(grow, "chance", "`grow`", p->error) &&
          (node_get(grow, "percent") || node_get(grow, "by") ||
           node_fail(grow, p->error, "`grow` needs `by` or `percent`"))))
        return false;
    const struct node *limit = node_get(grow, "limit");
    return node_integer(node_get(grow, "chance"), 1, 100, &stream->grow_chance, p->error) &&
           node_integer(node_get(grow, "percent"), 0, 10000, &stream->grow_percent, p->error) &&
           parse_quantity(p, node_get(grow, "by"), stream, DRAW_GROWTH) &&
           node_size(limit, &stream->grow_limit, p->error) &&
           (stream->grow_limit <= MAX_SIZE ||
            node_fail(limit, p->error, "limit: expected at most 1 TiB"));
}

static bool parse_shape(struct parser *p, const struct node *node, struct stream *stream)
{
    static const char *const shapes[] = {"block", "list", "tree", "graph", NULL};
    static const uint64_t usual_slots[] = {0, 1, 2, 2};
    int shape = SHAPE_BLOCK;
    if (!node_choice(node_get(node, "shape"), shapes, &shape, p->error))
        return false;
    stream->shape = (enum shape)shape;
    stream->slots = usual_slots[shape];
    if (shape == SHAPE_BLOCK && (node_get(node, "nodes") || node_get(node, "slots")))
        return node_fail(node, p->error, "`nodes` and `slots` need a shape: list, tree or graph");
    if ((shape != SHAPE_BLOCK && !require(node, "nodes", "a linked shape", p->error)) ||
        !parse_quantity(p, node_get(node, "nodes"), stream, DRAW_NODES) ||
        !node_integer(node_get(node, "slots"), shape == SHAPE_TREE ? 2 : 1, MAX_NODE_SLOTS,
                      &stream->slots, p->error) ||
        !node_flag(node_get(node, "table"), &stream->in_table, p->error) ||
        (stream->in_table && !require(node, "live", "`table`", p->error)))
        return false;
    bool linked = shape != SHAPE_BLOCK || stream->in_table;
    p->workload->has_references |= linked;
    return !linked || !node_get(node, "grow") ||
           node_fail(node_get(node, "grow"), p->error,
                     "linked objects and those in a table cannot grow");
}

static bool parse_stream(struct parser *p, const struct node *node, struct stream *stream,
                         uint64_t *weight)
{
    static const char *const keys[] = {"weight", "size",  "live",  "free",  "burst", "until",
                                       "grow",   "shape", "nodes", "slots", "table", NULL};
    if (++p->stream_count > MAX_STREAMS)
        return node_fail(node, p->error, "the workload is beyond the limit of %d streams",
                         MAX_STREAMS);
    return node_expect_keys(node, keys, p->error) && require(node, "size", "a stream", p->error) &&
           node_integer(node_get(node, "weight"), 1, MAX_WEIGHT, weight, p->error) &&
           parse_quantity(p, node_get(node, "size"), stream, DRAW_SIZE) &&
           parse_lifetime(p, node, stream) && parse_growth(p, node_get(node, "grow"), stream) &&
           parse_shape(p, node, stream);
}

static bool parse_phase(struct parser *p, const struct node *node, struct phase *phase)
{
    static const char *const keys[] = {"steps", "streams", "turns", "collect", NULL};
    static const char *const turns[] = {"random", "cycle", NULL};
    const struct node *streams = node_get(node, "streams");
    int cycles = 0;
    if (!node_expect_keys(node, keys, p->error) || !require(node, "steps", "a phase", p->error) ||
        !require(node, "streams", "a phase", p->error) ||
        !node_integer(node_get(node, "steps"), 1, TRACE_MAX_OPS, &phase->steps, p->error) ||
        !node_choice(node_get(node, "turns"), turns, &cycles, p->error) ||
        !node_flag(node_get(node, "collect"), &phase->collects, p->error) ||
        !expect_entries(streams, p->error))
        return false;
    p->steps += phase->steps * p->workload->repeat;
    if (p->steps > TRACE_MAX_OPS)
        return node_fail(node, p->error, "the trace would be beyond the limit of %d ops",
                         TRACE_MAX_OPS);

    phase->node = node;
    phase->cycles = cycles;
    phase->stream_count = streams->child_count;
    phase->streams = arena_allocate(p->arena, phase->stream_count, sizeof *phase->streams);
    phase->totals = arena_allocate(p->arena, phase->stream_count, sizeof *phase->totals);
    for (size_t i = 0; i < phase->stream_count; i++) {
        uint64_t weight = 1;
        if (!parse_stream(p, &streams->children[i], &phase->streams[i], &weight))
            return false;
        phase->totals[i] = weight + (i ? phase->totals[i - 1] : 0);
    }
    return true;
}

bool workload_parse(const struct node *root, struct workload *workload, struct arena *arena,
                    struct error *error)
{
    static const char *const keys[] = {"seed", "repeat", "phases", NULL};
    struct parser p = {.workload = workload, .arena = arena, .error = error};
    const struct node *phases = node_get(root, "phases");
    *workload = (struct workload){.seed = 1, .repeat = 1};
    if (!node_expect_keys(root, keys, error) || !require(root, "phases", "a workload", error) ||
        !node_integer(node_get(root, "seed"), 0, UINT64_MAX, &workload->seed, error) ||
        !node_integer(node_get(root, "repeat"), 1, MAX_REPEAT, &workload->repeat, error) ||
        !expect_entries(phases, error))
        return false;
    workload->phase_count = phases->child_count;
    workload->phases = arena_allocate(arena, phases->child_count, sizeof *workload->phases);
    for (size_t i = 0; i < phases->child_count; i++)
        if (!parse_phase(&p, &phases->children[i], &workload->phases[i]))
            return false;
    return true;
}
