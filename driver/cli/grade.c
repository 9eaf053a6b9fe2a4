#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/cli/progress.h"
#include "driver/cli/setup.h"
#include "driver/grade/grading.h"
#include "driver/subject/compiler_probe.h"
#include "reports/class.h"

static const struct flag_group grade_flags = {
    "Grading",
    (const struct flag[]){
        {'o', "output", "DIR", .help = "for the gradebook, feedback and report (default grades)"},
        {0, "submission", "NAME",
         "the file to grade, which may hold * (default mm.c); repeat it to name further sources",
         .kind = FLAG_REPEATED},
        {0, "shard", "K/N", .help = "grade only every Nth submission, from the Kth"},
        {0, "csv", "FILE", .help = "a copy of the gradebook; - is standard output"},
        {0, "json", "FILE", .help = "a copy of the results"},
        {0, "gradescope", "FILE", .help = "DIR is one submission: write only results.json"},
        {0, "autolab", "FILE", .help = "likewise: the feedback, then Autolab's last line"},
        {0},
    },
};

static const struct usage usage = {
    .command = "mdriver grade",
    .synopsis = "DIR [OPTIONS]",
    .about =
        "Grades a class: each subfolder of DIR is a submission, and runs confined. Results are "
        "saved as they arrive. Run it again to resume, or to merge shards: only what has changed "
        "is measured again.",
    .examples = "  mdriver grade submissions --profile csapp -t traces\n"
                "  parallel mdriver grade submissions --config course.yaml --shard {}/2 ::: 1 2",
    .groups = (const struct flag_group *const[]){&grade_flags, &setting_flags, &build_flags,
                                                 &rubric_flags, NULL},
    .least_operands = 1,
    .most_operands = 1,
};

struct job {
    struct setup setup;
    struct grading grading;
    struct outputs outputs;
    struct problems problems;
    const char *autograder_file; /* NULL for a class */
};

static bool read_problems(const struct node *node, struct problems *problems, struct error *error)
{
    static const char *const keys[] = {"total", "correctness", "performance", NULL};
    struct problems named = {0};
    if (node && (!node_expect_keys(node, keys, error) ||
                 !node_text(node_get(node, keys[0]), &named.total, error) ||
                 !node_text(node_get(node, keys[1]), &named.correctness, error) ||
                 !node_text(node_get(node, keys[2]), &named.performance, error)))
        return false;
    if (node && node->child_count)
        *problems = named;
    return true;
}

/* The instructor's mistakes must not become every student's. */
static bool check_plan(const struct plan *plan, struct error *error)
{
    for (size_t i = 0; i < plan->build.extra_source_count; i++)
        if (access(plan->build.extra_sources[i], R_OK) != 0)
            return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", plan->build.extra_sources[i],
                        strerror(errno));
    if (!compiler_takes_flags(plan->build.cflags, plan->build.m32, error))
        return false;
    for (size_t i = 0; i < plan->trace_count; i++)
        if (plan->traces[i].trace->peak_payload <= plan->heap_limit)
            return true;
    return fail(error, STATUS_BAD_INPUT, "every trace is beyond the heap limit");
}

static bool read_patterns(struct job *job, struct error *error)
{
    size_t count;
    const struct node *node = settings_get(&job->setup.settings, "submission");
    const struct node *items = settings_items(node, &count);
    const char **patterns = arena_allocate(&job->setup.arena, count + 2, sizeof *patterns);
    patterns[0] = "mm.c";
    job->grading.patterns = patterns;
    for (size_t i = 0; i < count; i++) {
        if (!node_text(&items[i], &patterns[i], error))
            return false;
        if (strchr(patterns[i], '/'))
            return node_fail(&items[i], error,
                             "submission: expected a file's name without its folder, found `%s`",
                             patterns[i]);
    }
    return true;
}

static bool grade(struct job *job, struct error *error)
{
    struct setup *setup = &job->setup;
    struct grading *grading = &job->grading;
    grading->plan = &setup->plan;
    grading->scoring = &setup->rubric.scoring;
    grading->points = &setup->rubric.points;
    if (!read_patterns(job, error) || !check_plan(&setup->plan, error) ||
        !setup_spares_inputs(setup, job->outputs.json.path, error) ||
        !setup_spares_inputs(setup, job->outputs.csv.path, error))
        return false;
    job->grading.result.settings = setup->settings.facts;
    job->grading.result.setting_count = setup->settings.fact_count;
    bool graded = grading_run(grading, error);
    progress_clear();
    return graded;
}

