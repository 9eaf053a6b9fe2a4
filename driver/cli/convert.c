#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "driver/base/output.h"
#include "driver/cli/commands.h"
#include "driver/trace/import.h"
#include "driver/trace/import_stock.h"

static const char help[] =
    "Usage: mdriver convert --from FORMAT IN -o TRACE [OPTIONS]\n"
    "\n"
    "Turns another tool's log into a trace. A free of a block that was never seen is counted and\n"
    "skipped. With --from rep, rewrites a trace so that a course's stock driver can read it: "
    "dense\n"
    "ids, and only a, r and f. IN or TRACE may be - for standard input or output.\n"
    "\n"
    "Options:\n"
    "      --from FORMAT     mtrace, heaptrack (raw or not, uncompressed), android or rep\n"
    "  -o, --output TRACE    where the trace goes\n"
    "  -h, --help            show this help\n"
    "\n"
    "With --from rep:\n"
    "      --header FAMILY   csapp (the default), csci380, cmu-2013, cmu-2016, penn-state or none\n"
    "      --first N         keep only the first N ops\n"
    "      --balance         end by freeing every block that is left\n"
    "\n"
    "Examples:\n"
    "  zstd -dc heaptrack.app.zst | mdriver convert --from heaptrack - -o app.rep\n"
    "  mdriver convert --from rep app.rep --first 20000 --balance -o app-bal.rep\n";

static const struct format {
    const char *name;
    bool (*import)(struct import *import, struct error *error); /* NULL for a trace */
} formats[] = {{"mtrace", import_mtrace},
               {"heaptrack", import_heaptrack},
               {"android", import_android},
               {"rep", NULL}};

static const struct {
    const char *name;
    enum header_family family;
} headers[] = {{"csapp", FAMILY_CSAPP},         {"csci380", FAMILY_CSAPP},
               {"cmu-2013", FAMILY_CMU_2013},   {"cmu-2016", FAMILY_CMU_2016},
               {"penn-state", FAMILY_CMU_2016}, {"none", FAMILY_NONE}};

struct conversion {
    const struct format *format;
    const char *in, *out;
    struct stock_options stock;
    bool has_stock_options, wants_help;
};

static bool convert_log(const struct format *format, FILE *in, const char *name, FILE *out,
                        uint64_t *ops, struct error *error)
{
    struct import import = {.in = in, .name = name, .format = format->name, .transcript.out = out};
    bool read = format->import(&import, error);
    if (read && import.unfinished_line)
        notice("%s:%lu: the log may be cut short: its last line %s", name, import.unfinished_line,
               import.skipped_unfinished_line ? "is incomplete, and was skipped"
                                              : "has no line break");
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
    const char *name = standard ? "standard input" : conversion->in;
    FILE *in = standard ? stdin : fopen(name, "re");
    if (!in)
        return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
    struct output output;
    uint64_t ops = 0;
    bool done = output_open(&output, conversion->out, error) &&
                (conversion->format->import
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

static bool set_option(struct conversion *conversion, int option, const char *value,
                       struct error *error)
{
    char *end;
    conversion->has_stock_options |= option == 'H' || option == 'N' || option == 'B';
    switch (option) {
    case 'F':
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            if (strcasecmp(value, formats[i].name) == 0) {
                conversion->format = &formats[i];
                return true;
            }
        return fail(error, STATUS_BAD_INPUT,
                    "--from takes mtrace, heaptrack, android or rep, not '%s'", value);
    case 'H':
        for (size_t i = 0; i < COUNT_OF(headers); i++)
            if (strcasecmp(value, headers[i].name) == 0) {
                conversion->stock.header = headers[i].family;
                return true;
            }
        return fail(
            error, STATUS_BAD_INPUT,
            "--header takes csapp, csci380, cmu-2013, cmu-2016, penn-state or none, not '%s'",
            value);
    case 'N':
        conversion->stock.first = strtoull(value, &end, 10);
        return (isdigit((unsigned char)*value) && !*end && conversion->stock.first > 0) ||
               fail(error, STATUS_BAD_INPUT, "--first takes a whole number above 0, not '%s'",
                    value);
    case 'B':
        return conversion->stock.balance = true;
    case 'o':
        conversion->out = value;
        return true;
    case 'h':
        return conversion->wants_help = true;
    default:
        return fail(error, STATUS_BAD_INPUT, "see mdriver convert --help");
    }
}

static bool parse_arguments(int argc, char **argv, struct conversion *conversion,
                            struct error *error)
{
    static const struct option options[] = {{"from", required_argument, NULL, 'F'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"header", required_argument, NULL, 'H'},
                                            {"first", required_argument, NULL, 'N'},
                                            {"balance", no_argument, NULL, 'B'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;)
        if (!set_option(conversion, option, optarg, error))
            return false;
    if (conversion->wants_help)
        return true;
    conversion->in = argv[optind];
    if (!conversion->format || !conversion->out || optind != argc - 1) {
        fail(error, STATUS_BAD_INPUT, "convert needs %s: mdriver convert --from FORMAT IN -o TRACE",
             !conversion->format ? "a format"
             : !conversion->out  ? "a file to write"
                                 : "one file to read");
        return false;
    }
    return !(conversion->has_stock_options && conversion->format->import) ||
           fail(error, STATUS_BAD_INPUT,
                "--header, --first and --balance go with --from rep: convert the log first");
}

int command_convert(int argc, char **argv)
{
    struct conversion conversion = {0};
    struct error error;
    if (!parse_arguments(argc, argv, &conversion, &error))
        return error_report(&error);
    if (conversion.wants_help) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    return convert(&conversion, &error) ? STATUS_OK : error_report(&error);
}
