#include "driver/cli/thresholds.h"

#include <math.h>

static const struct flag flags[THRESHOLDS + 1] = {
    {0, "min-score", "P", .help = "the score, from 0 to 1"},
    {0, "min-utilization", "U", .help = "the mean utilization, from 0 to 1"},
    {0, "min-ops-per-sec", "T", .help = "the throughput, such as 600e3"},
    {0, "min-speed", "RATIO", .help = "the throughput as a multiple of libc's"},
    {0},
};
const struct flag_group threshold_flags = {"Thresholds (exit status 1 if one is missed)", flags};

static const struct {
    const char *name;
    double most;
} measures[THRESHOLDS] = {{"score", 1}, {"utilization", 1}, {"throughput", 1e12}, {"speed", 1e3}};

bool thresholds_read(struct thresholds *thresholds, const struct settings *settings,
                     struct error *error)
{
    for (size_t i = 0; i < THRESHOLDS; i++) {
        thresholds->least[i] = NAN;
        if (!node_number(settings_get(settings, flags[i].name), 0, measures[i].most,
                         &thresholds->least[i], error))
            return false;
    }
    return true;
}

bool thresholds_met(const struct thresholds *thresholds, const struct allocator_result *allocator)
{
    const double values[THRESHOLDS] = {allocator->score, allocator->utilization,
                                       allocator->ops_per_sec, allocator->relative_speed};
    bool met = allocator->valid;
    for (size_t i = 0; allocator->valid && i < THRESHOLDS; i++) {
        double least = thresholds->least[i];
        if (isnan(least) || values[i] >= least)
            continue;
        if (isnan(values[i]))
            notice("mdriver: %s: its %s was not measured, and the threshold is %g", allocator->name,
                   measures[i].name, least);
        else
            notice("mdriver: %s: its %s is %g, below the threshold of %g", allocator->name,
                   measures[i].name, values[i], least);
        met = false;
    }
    return met;
}
