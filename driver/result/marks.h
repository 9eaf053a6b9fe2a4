#ifndef RESULT_MARKS_H
#define RESULT_MARKS_H

#include <stddef.h>

/* An allocator's grade, in the instructor's points. */
struct marks {
    size_t valid_traces, failed_traces;
    double correctness, most_correctness;
    double performance, most_performance;
    double total, most_total;
};

#endif
