/*
 * From a command line to a plan, for every command that runs allocators:
 *
 *     struct session session;
 *     bool done = session_open(&session, &usage, argc, argv, &error) &&
 *                 (adjust session.plan, read your own flags) && session_prepare(&session, &error)
 * && session_run(&session, &result, &error); session_close(&session);
 */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "driver/cli/rubric.h"
#include "driver/cli/sweep.h"
#include "driver/cli/trace_list.h"

struct session {
    struct arena arena;
    struct arguments arguments;
    struct settings settings;
    struct rubric rubric;
    struct sweep sweep;
    struct trace_list traces;
    struct plan plan;
};

/* For a usage's groups: -m; -f, -t, --config, --profile and the limits; the compiler's flags. */
extern const struct flag_group allocator_flags, setting_flags, build_flags;

/* Reads the flags and the settings into a plan that has no subjects or traces yet. */
bool session_open(struct session *session, const struct usage *usage, int argc, char **argv,
                  struct error *error);
/* Loads the traces and builds the allocators. */
bool session_prepare(struct session *session, struct error *error);
/* The same, for a command that needs exactly one allocator, which compiles, and one trace. */
bool session_prepare_one(struct session *session, struct error *error);
/* Only the first half of session_prepare. */
bool session_load_traces(struct session *session, struct error *error);
/* Runs the plan and scores it. Release the result's arena, before closing, either way. */
bool session_run(struct session *session, struct result *result, struct error *error);
/* Needed whether or not session_open succeeded. */
void session_close(struct session *session);

#endif
