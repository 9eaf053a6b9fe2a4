#include "driver/record/recording.h"

#include <ctype.h>
#include <glob.h>
#include <inttypes.h>
#include <string.h>

#include "driver/base/output.h"
#include "driver/base/text.h"
#include "driver/record/head_start.h"
#include "driver/record/shared.h"
#include "driver/trace/bounds.h"

enum { MOST_TRACES_LISTED = 10 };

struct recording {
    const char *path, *stem; /* the latter without .rep */
    bool quiet, to_files;
    struct output output; /* open from the start only if it is a pipe or a device */
    struct launch launch;

    struct head_start head_start;
    bool names_a_cut; /* some trace has been said to be cut short */
    size_t other_traces;
    struct arena arena;
};

static bool follow(void *context, const struct launched_process *command)
{
    struct recording *recording = context;
    return head_start_extend(&recording->head_start, command, recording->launch.folder);
}

/* Reads the rest of the process's calls into the output, and keeps that if there were any. */
static bool finish_trace(struct recording *recording, const struct launched_process *process,
                         struct event_reader *reader, struct output *output, const char *path,
                         struct error *error)
{
    reader->transcript.out = output->stream;
    events_finish(reader, process);
    if (reader->failure)
        recording->launch.journal_errno = reader->failure;
    uint64_t ops = reader->transcript.ops;
    if (ops == 0) {
        output_discard(output);
        return true;
    }
    if (!output_commit(output, error))
        return false;
    if (!recording->quiet && recording->other_traces < MOST_TRACES_LISTED)
        notice("%s: %" PRIu64 " op%s of %s", path, ops, plural(ops), launched_program(process));
    if (reader->cut_short || reader->failure) {
        notice("%s: the recording is cut short", path);
        recording->names_a_cut = true;
    }
    if (ops > TRACE_MAX_OPS)
        notice("%s: a replay takes at most %d ops: shorten it with head", path, TRACE_MAX_OPS);
    return true;
}

static bool write_own_trace(struct recording *recording, struct error *error)
{
    const struct launched_process *command = recording->launch.command;
    struct event_reader *reader = &recording->head_start.reader;
    struct output *output = &recording->output;
    if (!command)
        return true;
    if (!recording->to_files)
        foreground_allow_interrupts(); /* a pipe's reader may never read */
    if ((recording->to_files && !output_open(output, recording->path, error)) ||
        !head_start_copy(&recording->head_start, output->stream, error) ||
        !finish_trace(recording, command, reader, output, recording->path, error))
        return false;
    transcript_warn(&reader->transcript, recording->path);
    return true;
}

static const char *stem_of(const char *path, struct arena *arena)
{
    size_t length = strlen(path) - (text_ends_with(path, ".rep") ? strlen(".rep") : 0);
    return arena_format(arena, "%.*s", (int)length, path);
}

/* app.rep becomes app.3-cc1.rep. */
static const char *next_path(struct recording *recording, const char *program)
{
    char *name = arena_format(&recording->arena, "%s", program);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("+-.", *at))
            *at = '_';
    return arena_format(&recording->arena, "%s.%zu-%s.rep", recording->stem,
                        recording->other_traces + 1, name);
}

/* Files that are named like the traces of other processes, but were not written just now. */
static void warn_of_leftovers(struct recording *recording)
{
    char *pattern = arena_allocate(&recording->arena, 2 * strlen(recording->stem) + 1, 1);
    char *end = pattern;
    for (const char *at = recording->stem; *at; *end++ = *at++)
        if (strchr("\\*?[", *at))
            *end++ = '\\';
    glob_t found = {0};
    glob(arena_format(&recording->arena, "%s.[1-9]*-*.rep", pattern), GLOB_NOSORT, NULL, &found);
    if (found.gl_pathc > recording->other_traces)
        notice("%s: of the traces named %s.N-PROGRAM.rep, an earlier recording left %zu",
               recording->path, recording->stem, found.gl_pathc - recording->other_traces);
    globfree(&found);
}

/* It gives no warning of unknown frees: a forked process frees what it inherited. */
static bool write_other_trace(struct recording *recording, const struct launched_process *process,
                              struct error *error)
{
    const char *path = next_path(recording, launched_program(process));
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    struct event_reader reader = {0};
    bool written = finish_trace(recording, process, &reader, &output, path, error);
    recording->other_traces += reader.transcript.ops > 0;
    transcript_release(&reader.transcript);
    return written;
}

static bool write_other_traces(struct recording *recording, struct error *error)
{
    const struct launch *launch = &recording->launch;
    if (!recording->to_files) {
        if (launch->other_count)
            notice("mdriver: other processes are left out, since -o does not name a plain file");
        return true;
    }
    for (size_t i = 0; i < launch->other_count; i++)
        if (!write_other_trace(recording, &launch->others[i], error))
            return false;
    if (!recording->quiet && recording->other_traces > MOST_TRACES_LISTED)
        notice("and %zu more trace%s", recording->other_traces - MOST_TRACES_LISTED,
               plural(recording->other_traces - MOST_TRACES_LISTED));
    warn_of_leftovers(recording);
    return true;
}

static bool write_traces(struct recording *recording, struct error *error)
{
    if (!write_own_trace(recording, error) || !write_other_traces(recording, error))
        return false;
    const struct event_reader *own = &recording->head_start.reader;
    if (!launch_was_followed(&recording->launch, error)) {
        if (!own->transcript.ops)
            notice("%s: not written", recording->path);
        else if (!recording->names_a_cut)
            notice("%s: calls of the command or of another process are missing", recording->path);
        return false;
    }
    const char *program = launched_program(recording->launch.command);
    if (!own->transcript.ops)
        notice("%s: not written, since %s made no calls to the C library's malloc", recording->path,
               program);
    else if (own->transcript.ops == own->earlier_ops)
        notice("%s: %s made no calls to the C library's malloc, so all the ops are of the program "
               "that started it",
               recording->path, program);
    return true;
}

/* A bad path should fail before the program runs. */
static bool try_output(struct recording *recording, struct error *error)
{
    if (!output_open(&recording->output, recording->path, error))
        return false;
    recording->to_files = recording->output.draft != NULL;
    if (recording->to_files)
        output_discard(&recording->output);
    return true;
}

int record_command(char *const *argv, const char *path, bool quiet)
{
    struct recording recording = {.path = path, .quiet = quiet};
    recording.stem = stem_of(path, &recording.arena);
    struct launch_request request = {.argv = argv,
                                     .library = "preload/recorder.so",
                                     .folder_variable = RECORD_FOLDER_VARIABLE,
                                     .follow = follow,
                                     .context = &recording};
    struct error error;
    int status;
    foreground_prepare();
    if (try_output(&recording, &error) &&
        launch_run(&request, &recording.arena, &recording.launch, &error))
        status = launch_status(&recording.launch, write_traces(&recording, &error) ? NULL : &error);
    else
        status = error_report(&error);
    head_start_release(&recording.head_start);
    output_discard(&recording.output);
    arena_release(&recording.arena);
    return status;
}