static bool choose_submissions(struct job *job, struct shard shard, struct error *error)
{
    struct setup *setup = &job->setup;
    struct roster *roster = &job->grading.roster;
    const char *others[] = {job->grading.folder, setup->plan.build.headers, NULL};
    const char *class = setup->arguments.operands[0];
    if (folder_is_among(class, others, 1))
        return fail(error, STATUS_BAD_INPUT, "the grades need a folder of their own, not %s",
                    class);
    if (!settings_path(&setup->arena, settings_get(&setup->settings, "trace_folder"), &others[2],
                       error) ||
        !roster_read(roster, class, others, COUNT_OF(others), &setup->arena, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++)
        if (shard_holds(shard, i))
            roster->submissions[kept++] = roster->submissions[i];
    roster->count = kept;
    return true;
}

static void print_class(struct job *job, struct shard shard)
{
    FILE *out = job->outputs.text;
    struct arena *arena = &job->setup.arena;
    const struct result *result = &job->grading.result;
    const char *folder = job->grading.folder;
    if (out && shard.count == 1) {
        settings_print(out, &job->setup.settings);
        grid_print(out, class_leaderboard(arena, result), job->outputs.style.width,
                   job->outputs.style.colour);
        fprintf(out, "\n%s\n", class_summary(arena, result));
        fflush(out);
    }
    size_t built = 0;
    for (size_t i = 0; i < result->allocator_count; i++)
        built += !result->allocators[i].build_error;
    if (!built && shard.count == 1)
        notice("No submission compiled: check --submission, --headers and --cflags.");
    notice("Measured %zu; %zu unchanged since they were saved.",
           result->allocator_count - job->grading.resumed, job->grading.resumed);
    if (shard.count == 1)
        notice("In %s: grades.csv, results.json, index.html and feedback/", folder);
    else
        notice("Shard %zu/%zu is in %s. When all are, run again without --shard for the gradebook.",
               shard.number, shard.count, folder);
}

static bool grade_class(struct job *job, struct error *error)
{
    const struct arguments *arguments = &job->setup.arguments;
    struct shard shard;
    job->grading.folder = "grades";
    if (!node_text(arguments_get(arguments, "output"), &job->grading.folder, error) ||
        !shard_read(arguments_get(arguments, "shard"), &shard, error) ||
        !choose_submissions(job, shard, error) || !outputs_open(&job->outputs, arguments, error) ||
        !setup_load_traces(&job->setup, error) || !grade(job, error))
        return false;
    bool written = outputs_write_files(&job->outputs, &job->grading.result, class_csv, error);
    if (shard.count == 1)
        written &= class_report(job->grading.folder, &job->grading.result, error);
    if (written)
        print_class(job, shard);
    return written;
}

/* With `one` NULL, the student gets no points, and the excuse. */
static bool tell_autograder(const struct job *job, const struct result *one, const char *excuse,
                            struct error *error)
{
    struct output output;
    const char *config = arguments_text(&job->setup.arguments, "config"); /* even a faulty one */
    if (!output_spares(job->autograder_file, &config, 1, error) ||
        !setup_spares_inputs(&job->setup, job->autograder_file, error) ||
        !output_open(&output, job->autograder_file, error))
        return false;
    if (arguments_get(&job->setup.arguments, "gradescope"))
        class_gradescope(output.stream, one, excuse);
    else
        class_autolab(output.stream, one, excuse, &job->problems);
    return output_commit(&output, error);
}

static bool grade_one(struct job *job, struct error *error)
{
    static const char *const for_a_class[] = {"output", "shard", "csv", "json"};
    const struct arguments *arguments = &job->setup.arguments;
    for (size_t i = 0; i < COUNT_OF(for_a_class); i++)
        if (arguments_get(arguments, for_a_class[i]))
            return fail(error, STATUS_BAD_INPUT, "--%s is for a class, not for an autograder",
                        for_a_class[i]);
    if (arguments_get(arguments, "gradescope") && arguments_get(arguments, "autolab"))
        return fail(error, STATUS_BAD_INPUT, "choose --gradescope or --autolab");
    if (access(arguments->operands[0], R_OK) != 0)
        return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", arguments->operands[0],
                    strerror(errno));

    struct submission *submission = arena_allocate(&job->setup.arena, 1, sizeof *submission);
    *submission = (struct submission){.name = "your submission", .folder = arguments->operands[0]};
    job->grading.roster = (struct roster){submission, 1};
    /* A file can be replaced later, so it holds an answer even if the driver is killed. */
    struct stat file;
    bool replaceable = strcmp(job->autograder_file, "-") != 0 &&
                       (stat(job->autograder_file, &file) != 0 || S_ISREG(file.st_mode));
    return read_problems(settings_get(&job->setup.settings, "problems"), &job->problems, error) &&
           setup_load_traces(&job->setup, error) &&
           (!replaceable ||
            tell_autograder(job, NULL,
                            "Grading did not finish within the autograder's time or memory.\n"
                            "A very slow allocator is the usual cause.",
                            error)) &&
           grade(job, error) && tell_autograder(job, &job->grading.result, NULL, error);
}

int command_grade(int argc, char **argv)
{
    struct job job = {.problems = {.total = "Autograded Score"}};
    struct error error, ignored;
    bool done = setup_open(&job.setup, &usage, argc, argv, &error);
    const char *gradescope = arguments_text(&job.setup.arguments, "gradescope");
    job.autograder_file = gradescope ? gradescope : arguments_text(&job.setup.arguments, "autolab");
    done = done && (job.autograder_file ? grade_one : grade_class)(&job, &error);

    int status = done ? STATUS_OK : error_report(&error);
    if (status != STATUS_OK && job.autograder_file)
        tell_autograder(&job, NULL,
                        "The autograder could not run. That is not the submission's fault:\n"
                        "please tell the course staff, who can see why in its log.",
                        &ignored);
    outputs_close(&job.outputs);
    grading_release(&job.grading);
    setup_close(&job.setup);
    return status;
}
