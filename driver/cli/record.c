#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "driver/base/output.h"
#include "driver/base/text.h"
#include "driver/cli/commands.h"
#include "driver/record/events.h"
#include "driver/record/shared.h"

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

enum { MOST_TRACES_LISTED = 10 };

struct recording {
    const char *path;
    bool quiet;
    size_t other_traces;
    struct launch launch;
    struct arena arena;
};

static bool write_trace(const struct recording *recording, const struct launched_process *process,
                        struct output *output, const char *path, struct error *error)
{
    struct transcript transcript = {.out = output->stream};
    bool written = events_transcribe(process, &transcript, error) && output_commit(output, error);
    if (written && !recording->quiet && recording->other_traces <= MOST_TRACES_LISTED)
        notice("%s: %" PRIu64 " ops of %s", path, transcript.ops, launched_program(process));
    /* It is normal for a forked process to free what it inherited. */
    if (written && process == recording->launch.command)
        transcript_warn(&transcript, path);
    transcript_release(&transcript);
    output_discard(output);
    return written;
}

/* app.rep becomes app.3-cc1.rep. */
static const char *next_path(struct recording *recording, const char *program)
{
    char *name = arena_format(&recording->arena, "%s", program);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("+-.", *at))
            *at = '_';
    const char *path = recording->path;
    size_t stem = strlen(path) - (text_ends_with(path, ".rep") ? strlen(".rep") : 0);
    return arena_format(&recording->arena, "%.*s.%zu-%s.rep", (int)stem, path,
                        ++recording->other_traces, name);
}

static bool write_other_traces(struct recording *recording, bool to_files, struct error *error)
{
    for (size_t i = 0; i < recording->launch.other_count; i++) {
        const struct launched_process *process = &recording->launch.others[i];
        if (!events_exist(process))
            continue;
        if (!to_files) {
            notice("mdriver: other processes are left out, since -o does not name a plain file");
            return true;
        }
        const char *path = next_path(recording, launched_program(process));
        struct output output;
        if (!output_open(&output, path, error) ||
            !write_trace(recording, process, &output, path, error))
            return false;
    }
    if (!recording->quiet && recording->other_traces > MOST_TRACES_LISTED)
        notice("and %zu more traces", recording->other_traces - MOST_TRACES_LISTED);
    return true;
}

static bool write_traces(struct recording *recording, struct output *output, struct error *error)
{
    const struct launched_process *command = recording->launch.command;
    bool to_files = output->draft != NULL, has_calls = command && events_exist(command);
    if ((has_calls && !write_trace(recording, command, output, recording->path, error)) ||
        !write_other_traces(recording, to_files, error))
        return false;
    if (!launch_was_followed(&recording->launch, error)) {
        notice("%s: %s", recording->path, has_calls ? "the recording is cut short" : "not written");
        return false;
    }
    if (!has_calls)
        notice("%s: not written, since %s made no calls to the C library's malloc", recording->path,
               launched_program(recording->launch.command));
    return true;
}

static int record(struct recording *recording, char **command)
{
    struct launch_request request = {command, "preload/recorder.so", RECORD_FOLDER_VARIABLE, NULL};
    struct error error;
    struct output output;
    int status;
    foreground_prepare();
    if (output_open(&output, recording->path, &error) &&
        launch_run(&request, &recording->arena, &recording->launch, &error))
        status = launch_status(&recording->launch,
                               write_traces(recording, &output, &error) ? NULL : &error);
    else
        status = error_report(&error);
    output_discard(&output);
    arena_release(&recording->arena);
    return status;
}

int command_record(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"quiet", no_argument, NULL, 'q'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct recording recording = {0};
    for (int option; (option = getopt_long(argc, argv, "+o:qh", options, NULL)) != -1;) {
        if (option == 'o') {
            recording.path = optarg;
        } else if (option == 'q') {
            recording.quiet = true;
        } else if (option == 'h') {
            fputs(help, stdout);
            return STATUS_OK;
        } else {
            notice("see mdriver record --help");
            return STATUS_BAD_INPUT;
        }
    }
    if (!recording.path || optind == argc) {
        notice("mdriver: record needs %s: mdriver record -o TRACE -- COMMAND...",
               recording.path ? "a command" : "a file to write");
        return STATUS_BAD_INPUT;
    }
    return record(&recording, argv + optind);
}
