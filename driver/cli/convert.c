#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/convert/import.h"
#include "driver/convert/stock.h"

static const struct flag flags[] = {
    {0, "from", "FORMAT", .help = "mtrace, heaptrack (decompressed), android or rep"},
    {'o', "output", "TRACE", .help = "where the trace goes"},
    {0},
};

static const struct flag stock_flags[] = {
    {0, "header", "FAMILY",
     .help = "csapp (default), csci380, cmu-2013, cmu-2016, penn-state, none"},
    {0, "first", "N", .help = "keep only the first N ops"},
    {0, "balance", .help = "end by freeing every block that is left"},
    {0},
};

static const struct usage usage = {
    .command = "mdriver convert",
    .synopsis = "--from FORMAT IN -o TRACE [OPTIONS]",
    .about = "Turns another tool's log into a trace, or rewrites a trace for a stock driver. "
             "A free of a block that a log never showed is counted and skipped. A rewritten "
             "trace has dense ids and only a, r and f. IN or TRACE may be - for a pipe.",
    .examples = "  zstd -dc heaptrack.app.zst | mdriver convert --from heaptrack - -o app.rep\n"
                "  mdriver convert --from rep app.rep --first 20000 --balance -o app-bal.rep",
    .groups =
        (const struct flag_group *const[]){&(struct flag_group){"Options", flags},
                                           &(struct flag_group){"With --from rep", stock_flags},
                                           NULL},
    .least_operands = 1,
    .most_operands = 1,
};

static const char *const formats[] = {"mtrace", "heaptrack", "android", "rep", NULL};
static importer *const importers[] = {import_mtrace, import_heaptrack, import_android, NULL};

static const char *const headers[] = {"csapp",      "csci380", "cmu-2013", "cmu-2016",
                                      "penn-state", "none",    NULL};
static const enum header_family families[] = {FAMILY_CSAPP,    FAMILY_CSAPP,    FAMILY_CMU_2013,
                                              FAMILY_CMU_2016, FAMILY_CMU_2016, FAMILY_NONE};

struct conversion {
    int format; /* indexes formats and importers */
    const char *in, *out;
    struct stock_options stock;
};

static bool convert_log(int format, FILE *in, const char *name, FILE *out, uint64_t *ops,
                        struct error *error)
{
    struct import import = {
        .in = in, .name = name, .format = formats[format], .transcript.out = out};
    bool read = importers[format](&import, error);
    if (read && import.unfinished_line)
        notice("%s:%lu: the log may be cut short: its last line %s", name, import.unfinished_line,
               import.skipped_unfinished_line ? "is incomplete, and was skipped"
                                              : "has no line break, and was read as it stands");
    if (read)
        transcript_warn(&import.transcript, name);
    *ops = import.transcript.ops;
    transcript_release(&import.transcript);
    return read;
}

static bool convert_trace(const struct stock_options *options, FILE *in, const char *name,
                          FILE *out, uint64_t *ops, struct error *error)
{
    struct trace *trace = trace_read(in, name, error);
    if (!trace)
        return false;
    for (size_t i = 0; i < trace->warning_count; i++)
        notice("%s", trace->warnings[i]);
    struct stock_counts counts = {0};
    bool written = stock_write(trace, options, out, &counts, error);
    if (written && counts.empty_requests)
        notice("%s: requests for 0 bytes now ask for 1, as stock drivers need (%" PRIu64
               " of them)",
               name, counts.empty_requests);
    *ops = counts.ops;
    trace_free(trace);
    return written;
}

static bool convert(const struct conversion *conversion, struct error *error)
{
    bool standard = strcmp(conversion->in, "-") == 0;
    const char *input = standard ? "/dev/stdin" : conversion->in;
    if (!output_spares(conversion->out, &input, 1, error))
        return false;
    const char *name = standard ? "standard input" : conversion->in;
    FILE *in = standard ? stdin : fopen(name, "re");
    if (!in)
        return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
    struct output output;
    uint64_t ops = 0;
    bool done = output_open(&output, conversion->out, error) &&
                (importers[conversion->format]
                     ? convert_log(conversion->format, in, name, output.stream, &ops, error)
                     : convert_trace(&conversion->stock, in, name, output.stream, &ops, error)) &&
                output_commit(&output, error);
    if (done && strcmp(conversion->out, "-") != 0)
        notice("%s: %" PRIu64 " ops", conversion->out, ops);
    output_discard(&output);
    if (!standard)
        fclose(in);
    return done;
}

static bool read_arguments(const struct arguments *arguments, struct conversion *conversion,
                           struct error *error)
{
    const struct node *from = arguments_get(arguments, "from");
    const struct node *header = arguments_get(arguments, "header");
    const struct node *first = arguments_get(arguments, "first");
    int family = 0;
    if (!node_choice(from, formats, &conversion->format, error) ||
        !node_choice(header, headers, &family, error) ||
        !node_integer(first, 1, UINT32_MAX, &conversion->stock.first, error))
        return false;
    conversion->in = arguments->operands[0];
    conversion->out = arguments_text(arguments, "output");
    conversion->stock.header = families[family];
    conversion->stock.balance = arguments_get(arguments, "balance") != NULL;
    if (!from || !conversion->out)
        return fail(error, STATUS_BAD_INPUT, "convert needs %s",
                    from ? "a file to write: -o TRACE" : "a format: --from FORMAT");
    return !importers[conversion->format] || !(header || first || conversion->stock.balance) ||
           fail(error, STATUS_BAD_INPUT,
                "--header, --first and --balance go with --from rep: convert the log first");
}

int command_convert(int argc, char **argv)
{
    struct arena arena = {0};
    struct arguments arguments;
    struct conversion conversion = {0};
    struct error error;
    bool done = arguments_parse(&usage, argc, argv, &arena, &arguments, &error) &&
                read_arguments(&arguments, &conversion, &error) && convert(&conversion, &error);
    arena_release(&arena);
    return done ? STATUS_OK : error_report(&error);
}
