#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/cli/arguments.h"
#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/record/recording.h"

static const struct flag flags[] = {
    {'o', "output", "TRACE", .help = "where the command's own trace goes"},
    {'q', "quiet", .help = "print only warnings and errors"},
    {0},
};

static const struct usage usage = {
    .command = "mdriver record",
    .synopsis = "-o TRACE [OPTIONS] -- COMMAND...",
    .about = "Runs an unmodified program, and writes its calls to the malloc family as a trace. "
             "Its input, output, signals and exit status pass through. Each further process "
             "gets a trace beside TRACE: app.rep, app.1-cc1.rep, app.2-as.rep. "
             "The calls of all threads go into one valid order. The replay is single-threaded, "
             "so it does not show how an allocator behaves under contention.",
    .examples = "  mdriver record -o app.rep -- sqlite3 :memory: 'select 1'\n"
                "  mdriver -f app.rep -m libc -m mimalloc -m jemalloc -m tuned",
    .groups = (const struct flag_group *const[]){&(struct flag_group){"Options", flags}, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operands_are_command = true,
};

/* As in "-o app -- ./app". */
static bool spares_command(const struct arguments *arguments, struct error *error)
{
    const char *output = arguments_text(arguments, "output");
    const char *standard_input = "/dev/stdin";
    return output_spares(output, arguments->operands, arguments->operand_count, error) &&
           output_spares(output, &standard_input, 1, error) &&
           (!input_is_same_file(output, "/dev/stdout") || output_is_descriptor(output) ||
            fail(error, STATUS_BAD_INPUT, "the trace would replace the program's output in %s",
                 output));
}

int command_record(int argc, char **argv)
{
    struct arena arena = {0};
    struct arguments arguments;
    struct error error;
    bool usable = arguments_parse(&usage, argc, argv, &arena, &arguments, &error) &&
                  (arguments_get(&arguments, "output") ||
                   fail(&error, STATUS_BAD_INPUT, "record needs a file to write: -o TRACE")) &&
                  spares_command(&arguments, &error);
    int status = usable ? record_command((char *const *)arguments.operands,
                                         arguments_text(&arguments, "output"),
                                         arguments_get(&arguments, "quiet") != NULL)
                        : error_report(&error);
    arena_release(&arena);
    return status;
}
