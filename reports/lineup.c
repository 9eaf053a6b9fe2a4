#include "reports/lineup.h"

#include "reports/columns.h"

/* Heap maps are most of a page's size, so only this many runs get one. */
enum { MOST_HISTORIES = 120 };

static size_t count_with_history(const struct lineup *lineup)
{
    size_t histories = 0;
    for (size_t i = 0; i < lineup->count; i++) {
        for (size_t trace = 0; trace < lineup->allocators[i]->trace_count; trace++)
            histories += lineup->allocators[i]->traces[trace].anatomy != NULL;
        if (i > 0 && histories > MOST_HISTORIES)
            return i;
    }
    return lineup->count;
}

struct lineup lineup_of(struct arena *arena, const struct result *result)
{
    struct lineup lineup = {.arena = arena, .result = result, .work = counts_work(result)};
    const struct allocator_result **ranked = rank_allocators(arena, result);
    for (; lineup.count < result->allocator_count && lineup.count < PLOT_COLOURS; lineup.count++)
        lineup.allocators[lineup.count] = ranked[lineup.count];
    /* Colours follow the order asked for, so they do not change when the ranking does. */
    for (size_t i = 0; i < lineup.count; i++)
        for (size_t other = 0; other < lineup.count; other++)
            lineup.linetypes[i] += ranked[other] <= ranked[i];
    lineup.with_history = count_with_history(&lineup);
    return lineup;
}

void lineup_key(struct plot *plot, const struct lineup *lineup, size_t index, enum key_shape shape)
{
    plot_key(plot, shape,
             arena_format(lineup->arena, "lt %d lw %s", lineup->linetypes[index],
                          shape == KEY_LINE ? "2" : "1.5"),
             lineup->allocators[index]->name);
}
