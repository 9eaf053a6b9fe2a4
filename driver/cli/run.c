/* The main command: check, time and score. */
#include <string.h>

#include "driver/base/text.h"
#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/cli/setup.h"
#include "driver/cli/thresholds.h"
#include "reports/tables.h"

static const struct flag_group run_flags = {
    "Running",
    (const struct flag[]){
        {'c', "check", "FILE", "only check this trace, and time nothing", .kind = FLAG_REPEATED},
        {'l', "libc", .help = "show libc too"},
        {'a', "no-team", .help = "do not check the `team` structure"},
        {'g', "autograder", .help = "end with the lines that grading scripts read"},
        {'A', "autoresult", .help = "the same; without a profile, Autolab's JSON line"},
        {0, "latency", .help = "measure each kind of call (also with -V, --report)"},
        {0, "shard", "K/N", .help = "run only every Nth allocator, from the Kth"},
        {0},
    },
};

static const struct usage usage = {
    .command = "mdriver",
    .synopsis = "[OPTIONS]\n       mdriver COMMAND [OPTIONS]",
    .about = "Checks, times and scores memory allocators on traces. With no -m, it scores ./mm.c, "
             "or compares the built-in allocators if there is none.\n"
             "\n"
             "Commands, each with its own --help:\n"
             "  list       the allocators, their parameters and the profiles\n"
             "  explain    where the heap's bytes went\n"
             "  debug      run one trace under gdb\n"
             "  shrink     the smallest trace that still fails\n"
             "  report     render, merge or compare saved results\n"
             "  grade      a whole class\n"
             "  summary    what a trace asks for\n"
             "  generate   a trace from a workload\n"
             "  record     trace a real program\n"
             "  convert    a trace from another tool's log\n"
             "  exec       run a real program on an allocator",
    .examples = "  mdriver -m mm.c -f short1-bal.rep\n"
                "  mdriver -m explicit -m explicit:fit=best -l --report report",
    .groups = (const struct flag_group *const[]){&allocator_flags, &setting_flags, &run_flags,
                                                 &build_flags, &rubric_flags, &output_flags,
                                                 &threshold_flags, NULL},
};

struct run {
    struct setup setup;
    struct outputs outputs;
    struct thresholds thresholds;
    struct result result;
    size_t judged; /* the allocators before the libc that -l adds */
    bool grading;
};

static bool given(const struct run *run, const char *flag)
{
    return arguments_get(&run->setup.arguments, flag);
}

static bool choose_allocators(struct run *run, struct error *error)
{
    struct sweep *sweep = &run->setup.sweep;
    struct shard shard;
    if (!shard_read(arguments_get(&run->setup.arguments, "shard"), &shard, error))
        return false;
    if (shard.number > sweep->count)
        return fail(error, STATUS_BAD_INPUT, "--shard %zu/%zu is empty: there are %zu allocators",
                    shard.number, shard.count, sweep->count);
    bool add_libc = given(run, "libc") && shard.number == 1;
    for (size_t i = 0; i < sweep->count; i++) {
        add_libc = add_libc && strcmp(sweep->allocators[i].spec, "libc") != 0;
        if (shard_holds(shard, i))
            sweep->allocators[run->judged++] = sweep->allocators[i];
    }
    sweep->count = run->judged;
    if (add_libc)
        sweep->allocators[sweep->count++] = (struct wanted_allocator){.spec = "libc"};
    return true;
}

static bool prepare(struct run *run, int argc, char **argv, struct error *error)
{
    struct setup *setup = &run->setup;
    if (!setup_open(setup, &usage, argc, argv, error) || !choose_allocators(run, error) ||
        !thresholds_read(&run->thresholds, &setup->settings, error) ||
        !outputs_open(&run->outputs, &setup->arguments, error))
        return false;
    run->grading = given(run, "autograder") || given(run, "autoresult");
    if (given(run, "autoresult") && !settings_get(&setup->settings, "lines"))
        setup->rubric.course = COURSE_CMU_2016;

    struct plan *plan = &setup->plan;
    bool details = run->outputs.folder || run->outputs.style.verbosity > 1;
    plan->check_only = given(run, "check");
    plan->check_team = !given(run, "no-team");
    plan->want_latency = !plan->check_only && (details || given(run, "latency"));
    plan->want_anatomy = run->outputs.folder;
    plan->want_summary = run->outputs.folder || run->outputs.json.stream;
    plan->want_edge_cases = !run->grading;
    return setup_prepare(setup, error) &&
           setup_spares_inputs(setup, run->outputs.json.path, error) &&
           setup_spares_inputs(setup, run->outputs.csv.path, error);
}

/* Never for a grading script, which could take these words for the driver's. */
static void print_allocators_words(struct run *run)
{
    for (size_t i = 0; !run->grading && i < run->result.allocator_count; i++) {
        const struct allocator_result *allocator = &run->result.allocators[i];
        struct arena *arena = &run->setup.arena;
        char *name = arena_adopt(arena, text_printable(allocator->name));
        if (allocator->output)
            text_print_lines(stderr, arena_format(arena, "%s printed: ", name), allocator->output);
    }
}

static void print_course_lines(const struct run *run, FILE *out)
{
    if (run->judged > MOST_COMPARED && !run->grading)
        return;
    fputc('\n', out);
    for (size_t i = 0; i < run->judged; i++) {
        struct course_report report = rubric_report(&run->setup.rubric, &run->result.allocators[i]);
        course_print_index(out, &report, run->judged > 1);
        if (run->grading || (report.course == COURSE_PSU_473 && !run->setup.plan.check_only))
            course_print_grade(out, &report);
    }
}

static bool anything_replayed(const struct result *result)
{
    for (size_t i = 0; i < result->allocator_count; i++)
        for (size_t j = 0; j < result->allocators[i].trace_count; j++)
            if (result->allocators[i].traces[j].status != RUN_SKIPPED)
                return true;
    return false;
}

static int finish(struct run *run)
{
    struct error error;
    FILE *text = run->outputs.text;
    print_allocators_words(run);
    if (text && !run->outputs.style.tabs)
        settings_print(text, &run->setup.settings);
    bool written = outputs_write(&run->outputs, &run->result, &error);
    bool replayed = anything_replayed(&run->result);
    if (text && replayed && (run->grading || !run->outputs.style.tabs))
        print_course_lines(run, text);
    fflush(stdout);

    bool passed = true;
    for (size_t i = 0; replayed && i < run->judged; i++)
        passed &= thresholds_met(&run->thresholds, &run->result.allocators[i]);
    if (written && !replayed)
        fail(&error, STATUS_BAD_INPUT, "every trace was skipped, so there is no score");
    int status = !written || !replayed ? error_report(&error) : passed ? STATUS_OK : STATUS_FAILED;
    bool graded = run->grading && replayed && (written || text);
    return graded ? STATUS_OK : status;
}

int command_run(int argc, char **argv)
{
    struct run run = {0};
    struct error error;
    bool ran = prepare(&run, argc, argv, &error) && setup_run(&run.setup, &run.result, &error);
    int status = ran ? finish(&run) : error_report(&error);
    outputs_close(&run.outputs);
    arena_release(&run.result.arena);
    setup_close(&run.setup);
    return status;
}
