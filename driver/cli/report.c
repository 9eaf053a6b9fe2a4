/* mdriver report: render, merge or compare saved results. */
#include <math.h>

#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/cli/thresholds.h"
#include "reports/compare.h"
#include "reports/merge.h"

static const struct flag_group comparing_flags = {
    "Comparing",
    (const struct flag[]){
        {0, "baseline", "FILE", .help = "compare with these saved results, trace by trace"},
        {0, "max-regression", "SHARE",
         .help = "exit 1 if utilization or speed fell by more, as 0.05"},
        {0},
    },
};

static const struct usage usage = {
    .command = "mdriver report",
    .synopsis = "[OPTIONS] RESULT.json...",
    .about = "Shows results that --json or --report saved, without running anything. Several files "
             "are merged into one ranking. - is standard input.",
    .examples = "  mdriver report shard1.json shard2.json --report report\n"
                "  mdriver report new.json --baseline old.json --max-regression 0.05",
    .groups =
        (const struct flag_group *const[]){&comparing_flags, &output_flags, &threshold_flags, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
};

struct job {
    struct arena arena;
    struct arguments arguments;
    struct outputs outputs;
    struct thresholds thresholds;
    double max_regression; /* NAN if not set */
    struct result *parts, merged, baseline;
    const struct result *result; /* the only part, or else the merged one */
};

static bool read_flags(struct job *job, int argc, char **argv, struct error *error)
{
    struct settings settings;
    if (!arguments_parse(&usage, argc, argv, &job->arena, &job->arguments, error) ||
        !settings_open(&settings, &job->arguments, &job->arena, error) ||
        !thresholds_read(&job->thresholds, &settings, error) ||
        !node_number(arguments_get(&job->arguments, "max-regression"), 0, 1, &job->max_regression,
                     error))
        return false;
    return isnan(job->max_regression) || arguments_get(&job->arguments, "baseline") ||
           fail(error, STATUS_BAD_INPUT, "--max-regression needs --baseline FILE");
}

static bool load(struct job *job, struct error *error)
{
    const char *const *files = job->arguments.operands;
    const char *baseline = arguments_text(&job->arguments, "baseline");
    size_t count = job->arguments.operand_count;
    job->parts = arena_allocate(&job->arena, count, sizeof *job->parts);
    for (size_t i = 0; i < count; i++)
        if (!report_json_load(files[i], &job->parts[i], error))
            return false;
    job->result = count == 1 ? job->parts : &job->merged;
    return (count == 1 || merge_results(job->parts, files, count, &job->merged, error)) &&
           (!baseline || (report_json_load(baseline, &job->baseline, error) &&
                          compare_check(job->result, &job->baseline, error)));
}

/* --json may replace an input: that merges in place, or moves the baseline on. */
static bool open_outputs(struct job *job, struct error *error)
{
    struct outputs *outputs = &job->outputs;
    const char *baseline = arguments_text(&job->arguments, "baseline");
    bool opened = outputs_open(outputs, &job->arguments, error) &&
                  output_spares(outputs->csv.path, &baseline, 1, error);
    if (opened && outputs->folder)
        opened =
            output_spares(arena_format(&job->arena, "%s/" REPORT_RESULTS_NAME, outputs->folder),
                          &baseline, 1, error);
    outputs->baseline = job->baseline.allocator_count ? &job->baseline : NULL;
    return opened && output_spares(outputs->csv.path, job->arguments.operands,
                                   job->arguments.operand_count, error);
}

static int finish(struct job *job)
{
    struct error error;
    bool written = outputs_write(&job->outputs, job->result, &error);
    bool for_people = job->outputs.text && !job->outputs.style.tabs;
    if (job->outputs.baseline)
        compare_print(for_people ? job->outputs.text : stderr, job->result, &job->baseline,
                      &job->outputs.style);
    fflush(stdout);

    bool passed = isnan(job->max_regression) ||
                  compare_regressions(job->result, &job->baseline, job->max_regression) == 0;
    for (size_t i = 0; i < job->result->allocator_count; i++)
        passed &= thresholds_met(&job->thresholds, &job->result->allocators[i]);
    if (!written)
        return error_report(&error);
    return passed ? STATUS_OK : STATUS_FAILED;
}

int command_report(int argc, char **argv)
{
    struct job job = {.max_regression = NAN};
    struct error error;
    bool ready =
        read_flags(&job, argc, argv, &error) && load(&job, &error) && open_outputs(&job, &error);
    int status = ready ? finish(&job) : error_report(&error);
    outputs_close(&job.outputs);
    for (size_t i = 0; job.parts && i < job.arguments.operand_count; i++)
        arena_release(&job.parts[i].arena);
    arena_release(&job.merged.arena);
    arena_release(&job.baseline.arena);
    arena_release(&job.arena);
    return status;
}
