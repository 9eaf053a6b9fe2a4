#include "driver/cli/commands.h"
#include "driver/cli/session.h"

static const struct usage usage = {
    .command = "mdriver debug",
    .synopsis = "-m A -f TRACE [OPTIONS]",
    .about = "Builds the allocator without optimization, and replays the trace under gdb.\n"
             "The allocator is not confined, and has no time limit.",
    .examples = "  mdriver debug -m mm.c -f short1-bal.rep",
    .groups =
        (const struct flag_group *const[]){&allocator_flags, &setting_flags, &build_flags, NULL},
};

int command_debug(int argc, char **argv)
{
    struct session session;
    struct error error;
    if (session_open(&session, &usage, argc, argv, &error)) {
        session.plan.build.for_debugger = true;
        if (session_prepare_one(&session, &error))
            plan_debug(&session.plan, &error);
    }
    session_close(&session);
    return error_report(&error);
}
