#include "driver/bench/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Long enough to dwarf the clock's cost, and short enough to fall between interruptions. */
#define SAMPLE_SECONDS 200e-6
/* A longer replay refills the caches and the branch predictor early on, and needs no warm-up. */
#define WARM_UP_BELOW 2e-3
enum { MOST_SAMPLES = 31, ENOUGH_SAMPLES = 4, COLD_SAMPLES = 3 };

struct pace {
    double fastest;
    size_t wanted;
    bool failed, has_cold_sample;
};

static uint64_t replays_per_sample(double seconds)
{
    return (uint64_t)ceil(SAMPLE_SECONDS / fmax(seconds, 1e-8));
}

static uint64_t warm_ups_per_sample(double seconds)
{
    return seconds < WARM_UP_BELOW ? replays_per_sample(seconds) : 0;
}

static void take_sample(struct contestant *contestant, struct pace *pace, sample_clock *clock)
{
    double seconds = clock(contestant->context, warm_ups_per_sample(pace->fastest),
                           replays_per_sample(pace->fastest));
    pace->failed = isnan(seconds);
    pace->fastest = fmin(pace->fastest, seconds);
    contestant->timing.samples[contestant->timing.sample_count++] = seconds;
}

static struct pace find_pace(struct contestant *contestant, sample_clock *clock, double budget)
{
    struct pace pace = {.fastest = SAMPLE_SECONDS + WARM_UP_BELOW};
    take_sample(contestant, &pace, clock);
    double first = pace.fastest = contestant->timing.samples[0];
    if (pace.failed)
        return pace;
    double cost = first * (double)(warm_ups_per_sample(first) + replays_per_sample(first));
    double least = contestant->starts_cold ? COLD_SAMPLES : cost < 2 * budget ? 2 : 1;
    pace.wanted = (size_t)fmin(fmax(floor(budget / cost), least), MOST_SAMPLES);
    /* A lone short replay says more about the clock and cold caches than about the allocator. */
    if (first < WARM_UP_BELOW)
        contestant->timing.sample_count = 0;
    else
        pace.has_cold_sample = contestant->starts_cold;
    return pace;
}

/*
 * A sample that follows one of its own finds the caches warm, where its rivals' never do. So of the
 * contestants that get no warm-up, the fastest takes no more samples than the next.
 */
static void level_paces(struct pace *paces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t rival = ENOUGH_SAMPLES;
        for (size_t other = 0; other < count; other++)
            if (other != i && paces[other].wanted > rival)
                rival = paces[other].wanted;
        if (paces[i].fastest >= WARM_UP_BELOW && paces[i].wanted > rival)
            paces[i].wanted = rival;
    }
}

static int compare_seconds(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double quantile(const double *sorted, size_t count, double share)
{
    double position = share * (double)(count - 1);
    size_t below = (size_t)position, above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (sorted[above] - sorted[below]) * (position - (double)below);
}

/* It would only widen the spread. But a heap can also be at its quickest while it is new. */
static void drop_slow_start(struct timing *timing)
{
    if (timing->sample_count >= COLD_SAMPLES && timing->samples[0] > timing->samples[1]) {
        timing->samples++;
        timing->sample_count--;
    }
}

/* Noise only ever adds time, so the lower quartile moves less than the median. */
static void summarize(struct timing *timing)
{
    size_t count = timing->sample_count;
    double sorted[MOST_SAMPLES];
    memcpy(sorted, timing->samples, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_seconds);
    timing->seconds = sorted[(count - 1) / 4];
    timing->spread = count < 2 ? NAN
                               : (quantile(sorted, count, 0.75) - quantile(sorted, count, 0.25)) /
                                     2 / timing->seconds;
}

size_t sampling_next_seat(size_t seat, size_t count, size_t seat_count)
{
    return seat + count < seat_count ? seat + count : seat % count;
}

void sampling_run(struct contestant *contestants, size_t count, sample_clock *clock, double budget,
                  struct arena *arena)
{
    struct pace *paces = allocate(count, sizeof *paces);
    for (size_t i = 0; i < count; i++) {
        contestants[i].timing =
            (struct timing){.samples = arena_allocate(arena, MOST_SAMPLES, sizeof(double))};
        paces[i] = find_pace(&contestants[i], clock, budget);
    }
    level_paces(paces, count);
    /* Each contestant's samples are spread evenly over the rounds. */
    for (size_t round = 1; round <= MOST_SAMPLES; round++)
        for (size_t i = 0; i < count; i++)
            if (!paces[i].failed &&
                contestants[i].timing.sample_count * MOST_SAMPLES < round * paces[i].wanted)
                take_sample(&contestants[i], &paces[i], clock);
    for (size_t i = 0; i < count; i++) {
        if (paces[i].has_cold_sample)
            drop_slow_start(&contestants[i].timing);
        if (paces[i].failed)
            contestants[i].timing = (struct timing){.seconds = NAN, .spread = NAN};
        else
            summarize(&contestants[i].timing);
    }
    free(paces);
}
