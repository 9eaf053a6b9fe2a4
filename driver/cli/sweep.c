#include "driver/cli/sweep.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SPEC_BYTES = 4096, MOST_SHARDS = 1000000 };

static bool add(struct sweep *sweep, const struct node *node, const char *spec, struct error *error)
{
    if (sweep->count == MOST_ALLOCATORS)
        return node_fail(node, error, "more than %d allocators in one run", MOST_ALLOCATORS);
    sweep->allocators[sweep->count++] = (struct wanted_allocator){spec, node};
    return true;
}

/* Adds every combination of the parameters from `index` on; the last one varies fastest. */
static bool combine(struct sweep *sweep, struct arena *arena, const struct node *parameters,
                    size_t index, const char *spec, struct error *error)
{
    if (strlen(spec) > MOST_SPEC_BYTES)
        return node_fail(parameters, error, "an allocator's settings take more than %d bytes",
                         MOST_SPEC_BYTES);
    if (index == parameters->child_count)
        return add(sweep, parameters, spec, error);

    const struct node *parameter = &parameters->children[index];
    size_t count;
    const struct node *values = settings_items(parameter, &count);
    if (!count)
        return node_fail(parameter, error, "%s: expected at least one value", parameter->key);
    for (size_t i = 0; i < count; i++) {
        const char *value;
        if (!node_text(&values[i], &value, error))
            return false;
        if (strchr(value, ','))
            return node_fail(&values[i], error, "%s: write several values as a list: [%s]",
                             parameter->key, value);
        char separator = index || strchr(parameters->key, ':') ? ',' : ':';
        if (!combine(sweep, arena, parameters, index + 1,
                     arena_format(arena, "%s%c%s=%s", spec, separator, parameter->key, value),
                     error))
            return false;
    }
    return true;
}

static bool read_item(struct sweep *sweep, struct arena *arena, const struct node *item,
                      struct error *error)
{
    const char *spec;
    if (item->kind == NODE_SCALAR)
        return node_text(item, &spec, error) &&
               add(sweep, item, settings_resolve_allocator(arena, item, spec), error);
    if (item->kind != NODE_MAP || item->child_count != 1 || item->children->kind != NODE_MAP)
        return node_fail(item, error,
                         "expected an allocator such as `explicit`, or one with its parameters, "
                         "such as `explicit: {fit: [first, best]}`");
    const struct node *parameters = item->children;
    return combine(sweep, arena, parameters, 0,
                   settings_resolve_allocator(arena, item, parameters->key), error);
}

bool sweep_read(struct sweep *sweep, const struct settings *settings, struct error *error)
{
    static const char *const usual[] = {"implicit", "explicit", "segregated", "gc", "tuned"};
    *sweep = (struct sweep){.allocators = arena_allocate(settings->arena, MOST_ALLOCATORS + 1,
                                                         sizeof *sweep->allocators)};
    const struct node *node = settings_get(settings, "allocators");
    if (!node) {
        if (access("mm.c", F_OK) == 0)
            sweep->allocators[sweep->count++].spec = "mm.c";
        else
            for (; sweep->count < COUNT_OF(usual); sweep->count++)
                sweep->allocators[sweep->count].spec = usual[sweep->count];
        return true;
    }
    size_t count;
    const struct node *items = settings_items(node, &count);
    for (size_t i = 0; i < count; i++)
        if (!read_item(sweep, settings->arena, &items[i], error))
            return false;
    return count || node_fail(node, error, "allocators: expected at least one");
}

bool shard_read(const struct node *node, struct shard *shard, struct error *error)
{
    *shard = (struct shard){1, 1};
    if (!node)
        return true;
    char *end;
    shard->number = strtoul(node->text, &end, 10);
    shard->count = *end == '/' && isdigit((unsigned char)end[1]) ? strtoul(end + 1, &end, 10) : 0;
    if (*end || shard->number < 1 || shard->number > shard->count || shard->count > MOST_SHARDS)
        return node_fail(node, error, "%s: expected K/N with K from 1 to N, found `%s`", node->key,
                         node->text);
    return true;
}
