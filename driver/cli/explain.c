#include "reports/explain.h"

#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/cli/setup.h"

static const struct usage usage = {
    .command = "mdriver explain",
    .synopsis = "-m A -f TRACE [OPTIONS]",
    .about =
        "Shows where the heap's bytes went, which ops grew it, and what to change. "
        "It works from the addresses that the allocator returns, so any one on memlib will do.",
    .examples = "  mdriver explain -m mm.c -f binary-bal.rep\n"
                "  mdriver explain -m explicit:merge=off -f binary-bal.rep",
    .groups =
        (const struct flag_group *const[]){&allocator_flags, &setting_flags, &build_flags, NULL},
};

static bool explain(const struct allocator_result *allocator, struct error *error)
{
    const struct trace_result *trace = allocator->traces;
    struct table_style style = terminal_style();
    if (trace->status == RUN_SKIPPED)
        return fail(error, STATUS_BAD_INPUT, "%s: %s", trace->path, trace->error.message);
    if (trace->status != RUN_OK) {
        report_findings(stdout, allocator, style.colour);
        fflush(stdout);
        return fail(error, STATUS_FAILED, "%s failed this trace, so its heap cannot be explained",
                    allocator->name);
    }
    if (!trace->anatomy)
        return fail(error, STATUS_BAD_INPUT,
                    "%s does not get its memory from memlib, so its heap cannot be seen",
                    allocator->name);
    report_explanation(stdout, allocator, trace, style.width, style.colour);
    return true;
}

int command_explain(int argc, char **argv)
{
    struct setup setup;
    struct result result = {0};
    struct error error;
    bool done = setup_open(&setup, &usage, argc, argv, &error);
    setup.plan.check_only = setup.plan.want_anatomy = true;
    done = done && setup_prepare_one(&setup, &error) && setup_run(&setup, &result, &error) &&
           explain(result.allocators, &error);
    arena_release(&result.arena);
    setup_close(&setup);
    return done ? STATUS_OK : error_report(&error);
}
