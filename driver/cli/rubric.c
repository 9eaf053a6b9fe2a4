#include "driver/cli/rubric.h"

#define MOST_OPS_PER_SEC 1e12
#define MOST_POINTS 1e6

const struct flag_group rubric_flags = {
    "Score",
    (const struct flag[]){
        {0, "weight", "W", .help = "utilization's share of the score (default 0.6)"},
        {0, "basis", "time|work", .help = "work counts steps, and so ignores the load"},
        {0, "reference", "A", .help = "whose work is full speed (default segregated)"},
        {0},
    },
};

static const char *const means[] = {"total", "harmonic", NULL};
static const char *const bases[] = {"time", "work", NULL};
static const char *const units[] = {"libc", "ops_per_sec", NULL};
static const char *const courses[] = {"csapp", "csci380", "cmu-2013", "cmu-2016", "psu-473", NULL};

/* Only a throughput ramp has a unit, and so an `absolute`. */
static bool read_ramp(const struct node *node, struct ramp *ramp, bool *absolute,
                      struct error *error)
{
    static const char *const keys[] = {"unit", "zero", "full", "floor", "uncapped", NULL};
    if (!node)
        return true;
    *ramp = (struct ramp){.full = 1};
    double most = absolute ? MOST_OPS_PER_SEC : 1;
    int unit = 0;
    if (!node_expect_keys(node, keys + !absolute, error) ||
        !node_choice(node_get(node, "unit"), units, &unit, error) ||
        !node_number(node_get(node, "zero"), 0, most, &ramp->zero, error) ||
        !node_number(node_get(node, "full"), 0, most, &ramp->full, error) ||
        !node_number(node_get(node, "floor"), 0, most, &ramp->floor, error) ||
        !node_flag(node_get(node, "uncapped"), &ramp->uncapped, error))
        return false;
    if (absolute)
        *absolute = unit;
    if (!unit && ramp->full > 100)
        return node_fail(node, error, "%s: %g times libc's speed? Add `unit: ops_per_sec`",
                         node->key, ramp->full);
    return ramp->zero < ramp->full ||
           node_fail(node, error, "%s: `full` must be above `zero`", node->key);
}

static bool read_formula(const struct node *weight, const struct node *utilization,
                         const struct node *throughput, struct scoring *scoring,
                         struct error *error)
{
    if (!node_number(weight, 0, 1, &scoring->weight, error) ||
        !read_ramp(utilization, &scoring->utilization, NULL, error) ||
        !read_ramp(throughput, &scoring->throughput, &scoring->absolute, error))
        return false;
    /* Work has no seconds: the reference stands for the speed that earns full credit. */
    if (scoring->by_work && scoring->absolute) {
        struct ramp *ramp = &scoring->throughput;
        *ramp = (struct ramp){ramp->zero / ramp->full, 1, ramp->floor / ramp->full, ramp->uncapped};
        scoring->absolute = false;
    }
    return true;
}

static bool read_checkpoint(const struct node *node, struct scoring *scoring, struct error *error)
{
    static const char *const keys[] = {"weight", "utilization_ramp", "throughput_ramp", NULL};
    return !node || (node_expect_keys(node, keys, error) &&
                     read_formula(node_get(node, keys[0]), node_get(node, keys[1]),
                                  node_get(node, keys[2]), scoring, error));
}

static bool read_points(const struct node *node, struct points *points, struct error *error)
{
    static const char *const keys[] = {"per_valid_trace", "correctness", "performance", NULL};
    *points = (struct points){.performance = node ? 0 : 100};
    return !node ||
           (node_expect_keys(node, keys, error) &&
            node_number(node_get(node, keys[0]), 0, MOST_POINTS, &points->per_valid_trace, error) &&
            node_number(node_get(node, keys[1]), 0, MOST_POINTS, &points->correctness, error) &&
            node_number(node_get(node, keys[2]), 0, MOST_POINTS, &points->performance, error) &&
            (points->per_valid_trace + points->correctness + points->performance > 0 ||
             node_fail(node, error, "%s: there are none to earn", node->key)));
}

