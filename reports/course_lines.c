#include "reports/course_lines.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/text.h"

static const struct {
    int decimals;
    char plus;
} index_styles[] = {
    [COURSE_CSAPP] = {0, '+'},    [COURSE_CSCI380] = {2, '+'}, [COURSE_CMU_2013] = {0, '&'},
    [COURSE_CMU_2016] = {1, '+'}, [COURSE_PSU_473] = {1, '+'},
};

/* Scripts expect a number, also for what was not measured. */
static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

/* The error in a product such as 100 * 0.07 must not earn a point. */
static double round_up(double points)
{
    return fabs(ceil(or_zero(points) - 1e-9));
}

void course_print_index(FILE *out, const struct course_report *report, bool named)
{
    const struct allocator_result *allocator = report->allocator;
    int decimals = index_styles[report->course].decimals;
    if (!allocator->valid)
        fprintf(out, "Terminated with %zu errors", report->marks.failed_traces);
    else if (isnan(allocator->score))
        fprintf(out, "No errors in %zu of %zu traces; not scored", report->marks.valid_traces,
                allocator->trace_count);
    else
        fprintf(out, "Perf index = %.*f (util) %c %.*f (thru) = %.*f/100", decimals,
                100 * allocator->utilization_term, index_styles[report->course].plus, decimals,
                100 * allocator->throughput_term, decimals, 100 * allocator->score);
    if (named) {
        char *name = text_printable(allocator->name);
        fprintf(out, "  for %s", name);
        free(name);
    }
    fputc('\n', out);
}

void course_print_grade(FILE *out, const struct course_report *report)
{
    const struct marks *marks = &report->marks;
    double index = 100 * or_zero(report->allocator->score);
    double kops = or_zero(report->allocator->ops_per_sec) / 1000;
    double percent = 100 * or_zero(report->allocator->utilization);
    double valid = (double)marks->valid_traces;
    switch (report->course) {
    case COURSE_CSAPP:
        fprintf(out, "correct:%zu\nperfidx:%.0f\n", marks->valid_traces, index);
        break;
    case COURSE_CSCI380:
        fprintf(out,
                "\n{ \"scores\": {\"correct\": %.2f, \"performance\": %.2f}, "
                "\"scoreboard\": [\"%.2f\"] }\n",
                marks->correctness, marks->performance, marks->total);
        break;
    case COURSE_CMU_2013:
        fprintf(out, "\nAUTORESULT_STRING=%zu:%.0f:%.0f:%.0f\n", marks->valid_traces, index, kops,
                percent);
        break;
    case COURSE_CMU_2016: /* The 0 is a deduction for static data, which counts as heap here. */
        fprintf(
            out,
            "{\"scores\": {\"Autograded Score\": %.1f}, \"scoreboard\": [%.1f, 0, %.0f, %.1f]}\n",
            index, index, kops, percent);
        break;
    case COURSE_PSU_473:
        fprintf(out,
                "Score: Checkpoint 1: %.0f / 50, Checkpoint 2: %.0f / 100, Final: %.0f / 100\n",
                round_up(50 * valid / (valid + (double)marks->failed_traces)),
                round_up(100 * report->checkpoint_score), round_up(index));
        break;
    }
}
