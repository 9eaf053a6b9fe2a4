/* The allocators that plots name, best first, each with the colour that it keeps throughout. */
#ifndef REPORTS_LINEUP_H
#define REPORTS_LINEUP_H

#include "driver/result/result.h"
#include "reports/plot.h"

struct lineup {
    struct arena *arena; /* for whatever is made from it */
    const struct result *result;
    const struct allocator_result *allocators[PLOT_COLOURS];
    int linetypes[PLOT_COLOURS];
    size_t count;
    size_t with_history; /* how many, from the best, get timelines and heap maps */
    bool work;           /* speed was counted in steps, not timed */
};

struct lineup lineup_of(struct arena *arena, const struct result *result);
/* Adds member `index` to a plot's key. */
void lineup_key(struct plot *plot, const struct lineup *lineup, size_t index, enum key_shape shape);

#endif
