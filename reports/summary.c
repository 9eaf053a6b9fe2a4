/* What a trace asks of any allocator, in words. */
#include <math.h>

#include "reports/format.h"
#include "reports/reports.h"

static void print_calls(FILE *out, const struct trace_summary *summary)
{
    const char *separator = ": ";
    for (enum call_kind kind = 0; kind < CALL_KINDS; kind++) {
        if (summary->calls[kind] > 0) {
            fprintf(out, "%s%s %s", separator, format_count(summary->calls[kind]).text,
                    call_name(kind));
            separator = ", ";
        }
    }
}

static void print_sizes(FILE *out, const struct trace_summary *summary)
{
    double requests = (double)summary->calls[CALL_MALLOC] + (double)summary->calls[CALL_REALLOC] +
                      (double)summary->calls[CALL_CALLOC] + (double)summary->calls[CALL_MEMALIGN];
    for (size_t i = 0; i < COMMON_SIZES && summary->common_sizes[i].count > 0; i++)
        fprintf(out, "%s%s B (%s)",
                i == 0       ? "\n  commonest sizes  "
                : i % 3 == 0 ? ",\n                   "
                             : ", ",
                format_count(summary->common_sizes[i].size).text,
                format_number(AS_SHARE, (double)summary->common_sizes[i].count / requests).text);
    fprintf(out, "\n  largest request  %s", size_text(summary->largest_request).text);
}

static void print_lifetimes(FILE *out, const struct trace_summary *summary)
{
    if (summary->lifetime_max > 0)
        fprintf(out, "\n  lifetimes        median %s op%s, 90%% within %s, longest %s",
                format_count(summary->lifetime_median).text, plural(summary->lifetime_median),
                format_count(summary->lifetime_p90).text, format_count(summary->lifetime_max).text);
    fprintf(out, "\n  never freed      %s block%s", format_count(summary->never_freed).text,
            plural(summary->never_freed));
}

void report_summary(FILE *out, const struct trace_result *trace)
{
    struct arena arena = {0};
    const struct trace_summary *summary = trace->summary;
    fprintf(out, "%s\n  ops              %s", display_name(&arena, trace->name, 1000),
            format_count(trace->ops).text);
    if (summary)
        print_calls(out, summary);
    fprintf(out, "\n  peak payload     %s", size_text(trace->peak_payload).text);
    if (trace->peak_payload >= 1024)
        fprintf(out, " (%s bytes)", format_count(trace->peak_payload).text);
    if (summary) {
        fprintf(out, "\n  most blocks      %s live at once",
                format_count(summary->peak_blocks).text);
        print_sizes(out, summary);
        print_lifetimes(out, summary);
    }
    if (isfinite(trace->ceiling))
        fprintf(out, "\n  ceiling          %s utilization, once blocks are aligned",
                format_number(AS_SHARE, trace->ceiling).text);
    fputc('\n', out);
    arena_release(&arena);
}
