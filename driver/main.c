#include <stddef.h>
#include <string.h>

#include "driver/base/error.h"
#include "driver/base/memory.h"
#include "driver/cli/commands.h"

#pragma weak command_run
#pragma weak command_list
#pragma weak command_explain
#pragma weak command_debug
#pragma weak command_shrink
#pragma weak command_report
#pragma weak command_summary
#pragma weak command_record
#pragma weak command_exec
#pragma weak command_generate
#pragma weak command_convert
#pragma weak command_grade

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"list", command_list},       {"explain", command_explain},   {"debug", command_debug},
    {"shrink", command_shrink},   {"report", command_report},     {"summary", command_summary},
    {"record", command_record},   {"exec", command_exec},         {"generate", command_generate},
    {"convert", command_convert}, {"grade", command_grade},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return command_run(argc, argv);
}
