#include "driver/grade/grading.h"

#include <stdlib.h>

#include "driver/base/output.h"
#include "driver/base/parallel.h"
#include "driver/bench/run.h"
#include "driver/grade/store.h"
#include "reports/class.h"

/* Enough to keep the cores busy and share the baseline's cost; few enough to lose little. */
enum { GROUP_SIZE = 8 };

struct class
{
    struct grading *grading;
    struct plan plan;
    struct store store;
    struct result *result; /* an allocator has a name once it is graded */
    size_t graded;
};

struct group {
    struct class *class;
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

static struct result result_of_one(const struct class *class, size_t index)
{
    struct result one = *class->result;
    one.allocators += index;
    one.allocator_count = 1;
    return one;
}

static bool write_feedback(struct class *class, size_t index, struct error *error)
{
    const struct grading *grading = class->grading;
    struct result one = result_of_one(class, index);
    struct output output;
    if (!output_open(&output,
                     arena_format(&class->result->arena, "%s/feedback/%s.txt", grading->folder,
                                  grading->roster.submissions[index].file_stem),
                     error))
        return false;
    class_feedback(output.stream, &one);
    return output_commit(&output, error);
}

/* Neither the instructor's paths, nor what it printed while it saw the traces, are kept. */
static bool mark(struct class *class, size_t index, const struct allocator_result *measured,
                 struct error *error)
{
    const struct grading *grading = class->grading;
    struct allocator_result *allocator = &class->result->allocators[index];
    *allocator = *measured;
    allocator->name = grading->roster.submissions[index].name;
    allocator->output = NULL;
    for (size_t i = 0; i < allocator->trace_count; i++)
        allocator->traces[i].path = allocator->traces[i].name = class->plan.traces[i].name;
    score_allocator(grading->scoring, allocator);
    struct marks *marks = arena_allocate(&class->result->arena, 1, sizeof *marks);
    *marks = score_marks(grading->points, allocator);
    allocator->marks = marks;
    class->graded++;
    return !grading->folder || write_feedback(class, index, error);
}

static void compile(void *context, size_t member)
{
    struct group *group = context;
    const struct submission *submission =
        &group->class->grading->roster.submissions[group->members[member]];
    struct subject *subject = &group->subjects[member];
    struct error *error = &group->errors[member];
    const char *problem = submission->problem;
    if (!problem && !subject_prepare(submission->source, &group->class->plan.build, &group->arena,
                                     subject, error)) {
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
    struct plan plan = group->class->plan;
    plan.subjects = group->subjects;
    plan.subject_count = group->count;
    return plan_run(&plan, measured, error);
}

static bool grade_group(struct group *group, struct error *error)
{
    struct class *class = group->class;
    const struct grading *grading = class->grading;
    const struct submission *submissions = grading->roster.submissions;
    if (grading->plan->progress)
        grading->plan->progress((double)class->graded / (double)grading->roster.count,
                                submissions[group->members[0]].name);
    struct result measured = {0};
    bool done = measure(group, &measured, error);
    take_over(class->grading, &measured);
    for (size_t i = 0; done && i < group->count; i++) {
        size_t index = group->members[i];
        struct result one = result_of_one(class, index);
        done = mark(class, index, &measured.allocators[i], error) &&
               (!grading->folder || store_save(&class->store, &submissions[index], &one, error));
    }
    arena_release(&group->arena);
    return done;
}

static void inspect(void *context, size_t index)
{
    struct class *class = context;
    submission_inspect(&class->grading->roster.submissions[index], class->grading->pattern,
                       &class->result->arena);
}

static bool resume(struct class *class, struct error *error)
{
    struct grading *grading = class->grading;
    struct arena *arena = &class->result->arena;
    bool done = output_make_folder(arena_format(arena, "%s/feedback", grading->folder), error) &&
                store_open(&class->store, arena_format(arena, "%s/saved", grading->folder),
                           &class->plan, grading->pattern, error);
    for (size_t i = 0; done && i < grading->roster.count; i++) {
        struct result saved = {0};
        if (!store_load(&class->store, &grading->roster.submissions[i], &saved))
            continue;
        take_over(class->grading, &saved);
        if (saved.allocators->trace_count == class->plan.trace_count)
            done = mark(class, i, saved.allocators, error);
    }
    grading->resumed = class->graded;
    return done;
}

bool grading_run(struct grading *grading, struct error *error)
{
    struct result *result = &grading->result;
    size_t count = grading->roster.count;
    struct class class = {.grading = grading, .plan = *grading->plan, .result = result};
    class.plan.build.untrusted = class.plan.must_confine = true;
    class.plan.debug_flags = NULL;
    class.plan.progress = NULL;
    result->weight = grading->scoring->weight;
    result->allocators = arena_allocate(&result->arena, count, sizeof *result->allocators);
    result->allocator_count = count;

    parallel_for(count, inspect, &class);
    bool done = !grading->folder || resume(&class, error);
    for (size_t next = 0; done && class.graded < count;) {
        struct group group = {.class = &class};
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
