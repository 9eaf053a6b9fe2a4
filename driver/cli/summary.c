#include <string.h>

#include "driver/cli/commands.h"
#include "driver/cli/settings.h"
#include "driver/trace/trace.h"
#include "reports/reports.h"

static const struct flag_group flags = {
    "Options",
    (const struct flag[]){
        {0, "alignment", "N", .help = "for the ceiling: a power of two (default 16)"},
        {0},
    },
};

static const struct usage usage = {
    .command = "mdriver summary",
    .synopsis = "[OPTIONS] TRACE...",
    .about = "Shows what each trace asks of any allocator: ops by kind, peak payload, commonest "
             "sizes, lifetimes, and the ceiling, which is the utilization left once blocks are "
             "aligned. - is standard input.",
    .examples = "  mdriver summary traces/synthetic/program.rep",
    .groups = (const struct flag_group *const[]){&flags, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
};

static void summarize(FILE *out, const struct trace *trace, size_t alignment)
{
    for (size_t i = 0; i < trace->warning_count; i++)
        notice("%s", trace->warnings[i]);
    struct trace_summary summary;
    trace_summarize(trace, &summary);
    report_summary(out, &(struct trace_result){.name = trace->path,
                                               .path = trace->path,
                                               .weight = trace->weight,
                                               .ops = trace->counted_ops,
                                               .peak_payload = trace->peak_payload,
                                               .summary = &summary,
                                               .ceiling = trace_ceiling(trace, alignment)});
}

/* A trace that is refused does not stop the others. */
static int summarize_all(const struct arguments *arguments, size_t alignment)
{
    struct error error;
    int status = STATUS_OK;
    bool first = true;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        struct trace *trace =
            strcmp(path, "-") == 0 ? trace_read(stdin, "-", &error) : trace_load(path, &error);
        if (!trace) {
            status = error_report(&error);
            continue;
        }
        fputs(first ? "" : "\n", stdout);
        first = false;
        summarize(stdout, trace, alignment);
        trace_free(trace);
    }
    return status;
}

int command_summary(int argc, char **argv)
{
    struct arena arena = {0};
    struct arguments arguments;
    struct error error;
    uint64_t alignment = 16;
    bool ready = arguments_parse(&usage, argc, argv, &arena, &arguments, &error) &&
                 settings_alignment(arguments_get(&arguments, "alignment"), &alignment, &error);
    int status = ready ? summarize_all(&arguments, alignment) : error_report(&error);
    arena_release(&arena);
    return status;
}
