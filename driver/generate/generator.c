/*
 * The trace is made twice: first only to count, since the header comes first and a pipe cannot be
 * rewound. No expression draws two random numbers, as C leaves their order to the compiler.
 */
#include "driver/generate/generator.h"

#include <inttypes.h>

#include "driver/trace/bounds.h"
#include "driver/trace/cells.h"
#include "driver/trace/writer.h"

enum { HEAP_HINT = 20 << 20 }; /* no driver uses it; it marks the header's family */

struct object {
    uint32_t name; /* its id, or its slot in the stream's table */
    uint64_t size; /* of a block that may grow */
};

/* A stream in one run of its phase. */
struct pool {
    const struct stream *stream;
    uint64_t drawn[QUANTITIES]; /* those that hold for the whole phase */
    struct object *ring;        /* oldest first, from `start` on; the capacity is a power of two */
    size_t start, count, capacity;
    uint32_t table;
    struct cell_pool table_slots;
};

struct pools {
    struct pool *all;
    size_t count;
};

struct generator {
    FILE *out; /* NULL while counting */
    uint64_t random, ops, held;
    bool reuses_ids; /* structures let go of most ids at once, and short ones keep the file small */
    struct cell_pool ids;
    const struct phase *overflowed; /* where the trace passed a limit */
    struct pools until_next_phase, until_end;
};

static void put(struct generator *g, struct request request)
{
    g->ops++;
    if (g->out)
        request_write(g->out, &request);
}

static bool within_limits(const struct generator *g)
{
    return g->ops <= TRACE_MAX_OPS && g->held <= TRACE_MAX_HELD;
}

static uint32_t put_malloc(struct generator *g, uint64_t size, uint64_t slots)
{
    uint32_t id = g->reuses_ids ? cell_take(&g->ids) : g->ids.count++;
    uint64_t least = slots * SLOT_BYTES;
    g->held++;
    put(g, (struct request){CALL_MALLOC, id, size > least ? size : least, slots, 0});
    return id;
}

static void put_free(struct generator *g, uint32_t id)
{
    if (g->reuses_ids)
        cell_return(&g->ids, id);
    g->held--;
    put(g, (struct request){.kind = CALL_FREE, .id = id});
}

static void put_store(struct generator *g, uint32_t id, uint64_t slot, int64_t target)
{
    put(g, (struct request){.kind = CALL_STORE, .id = id, .detail = slot, .target = target});
}

static uint64_t draw(struct generator *g, const struct pool *pool, enum quantity quantity)
{
    const struct distribution *distribution = &pool->stream->quantities[quantity];
    return distribution->per_phase ? pool->drawn[quantity]
                                   : distribution_draw(distribution, &g->random);
}

static uint32_t make_node(struct generator *g, const struct pool *pool)
{
    return put_malloc(g, draw(g, pool, DRAW_SIZE), pool->stream->slots);
}

/* Each builder leaves the program holding only the id that it returns. */
static uint32_t make_list(struct generator *g, const struct pool *pool, uint64_t nodes)
{
    uint32_t head = make_node(g, pool);
    while (--nodes) {
        uint32_t rest = head;
        head = make_node(g, pool);
        put_store(g, head, 0, rest);
        put_free(g, rest);
    }
    return head;
}

/* Balanced, so the recursion is at most log2(nodes) deep. */
static uint32_t make_tree(struct generator *g, const struct pool *pool, uint64_t nodes)
{
    uint32_t root = make_node(g, pool);
    uint64_t slots = pool->stream->slots, left = nodes - 1;
    for (uint64_t slot = 0; left > 0; slot++) {
        uint64_t share = (left + slots - slot - 1) / (slots - slot);
        uint32_t child = make_tree(g, pool, share);
        put_store(g, root, slot, child);
        put_free(g, child);
        left -= share;
    }
    return root;
}

/* Slot 0 joins the nodes in a ring, and the others point anywhere in it. */
static uint32_t make_graph(struct generator *g, const struct pool *pool, uint64_t nodes)
{
    uint32_t *ids = allocate(nodes, sizeof *ids);
    for (uint64_t i = 0; i < nodes; i++)
        ids[i] = make_node(g, pool);
    for (uint64_t i = 0; i < nodes && within_limits(g); i++) {
        put_store(g, ids[i], 0, ids[(i + 1) % nodes]);
        for (uint64_t slot = 1; slot < pool->stream->slots; slot++)
            put_store(g, ids[i], slot, ids[random_below(&g->random, nodes)]);
    }
    for (uint64_t i = nodes - 1; i > 0; i--)
        put_free(g, ids[i]);
    uint32_t first = ids[0];
    free(ids);
    return first;
}

static struct object make_object(struct generator *g, struct pool *pool)
{
    struct object object = {0};
    switch (pool->stream->shape) {
    case SHAPE_BLOCK:
        object.size = draw(g, pool, DRAW_SIZE);
        object.name = put_malloc(g, object.size, 0);
        break;
    case SHAPE_LIST:
        object.name = make_list(g, pool, draw(g, pool, DRAW_NODES));
        break;
    case SHAPE_TREE:
        object.name = make_tree(g, pool, draw(g, pool, DRAW_NODES));
        break;
    case SHAPE_GRAPH:
        object.name = make_graph(g, pool, draw(g, pool, DRAW_NODES));
        break;
    }
    if (pool->stream->in_table) {
        uint32_t slot = cell_take(&pool->table_slots);
        put_store(g, pool->table, slot, object.name);
        put_free(g, object.name);
        object.name = slot;
    }
    return object;
}

static struct object *object_at(const struct pool *pool, size_t index)
{
    return &pool->ring[(pool->start + index) & (pool->capacity - 1)];
}

