#include <stdio.h>
#include <string.h>

#include "driver/base/error.h"
#include "driver/base/memory.h"
#include "driver/base/output.h"
#include "driver/base/process.h"
#include "driver/cli/commands.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"list", command_list},       {"explain", command_explain}, {"debug", command_debug},
    {"shrink", command_shrink},   {"report", command_report},   {"summary", command_summary},
    {"record", command_record},   {"exec", command_exec},       {"generate", command_generate},
    {"convert", command_convert}, {"grade", command_grade},
};

static int dispatch(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-')
        return command_run(argc, argv);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (strcmp(argv[1], "help") == 0) {
        char help[] = "--help";
        return argc > 2 && strcmp(argv[2], "help") != 0
                   ? dispatch(3, (char *[]){argv[0], argv[2], help, NULL})
                   : command_run(2, (char *[]){argv[0], help, NULL});
    }

    notice("mdriver: unknown command `%s`", argv[1]);
    fputs("Name an allocator with -m, a trace with -f, or a folder of traces with -t.\n"
          "The commands are",
          stderr);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stderr, "%s %s", i ? "," : "", commands[i].name);
    fputs(".\n", stderr);
    return STATUS_BAD_INPUT;
}

int main(int argc, char **argv)
{
    process_settle();
    int status = dispatch(argc, argv);
    /* What never reached standard output must not pass for a success. */
    struct output standard;
    struct error error;
    if (status <= STATUS_FAILED &&
        !(output_open(&standard, "-", &error) && output_commit(&standard, &error)))
        return error_report(&error);
    return status;
}
