#include "driver/grade/grading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/parallel.h"
#include "driver/bench/run.h"
#include "driver/grade/store.h"
#include "reports/class.h"

/* Enough to keep the cores busy and share the baseline's cost; few enough to lose little. */
enum { GROUP_SIZE = 8 };

struct cohort {
    struct grading *grading;
    struct plan plan;
    struct store store;
    struct result *result; /* an allocator has a name once it is graded */
    size_t graded;
    const double *reference_work; /* for saved results; NULL until one needs it */
};

struct group {
    struct cohort *cohort;
    size_t members[GROUP_SIZE], count; /* indices in the roster */
    struct subject subjects[GROUP_SIZE];
    struct error errors[GROUP_SIZE];
    struct arena arena;
};

static void take_over(struct grading *grading, const struct result *part)
{
    grading->result.machine = part->machine;
    grading->result.machine_count = part->machine_count;
    APPEND(grading->parts, grading->part_count, part->arena);
}

static struct result result_of_one(const struct cohort *cohort, size_t index)
{
    struct result one = *cohort->result;
    one.allocators += index;
    one.allocator_count = 1;
    return one;
}

/* Neither the instructor's paths, nor what it printed while it saw the traces, are kept. */
static bool mark(struct cohort *cohort, size_t index, const struct allocator_result *measured,
                 struct error *error)
{
    const struct grading *grading = cohort->grading;
    struct allocator_result *allocator = &cohort->result->allocators[index];
    *allocator = *measured;
    allocator->name = grading->roster.submissions[index].name;
    allocator->output = NULL;
    for (size_t i = 0; i < allocator->trace_count; i++) {
        allocator->traces[i].path = allocator->traces[i].name = cohort->plan.traces[i].name;
        allocator->traces[i].weight = cohort->plan.traces[i].weight;
    }
    score_allocator(grading->scoring, allocator);
    struct marks *marks = arena_allocate(&cohort->result->arena, 1, sizeof *marks);
    *marks = score_marks(grading->points, allocator);
    allocator->marks = marks;
    cohort->graded++;
    return !isnan(allocator->score) ||
           fail(error, STATUS_BAD_INPUT,
                "these traces give no score: none has a payload that the reference can run");
}

/* The instructor's sources, and those of the submission's that none of them replaces. */
static struct build_options with_helpers(struct group *group, const struct submission *submission)
{
    struct build_options build = group->cohort->plan.build;
    const char **sources = NULL;
    size_t count = 0;
    for (size_t i = 0; i < build.extra_source_count; i++)
        APPEND(sources, count, build.extra_sources[i]);
    for (size_t i = 0; i < submission->helper_count; i++) {
        bool replaced = false;
        for (size_t at = 0; at < build.extra_source_count && !replaced; at++)
            replaced = strcmp(basename(sources[at]), basename(submission->helpers[i])) == 0;
        if (!replaced)
            APPEND(sources, count, submission->helpers[i]);
    }
    build.extra_sources = arena_adopt(&group->arena, sources);
    build.extra_source_count = count;
    return build;
}

static void compile(void *context, size_t member)
{
    struct group *group = context;
    const struct submission *submission =
        &group->cohort->grading->roster.submissions[group->members[member]];
    struct subject *subject = &group->subjects[member];
    struct error *error = &group->errors[member];
    const char *problem = submission->problem;
    struct build_options build = with_helpers(group, submission);
    if (!problem && !subject_prepare(submission->source, &build, &group->arena, subject, error)) {
        /* Only what the machine lacks stops the class. */
        problem = arena_format(&group->arena, "%s", error->message);
        error->status = error->status == STATUS_LACKING ? STATUS_LACKING : STATUS_OK;
    }
    if (problem)
        *subject = (struct subject){.kind = SUBJECT_MEMLIB, .build_error = problem};
    subject->name = submission->name;
}

static bool measure(struct group *group, struct result *measured, struct error *error)
{
    parallel_for(group->count, compile, group);
    for (size_t i = 0; i < group->count; i++)
        if (group->errors[i].status != STATUS_OK) {
            *error = group->errors[i];
            return false;
        }
    struct plan plan = group->cohort->plan;
    plan.subjects = group->subjects;
    plan.subject_count = group->count;
    return plan_run(&plan, measured, error);
}

