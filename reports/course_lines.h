/* The closing lines of each stock driver, which grading scripts read. */
#ifndef REPORTS_COURSE_LINES_H
#define REPORTS_COURSE_LINES_H

#include <stdio.h>

#include "driver/result/marks.h"
#include "driver/result/result.h"

enum course { COURSE_CSAPP, COURSE_CSCI380, COURSE_CMU_2013, COURSE_CMU_2016, COURSE_PSU_473 };

struct course_report {
    enum course course;
    const struct allocator_result *allocator;
    struct marks marks;
    double checkpoint_score; /* P by the checkpoint's rules */
};

/* `Perf index = ...` or `Terminated with N errors`; `named` adds the allocator's name. */
void course_print_index(FILE *out, const struct course_report *report, bool named);
/* What follows it. Only Penn State's driver prints this without -g or -A. */
void course_print_grade(FILE *out, const struct course_report *report);

#endif
