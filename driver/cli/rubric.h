/* The settings that turn measurements into a score and a grade. */
#ifndef CLI_RUBRIC_H
#define CLI_RUBRIC_H

#include "driver/bench/score.h"
#include "driver/cli/settings.h"
#include "reports/course_lines.h"

struct rubric {
    struct scoring scoring, checkpoint;
    struct points points;
    enum course course;
    const char *work_reference; /* NULL unless the basis is counted work */
};

extern const struct flag_group rubric_flags;

bool rubric_read(struct rubric *rubric, struct settings *settings, struct error *error);
/* For an allocator that has been scored. */
struct course_report rubric_report(const struct rubric *rubric,
                                   const struct allocator_result *allocator);

#endif