static const char *describe_ramp(struct arena *arena, const struct ramp *ramp, double scale,
                                 const char *unit)
{
    return arena_format(arena, "%g to %g%s%s%s", ramp->zero * scale, ramp->full * scale, unit,
                        ramp->uncapped ? ", uncapped" : "",
                        ramp->floor > 0 ? arena_format(arena, ", floor %g", ramp->floor * scale)
                                        : "");
}

static const char *describe_points(struct arena *arena, const struct points *points)
{
    const char *text = arena_format(arena, "%g performance", points->performance);
    if (points->correctness > 0)
        text = arena_format(arena, "%g correctness + %s", points->correctness, text);
    if (points->per_valid_trace > 0)
        text = arena_format(arena, "%g a valid trace + %s", points->per_valid_trace, text);
    return text;
}

static void note_rubric(const struct rubric *rubric, struct settings *settings)
{
    struct arena *arena = settings->arena;
    const struct scoring *scoring = &rubric->scoring;
    settings_note(settings, "weight", arena_format(arena, "%g", scoring->weight));
    settings_note(settings, "utilization_ramp",
                  describe_ramp(arena, &scoring->utilization, 100, "%"));
    settings_note(settings, "throughput_ramp",
                  scoring->absolute
                      ? describe_ramp(arena, &scoring->throughput, 1e-3, " Kops")
                      : describe_ramp(arena, &scoring->throughput, 1,
                                      scoring->by_work ? " x the reference" : " x libc"));
    if (scoring->harmonic)
        settings_note(settings, "mean", "harmonic");
    if (scoring->by_work) {
        settings_note(settings, "basis", "work");
        settings_note(settings, "reference", rubric->work_reference);
    }
    if (settings_get(settings, "points"))
        settings_note(settings, "points", describe_points(arena, &rubric->points));
}

bool rubric_read(struct rubric *rubric, struct settings *settings, struct error *error)
{
    const struct node *reference_node = settings_get(settings, "reference");
    const char *reference = "segregated";
    int mean = 0, basis = 0, course = COURSE_CSAPP;
    if (!node_choice(settings_get(settings, "mean"), means, &mean, error) ||
        !node_choice(settings_get(settings, "basis"), bases, &basis, error) ||
        !node_choice(settings_get(settings, "lines"), courses, &course, error) ||
        !node_text(reference_node, &reference, error))
        return false;
    if (!basis && settings_layer(settings, "reference") == LAYER_FLAGS)
        return fail(error, STATUS_BAD_INPUT, "--reference needs --basis work");
    if (reference_node)
        reference = settings_resolve_allocator(settings->arena, reference_node, reference);

    *rubric = (struct rubric){.scoring = default_scoring,
                              .course = (enum course)course,
                              .work_reference = basis ? reference : NULL};
    rubric->scoring.harmonic = mean;
    rubric->scoring.by_work = basis;
    if (!read_formula(settings_get(settings, "weight"), settings_get(settings, "utilization_ramp"),
                      settings_get(settings, "throughput_ramp"), &rubric->scoring, error) ||
        !read_points(settings_get(settings, "points"), &rubric->points, error))
        return false;
    rubric->checkpoint = rubric->scoring;
    note_rubric(rubric, settings);
    return read_checkpoint(settings_get(settings, "checkpoint"), &rubric->checkpoint, error);
}

struct course_report rubric_report(const struct rubric *rubric,
                                   const struct allocator_result *allocator)
{
    struct allocator_result at_checkpoint = *allocator;
    score_allocator(&rubric->checkpoint, &at_checkpoint);
    return (struct course_report){rubric->course, allocator,
                                  score_marks(&rubric->points, allocator), at_checkpoint.score};
}
