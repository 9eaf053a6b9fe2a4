/* Where a heap's bytes went, worked out from the addresses that the allocator returned. */
#ifndef RESULT_ANATOMY_H
#define RESULT_ANATOMY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum heap_part { PART_PAYLOAD, PART_PADDING, PART_OVERHEAD, PART_HOLES, PART_TAIL, HEAP_PARTS };

static inline const char *heap_part_name(enum heap_part part)
{
    static const char *const names[HEAP_PARTS] = {"payload", "padding", "overhead", "holes",
                                                  "tail"};
    return names[part];
}

enum { MOST_MOMENTS = 96, MAP_ROWS = 48, MOST_GROWTHS = 5, MOST_ADVICE = 2 };

/* One stretch of the trace. */
struct moment {
    uint64_t op;            /* the ops done by its end */
    uint64_t payload, heap; /* the most during the stretch */
    /* Percent of each band of addresses, lowest first, that holds payload at the stretch's end.
     * The bands divide the final heap. */
    uint8_t filled[MAP_ROWS];
};

struct growth {
    unsigned long line;
    uint64_t request, grew_by, largest_hole;
    bool hole_would_fit;
};

struct advice {
    const char *text;
    double gain; /* in utilization, roughly */
};

struct anatomy {
    /* The peak heap with the blocks that are live at the peak payload. They sum to the peak heap,
     * so the payload's share is U. Overhead is inferred from the gaps between blocks. */
    uint64_t parts[HEAP_PARTS];
    unsigned long peak_line;
    uint64_t overhead_per_block; /* inferred */

    struct moment moments[MOST_MOMENTS];
    size_t moment_count;
    struct growth growths[MOST_GROWTHS]; /* largest first */
    size_t growth_count;
    uint64_t total_growths, needless_growths; /* needless: a hole would have fitted */
    struct advice advice[MOST_ADVICE];
    size_t advice_count;
};

static inline uint64_t anatomy_heap(const struct anatomy *anatomy)
{
    uint64_t heap = 0;
    for (int part = 0; part < HEAP_PARTS; part++)
        heap += anatomy->parts[part];
    return heap;
}

#endif