/* The ring has its full capacity before the first object leaves it, so growing moves nothing. */
static void keep(struct pool *pool, struct object object)
{
    if (pool->count == pool->capacity) {
        pool->ring = array_grow(pool->ring, pool->count, sizeof *pool->ring);
        pool->capacity = pool->count ? 2 * pool->count : 1;
    }
    *object_at(pool, pool->count++) = object;
}

static void let_go_of_one(struct generator *g, struct pool *pool)
{
    enum free_order order = pool->stream->order;
    size_t index = order == FREE_FIFO   ? 0
                   : order == FREE_LIFO ? pool->count - 1
                                        : random_below(&g->random, pool->count);
    uint32_t name = object_at(pool, index)->name;
    pool->count--;
    if (order == FREE_FIFO)
        pool->start = (pool->start + 1) & (pool->capacity - 1);
    else
        *object_at(pool, index) = *object_at(pool, pool->count);

    if (pool->stream->in_table) {
        put_store(g, pool->table, name, NO_ID);
        cell_return(&pool->table_slots, name);
    } else {
        put_free(g, name);
    }
}

/* A block that would pass the limit is replaced by a new one. */
static void grow_one(struct generator *g, struct pool *pool)
{
    struct object *object = object_at(pool, random_below(&g->random, pool->count));
    uint64_t size = object->size * pool->stream->grow_percent / 100 + draw(g, pool, DRAW_GROWTH);
    if (size > pool->stream->grow_limit) {
        put_free(g, object->name);
        *object = make_object(g, pool);
    } else {
        object->size = size ? size : 1;
        put(g, (struct request){.kind = CALL_REALLOC, .id = object->name, .size = object->size});
    }
}

static void take_turn(struct generator *g, struct pool *pool)
{
    const struct stream *stream = pool->stream;
    if (stream->grow_chance && pool->count && random_below(&g->random, 100) < stream->grow_chance) {
        grow_one(g, pool);
        return;
    }
    if (pool->count && pool->count == stream->live)
        for (uint64_t burst = draw(g, pool, DRAW_BURST); burst && pool->count; burst--)
            let_go_of_one(g, pool);
    keep(pool, make_object(g, pool));
}

static void open_pool(struct generator *g, struct pool *pool, const struct stream *stream)
{
    *pool = (struct pool){.stream = stream};
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        if (stream->quantities[quantity].per_phase)
            pool->drawn[quantity] = distribution_draw(&stream->quantities[quantity], &g->random);
    if (stream->in_table)
        pool->table = put_malloc(g, 0, stream->live);
}

static void close_pool(struct generator *g, struct pool *pool)
{
    bool leaks = pool->stream->until == UNTIL_NEVER;
    if (!leaks && pool->stream->in_table)
        put_free(g, pool->table);
    else
        while (!leaks && pool->count)
            let_go_of_one(g, pool);
    free(pool->ring);
    cell_pool_release(&pool->table_slots);
}

static void close_pools(struct generator *g, struct pools *pools)
{
    for (size_t i = 0; i < pools->count; i++)
        close_pool(g, &pools->all[i]);
    free(pools->all);
    *pools = (struct pools){0};
}

static void run_phase(struct generator *g, const struct phase *phase)
{
    size_t count = phase->stream_count;
    struct pool *pools = allocate(count, sizeof *pools);
    for (size_t i = 0; i < count; i++)
        open_pool(g, &pools[i], &phase->streams[i]);
    uint64_t total = phase->totals[count - 1];
    for (uint64_t step = 0; step < phase->steps && within_limits(g); step++) {
        uint64_t ticket = phase->cycles ? step % total : random_below(&g->random, total);
        take_turn(g, &pools[weighted_index(phase->totals, count, ticket)]);
    }
    if (!within_limits(g))
        g->overflowed = phase;

    close_pools(g, &g->until_next_phase);
    for (size_t i = 0; i < count; i++) {
        enum until until = phase->streams[i].until;
        struct pools *later = until == UNTIL_END ? &g->until_end : &g->until_next_phase;
        bool has_objects = pools[i].count || phase->streams[i].in_table;
        if (has_objects && (until == UNTIL_END || until == UNTIL_NEXT_PHASE))
            APPEND(later->all, later->count, pools[i]);
        else
            close_pool(g, &pools[i]);
    }
    free(pools);
    if (phase->collects)
        put(g, (struct request){.kind = CALL_COLLECT});
}

/* Only the counts and `overflowed` of what it returns are still valid. */
static struct generator run(const struct workload *workload, FILE *out)
{
    struct generator g = {
        .out = out, .random = random_mix(workload->seed), .reuses_ids = workload->has_references};
    size_t phases = workload->phase_count;
    for (uint64_t i = 0; i < workload->repeat * phases && !g.overflowed; i++)
        run_phase(&g, &workload->phases[i % phases]);
    close_pools(&g, &g.until_next_phase);
    close_pools(&g, &g.until_end);
    if (!g.overflowed && !within_limits(&g))
        g.overflowed = &workload->phases[phases - 1];
    cell_pool_release(&g.ids);
    return g;
}

bool workload_generate(const struct workload *workload, FILE *out, struct error *error)
{
    struct generator counted = run(workload, NULL);
    if (counted.overflowed)
        return node_fail(counted.overflowed->node, error,
                         "the trace would be beyond the limit of %d ops or %d live blocks",
                         TRACE_MAX_OPS, TRACE_MAX_HELD);
    fprintf(out, "%d\n%" PRIu32 "\n%" PRIu64 "\n1\n", HEAP_HINT, counted.ids.count, counted.ops);
    run(workload, out);
    return true;
}
