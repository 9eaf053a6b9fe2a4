/*
 * From a command line to a plan, for every command that runs allocators:
 *
 *     struct setup setup;
 *     bool done = setup_open(&setup, &usage, argc, argv, &error);
 *     (adjust setup.plan, and read your own flags)
 *     done = done && setup_prepare(&setup, &error) && setup_run(&setup, &result, &error);
 *     setup_close(&setup);
 */
#ifndef CLI_SETUP_H
#define CLI_SETUP_H

#include "driver/cli/rubric.h"
#include "driver/cli/sweep.h"
#include "driver/cli/trace_list.h"
#include "driver/result/result.h"

struct setup {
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
bool setup_open(struct setup *setup, const struct usage *usage, int argc, char **argv,
                struct error *error);
/* Loads the traces and builds the allocators. */
bool setup_prepare(struct setup *setup, struct error *error);
/* The same, for a command that needs exactly one allocator, which compiles, and one trace. */
bool setup_prepare_one(struct setup *setup, struct error *error);
/* Only the first half of setup_prepare. */
bool setup_load_traces(struct setup *setup, struct error *error);
/* Fails if `output`, which may be NULL, names a file that the plan so far was made from. */
bool setup_spares_inputs(const struct setup *setup, const char *output, struct error *error);
/* Runs the plan and scores it. Release the result's arena, before closing, either way. */
bool setup_run(struct setup *setup, struct result *result, struct error *error);
/* Needed whether or not setup_open succeeded. */
void setup_close(struct setup *setup);

#endif
