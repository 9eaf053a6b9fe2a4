/*
 * The command's own calls become text while it runs, on another core. That text waits in the
 * scratch folder, since the program must not come across a file of ours in its own.
 */
#include "driver/record/recording.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/output.h"
#include "driver/base/text.h"
#include "driver/record/events.h"
#include "driver/record/shared.h"
#include "driver/trace/bounds.h"

enum { MOST_TRACES_LISTED = 10, TEXT_BUFFER_BYTES = 256 << 10 };

struct recording {
    const char *path;
    bool quiet, to_files;
    struct output output; /* open from the start only if it is a pipe or a device */
    struct launch launch;

    struct event_reader reader;      /* of the command's own process */
    uint64_t sound_bytes, sound_ops; /* of its text, before any write failed */
    size_t other_traces;
    struct arena arena;
};

static bool begin_text(struct recording *recording)
{
    struct event_reader *reader = &recording->reader;
    if (reader->transcript.out || reader->failure)
        return !reader->failure;
    const char *path = arena_format(&recording->arena, "%s/text", recording->launch.folder);
    if (!(reader->transcript.out = fopen(path, "w+e"))) {
        reader->failure = errno;
        return false;
    }
    setvbuf(reader->transcript.out, arena_allocate(&recording->arena, TEXT_BUFFER_BYTES, 1), _IOFBF,
            TEXT_BUFFER_BYTES);
    return true;
}

static void flush_text(struct recording *recording)
{
    struct transcript *transcript = &recording->reader.transcript;
    if (fflush(transcript->out) != 0 || ferror(transcript->out)) {
        recording->reader.failure = errno;
        return;
    }
    recording->sound_bytes = (uint64_t)ftello(transcript->out);
    recording->sound_ops = transcript->ops;
}

static bool follow(void *context, const struct launched_process *command)
{
    struct recording *recording = context;
    if (!begin_text(recording) || !events_follow(&recording->reader, command))
        return false;
    flush_text(recording);
    return true;
}

static void announce(const struct recording *recording, const char *path, uint64_t ops,
                     const struct launched_process *process)
{
    if (!recording->quiet && recording->other_traces <= MOST_TRACES_LISTED)
        notice("%s: %" PRIu64 " ops of %s", path, ops, launched_program(process));
    if (ops > TRACE_MAX_OPS)
        notice("%s: a replay takes at most %d ops: shorten it with head", path, TRACE_MAX_OPS);
}

static bool copy_text(struct recording *recording, struct error *error)
{
    int text = fileno(recording->reader.transcript.out);
    char *buffer = arena_allocate(&recording->arena, TEXT_BUFFER_BYTES, 1);
    for (uint64_t done = 0, left; (left = recording->sound_bytes - done) > 0;) {
        ssize_t length =
            pread(text, buffer, left < TEXT_BUFFER_BYTES ? left : TEXT_BUFFER_BYTES, (off_t)done);
        if (length <= 0)
            return fail(error, STATUS_LACKING, "cannot read the calls back from %s",
                        recording->launch.folder);
        fwrite(buffer, 1, (size_t)length, recording->output.stream);
        done += (uint64_t)length;
    }
    return true;
}

/* Writes nothing if there are no ops to write. */
static bool write_own_trace(struct recording *recording, struct error *error)
{
    const struct launched_process *command = recording->launch.command;
    if (command && begin_text(recording)) {
        events_finish(&recording->reader, command);
        flush_text(recording);
    }
    if (recording->reader.failure)
        recording->launch.journal_errno = recording->reader.failure;
    if (!command || recording->sound_ops == 0)
        return true;
    if ((recording->to_files && !output_open(&recording->output, recording->path, error)) ||
        !copy_text(recording, error) || !output_commit(&recording->output, error))
        return false;
    announce(recording, recording->path, recording->sound_ops, command);
    transcript_warn(&recording->reader.transcript, recording->path);
    return true;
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

/* It gives no warning of unknown frees: a forked process frees what it inherited. */
static bool write_other_trace(struct recording *recording, const struct launched_process *process,
                              struct error *error)
{
    const char *path = next_path(recording, launched_program(process));
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    struct event_reader reader = {.transcript.out = output.stream};
    events_finish(&reader, process);
    transcript_release(&reader.transcript);
    if (reader.failure)
        recording->launch.journal_errno = reader.failure;
    if (reader.transcript.ops == 0) {
        recording->other_traces--;
        output_discard(&output);
        return true;
    }
    if (!output_commit(&output, error))
        return false;
    announce(recording, path, reader.transcript.ops, process);
    return true;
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
        notice("and %zu more traces", recording->other_traces - MOST_TRACES_LISTED);
    return true;
}

static bool write_traces(struct recording *recording, struct error *error)
{
    if (!write_own_trace(recording, error) || !write_other_traces(recording, error))
        return false;
    if (!launch_was_followed(&recording->launch, error)) {
        notice("%s: %s", recording->path,
               recording->sound_ops ? "the recording is cut short" : "not written");
        return false;
    }
    if (!recording->sound_ops)
        notice("%s: not written, since %s made no calls to the C library's malloc", recording->path,
               launched_program(recording->launch.command));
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
    if (recording.reader.transcript.out)
        fclose(recording.reader.transcript.out);
    transcript_release(&recording.reader.transcript);
    output_discard(&recording.output);
    arena_release(&recording.arena);
    return status;
}
