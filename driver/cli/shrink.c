#include "driver/diagnosis/shrink.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/output.h"
#include "driver/base/text.h"
#include "driver/cli/commands.h"
#include "driver/cli/setup.h"

enum { USUAL_SECONDS = 5, MOST_SECONDS = 86400, MOST_SHOWN = 20 };

static const struct flag_group shrink_flags = {
    "Shrinking",
    (const struct flag[]){
        {'o', "output", "FILE", .help = "where to write the short trace; - is standard output"},
        {0, "seconds", "N", .help = "stop searching after this long (default 5)"},
        {0},
    },
};

static const struct usage usage = {
    .command = "mdriver shrink",
    .synopsis = "-m A -f TRACE -o OUT [OPTIONS]",
    .about = "Cuts a trace on which the allocator fails down to a few ops that fail in the same "
             "way. Each line of the result names the line that it came from.",
    .examples = "  mdriver shrink -m mm.c -f binary-bal.rep -o small.rep",
    .groups = (const struct flag_group *const[]){&shrink_flags, &allocator_flags, &setting_flags,
                                                 &build_flags, NULL},
};

/* The remark comes last, so that the message's line numbers hold for the file. */
static bool write_trace(struct setup *setup, const struct shrunk *shrunk, struct output *output,
                        struct error *error)
{
    excerpt_write(&shrunk->excerpt, true, output->stream);
    text_print_lines(output->stream, "# ",
                     arena_format(&setup->arena, "Cut from %s for %s: %s", setup->plan.traces->name,
                                  setup->plan.subjects->name, shrunk->message));
    return output_commit(output, error);
}

static void summarise(struct setup *setup, const struct shrunk *shrunk, const char *path)
{
    struct arena *arena = &setup->arena;
    const struct plan *plan = &setup->plan;
    bool in_file = strcmp(path, "-") != 0;
    notice("%zu of %" PRIu64 " ops still fail, after %zu trials: %s", shrunk->excerpt.count,
           plan->traces->trace->counted_ops, shrunk->trials, shrunk->message);
    if (in_file && shrunk->excerpt.count <= MOST_SHOWN)
        excerpt_write(&shrunk->excerpt, true, stderr);
    if (!shrunk->is_minimal)
        notice("Time ran out; a larger --seconds may cut more.");
    if (in_file)
        notice("For the diagnosis: mdriver -m %s -f %s%s%s",
               (char *)arena_adopt(arena, text_shell_word(plan->subjects->spec)),
               (char *)arena_adopt(arena, text_shell_word(path)), *plan->debug_flags ? " " : "",
               plan->debug_flags);
}

static bool run(struct setup *setup, struct error *error)
{
    const char *path = arguments_text(&setup->arguments, "output");
    double seconds = USUAL_SECONDS;
    if (!path)
        return fail(error, STATUS_BAD_INPUT, "say where to write the short trace, with -o");
    if (!node_number(arguments_get(&setup->arguments, "seconds"), 0, MOST_SECONDS, &seconds,
                     error) ||
        !setup_prepare_one(setup, error) || !setup_spares_inputs(setup, path, error))
        return false;

    struct output output;
    struct shrunk shrunk;
    if (!output_open(&output, path, error))
        return false;
    bool done = shrink(&setup->plan, seconds, &setup->arena, &shrunk, error) &&
                write_trace(setup, &shrunk, &output, error);
    output_discard(&output);
    if (done)
        summarise(setup, &shrunk, path);
    free(shrunk.excerpt.steps);
    return done;
}

int command_shrink(int argc, char **argv)
{
    struct setup setup;
    struct error error;
    bool done = setup_open(&setup, &usage, argc, argv, &error) && run(&setup, &error);
    setup_close(&setup);
    return done ? STATUS_OK : error_report(&error);
}
