#include <getopt.h>
#include <stdio.h>

#include "driver/base/error.h"
#include "driver/cli/commands.h"
#include "driver/record/recording.h"

static const char help[] =
    "Usage: mdriver record -o TRACE [-q] -- COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs an unmodified, dynamically linked program, and writes its calls to malloc, calloc,\n"
    "realloc, free and the aligned family (and so C++ new) as a trace. The program's input,\n"
    "output, signals and exit status pass through. Each further process gets a trace beside\n"
    "TRACE: app.rep, app.1-cc1.rep, app.2-as.rep.\n"
    "\n"
    "The calls of all threads go into one valid order. The replay is single-threaded, so it does\n"
    "not show how an allocator behaves under contention.\n"
    "\n"
    "Options:\n"
    "  -o, --output TRACE   where the command's own trace goes\n"
    "  -q, --quiet          print only warnings and errors\n"
    "  -h, --help           show this help\n"
    "\n"
    "Example:\n"
    "  mdriver record -o app.rep -- sqlite3 :memory: 'select 1'\n"
    "  mdriver -f app.rep -m libc -m mimalloc -m jemalloc -m tuned\n";

int command_record(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"quiet", no_argument, NULL, 'q'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *path = NULL;
    bool quiet = false;
    for (int option; (option = getopt_long(argc, argv, "+o:qh", options, NULL)) != -1;) {
        if (option == 'o') {
            path = optarg;
        } else if (option == 'q') {
            quiet = true;
        } else if (option == 'h') {
            fputs(help, stdout);
            return STATUS_OK;
        } else {
            notice("see mdriver record --help");
            return STATUS_BAD_INPUT;
        }
    }
    if (!path || optind == argc) {
        notice("mdriver: record needs %s: mdriver record -o TRACE -- COMMAND...",
               path ? "a command" : "a file to write");
        return STATUS_BAD_INPUT;
    }
    return record_command(argv + optind, path, quiet);
}
