#include "driver/cli/commands.h"
#include "driver/cli/setup.h"
#include "driver/diagnosis/debugger.h"

static const struct usage usage = {
    .command = "mdriver debug",
    .synopsis = "-m A -f TRACE [OPTIONS]",
    .about = "Builds the allocator without optimization, and replays the trace under gdb. "
             "The allocator is not confined, and has no time limit.",
    .examples = "  mdriver debug -m mm.c -f short1-bal.rep",
    .groups =
        (const struct flag_group *const[]){&allocator_flags, &setting_flags, &build_flags, NULL},
};

int command_debug(int argc, char **argv)
{
    struct setup setup;
    struct error error;
    bool done = setup_open(&setup, &usage, argc, argv, &error);
    setup.plan.build.for_debugger = true;
    done = done && setup_prepare_one(&setup, &error) && plan_debug(&setup.plan, &error);
    setup_close(&setup);
    return done ? STATUS_OK : error_report(&error);
}
