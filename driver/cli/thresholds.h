/* The least that each allocator must reach, for continuous integration. */
#ifndef CLI_THRESHOLDS_H
#define CLI_THRESHOLDS_H

#include "driver/cli/settings.h"

enum { THRESHOLDS = 4 };

struct thresholds {
    double least[THRESHOLDS]; /* NAN if not set */
};

extern const struct flag_group threshold_flags;

bool thresholds_read(struct thresholds *thresholds, const struct settings *settings,
                     struct error *error);
/* Is it valid, and does it reach them all? Says each miss on standard error. */
bool thresholds_met(const struct thresholds *thresholds, const struct allocator_result *allocator);

#endif
