#include <getopt.h>
#include <string.h>

#include "driver/base/document.h"
#include "driver/base/output.h"
#include "driver/cli/commands.h"
#include "driver/trace/trace.h"
#include "reports/reports.h"

static const char help[] =
    "Usage: mdriver summary TRACE... [--alignment N]\n"
    "\n"
    "Shows what each trace asks of any allocator: ops by kind, peak payload, commonest sizes,\n"
    "lifetimes, and the ceiling, which is the utilization left once blocks are aligned.\n"
    "A TRACE of - is standard input.\n"
    "\n"
    "Options:\n"
    "      --alignment N   for the ceiling: a power of two (default 16)\n"
    "  -h, --help          show this help\n"
    "\n"
    "Example:\n"
    "  mdriver summary traces/synthetic/program.rep\n";

static bool parse_alignment(const char *text, uint64_t *alignment, struct error *error)
{
    struct node node = {.kind = NODE_SCALAR, .key = "--alignment", .text = text};
    return node_integer(&node, 1, 1 << 20, alignment, error) &&
           ((*alignment & (*alignment - 1)) == 0 ||
            node_fail(&node, error, "--alignment: %s is not a power of two", text));
}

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
static int summarize_all(char **paths, size_t alignment)
{
    struct error error;
    struct output output;
    if (!output_open(&output, "-", &error))
        return error_report(&error);
    int status = STATUS_OK;
    for (bool first = true; *paths; paths++) {
        struct trace *trace =
            strcmp(*paths, "-") == 0 ? trace_read(stdin, "-", &error) : trace_load(*paths, &error);
        if (!trace) {
            status = error_report(&error);
            continue;
        }
        fputs(first ? "" : "\n", output.stream);
        first = false;
        summarize(output.stream, trace, alignment);
        trace_free(trace);
    }
    return output_commit(&output, &error) ? status : error_report(&error);
}

int command_summary(int argc, char **argv)
{
    static const struct option options[] = {
        {"alignment", required_argument, NULL, 'a'}, {"help", no_argument, NULL, 'h'}, {0}};
    struct error error;
    uint64_t alignment = 16;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return STATUS_OK;
        }
        if (option != 'a')
            return STATUS_BAD_INPUT;
        if (!parse_alignment(optarg, &alignment, &error))
            return error_report(&error);
    }
    if (optind == argc) {
        notice("summary needs a trace: see mdriver summary --help");
        return STATUS_BAD_INPUT;
    }
    return summarize_all(argv + optind, alignment);
}
