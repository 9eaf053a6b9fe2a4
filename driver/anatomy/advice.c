#include "driver/anatomy/advice.h"

#include <inttypes.h>

#include "driver/base/text.h"

/* More overhead than this for each block is no header. */
#define ROUNDING_BYTES 64

/* Keeps the advice if saving these bytes is among the best gains so far. */
static void offer(struct anatomy *anatomy, uint64_t saved, const char *text)
{
    double heap = (double)anatomy_heap(anatomy), payload = (double)anatomy->parts[PART_PAYLOAD];
    struct advice advice = {text, payload / (heap - (double)saved) - payload / heap};
    if (!(advice.gain >= LEAST_GAIN))
        return;
    size_t at = anatomy->advice_count;
    for (; at > 0 && anatomy->advice[at - 1].gain < advice.gain; at--)
        if (at < MOST_ADVICE)
            anatomy->advice[at] = anatomy->advice[at - 1];
    if (at < MOST_ADVICE)
        anatomy->advice[at] = advice;
    anatomy->advice_count += anatomy->advice_count < MOST_ADVICE;
}

/* Why the heap is larger than best fit would make it. */
static const char *placement_advice(const struct symptoms *symptoms)
{
    if (symptoms->is_collector)
        return "Collect sooner. The holes are garbage, or space kept free to make collections "
               "rare.";
    if (symptoms->passed_over_gaps) {
        if (!symptoms->has_reused)
            return "Reuse and merge freed blocks. No freed byte was ever handed out again.";
        if (!symptoms->has_merged && !symptoms->has_split)
            return "Split and merge free blocks. A freed block only ever came back whole.";
        if (!symptoms->has_merged)
            return "Merge free neighbours. No block was ever placed across two freed ones.";
        if (!symptoms->has_split)
            return "Split large free blocks. A small request always took a whole one.";
    }
    if (symptoms->realloc_growth >= symptoms->avoidable / 2)
        return "Grow blocks in place. realloc moved them and grew the heap. Take the free block "
               "that follows, extend the heap if the block is the last, and keep new blocks from "
               "settling right behind it.";
    if (symptoms->needless_growth >= symptoms->avoidable / 2)
        return "Search further before growing the heap. Unless the gaps hold your own tables, it "
               "grew while a hole would have fitted: look for free blocks that are lost, unmerged "
               "or in a list that is not searched.";
    if (!symptoms->has_split || symptoms->misplaced_tail >= symptoms->avoidable / 2)
        return "Use the free block at the end of the heap. Grow the heap only by what it lacks.";
    return "Use best fit. Taking the smallest hole that fits keeps the large ones whole.";
}

static const char *overhead_advice(const struct anatomy *anatomy, struct arena *arena)
{
    const char *remedy =
        anatomy->overhead_per_block > ROUNDING_BYTES
            ? "Round sizes up less. Use finer size classes, or split off what a request leaves."
            : "Shrink the tags. Drop the footer of blocks in use, lower the smallest block size, "
              "or keep small blocks without headers in runs of one size.";
    return arena_format(arena, "%s A block carries about %" PRIu64 " bytes of overhead.", remedy,
                        anatomy->overhead_per_block);
}

void advice_give(const struct symptoms *symptoms, struct arena *arena, struct anatomy *anatomy)
{
    const uint64_t *parts = anatomy->parts;
    offer(anatomy, symptoms->avoidable, placement_advice(symptoms));
    offer(anatomy, symptoms->separable,
          arena_format(arena,
                       "Keep small blocks apart. Give those of up to %s a region of their own: now "
                       "they stand between large ones, and keep the holes from merging.",
                       size_text(symptoms->small_size).text));
    offer(anatomy, parts[PART_OVERHEAD] - symptoms->fixed_overhead,
          overhead_advice(anatomy, arena));
    offer(anatomy, symptoms->fixed_overhead,
          arena_format(arena, "Use smaller tables. Static data and the heap's own start take %s.",
                       size_text(symptoms->fixed_overhead).text));
    offer(anatomy, parts[PART_TAIL] - symptoms->misplaced_tail,
          arena_format(arena, "Grow the heap in smaller steps. No block ever used its last %s.",
                       size_text(parts[PART_TAIL]).text));
}