static void note_choice(const struct submission *submission, struct allocator_result *allocator,
                        struct arena *arena)
{
    if (!submission->choice)
        return;
    notice("mdriver: %s: %s", submission->name, submission->choice);
    allocator_put_note(arena, allocator, allocator->note_count, submission->choice);
}

static bool grade_group(struct group *group, struct error *error)
{
    struct cohort *cohort = group->cohort;
    const struct grading *grading = cohort->grading;
    const struct submission *submissions = grading->roster.submissions;
    if (grading->plan->progress)
        grading->plan->progress((double)cohort->graded / (double)grading->roster.count,
                                submissions[group->members[0]].name);
    struct result measured = {0};
    bool done = measure(group, &measured, error);
    take_over(cohort->grading, &measured);
    for (size_t i = 0; done && i < group->count; i++) {
        size_t index = group->members[i];
        struct result one = result_of_one(cohort, index);
        note_choice(&submissions[index], &measured.allocators[i], &cohort->result->arena);
        done = mark(cohort, index, &measured.allocators[i], error) &&
               (!grading->folder || store_save(&cohort->store, &submissions[index], &one, error));
    }
    arena_release(&group->arena);
    return done;
}

static void inspect(void *context, size_t index)
{
    struct cohort *cohort = context;
    submission_inspect(&cohort->grading->roster.submissions[index], cohort->grading->patterns,
                       &cohort->result->arena);
}

/* No fingerprint could cover all that the reference includes, and it is quick to run again. */
static bool renew_reference(struct cohort *cohort, struct allocator_result *saved,
                            struct error *error)
{
    if (!cohort->plan.work_reference)
        return true;
    if (!cohort->reference_work)
        cohort->reference_work = plan_count_reference(&cohort->plan, &cohort->result->arena, error);
    for (size_t i = 0; cohort->reference_work && i < saved->trace_count; i++)
        saved->traces[i].reference_work = cohort->reference_work[i];
    return cohort->reference_work != NULL;
}

static bool resume(struct cohort *cohort, struct error *error)
{
    struct grading *grading = cohort->grading;
    const char *folder = arena_format(&cohort->result->arena, "%s/saved", grading->folder);
    bool done = store_open(&cohort->store, folder, &cohort->plan, grading->patterns, error);
    for (size_t i = 0; done && i < grading->roster.count; i++) {
        struct result saved = {0};
        if (!store_load(&cohort->store, &grading->roster.submissions[i], &saved))
            continue;
        take_over(cohort->grading, &saved);
        if (saved.allocators->trace_count == cohort->plan.trace_count)
            done = renew_reference(cohort, saved.allocators, error) &&
                   mark(cohort, i, saved.allocators, error);
    }
    grading->resumed = cohort->graded;
    return done;
}

bool grading_run(struct grading *grading, struct error *error)
{
    struct result *result = &grading->result;
    size_t count = grading->roster.count;
    struct cohort cohort = {.grading = grading, .plan = *grading->plan, .result = result};
    cohort.plan.build.untrusted = cohort.plan.must_confine = true;
    cohort.plan.debug_flags = NULL;
    cohort.plan.progress = NULL;
    result->weight = grading->scoring->weight;
    result->allocators = arena_allocate(&result->arena, count, sizeof *result->allocators);
    result->allocator_count = count;

    parallel_for(count, inspect, &cohort);
    bool done = !grading->folder || resume(&cohort, error);
    for (size_t next = 0; done && cohort.graded < count;) {
        struct group group = {.cohort = &cohort};
        for (; next < count && group.count < GROUP_SIZE; next++)
            if (!result->allocators[next].name)
                group.members[group.count++] = next;
        done = grade_group(&group, error);
    }
    return done;
}

void grading_release(struct grading *grading)
{
    for (size_t i = 0; i < grading->part_count; i++)
        arena_release(&grading->parts[i]);
    free(grading->parts);
    arena_release(&grading->result.arena);
}
