#include "reports/compare.h"

#include <math.h>
#include <string.h>

#include "reports/columns.h"
#include "reports/facts.h"
#include "reports/merge.h"

/* Two runs differ by more than the samples within one do, so no timing is trusted below these. */
static const double least_noise_overall = 0.03, least_noise_of_trace = 0.07;
/* The time of a shorter trace turns on where its code and heap happen to lie. */
enum { FEWEST_STEADY_OPS = 200 };
/* Utilization is exact, but a table shows only tenths of a point. */
static const double least_visible = 0.0005;
/* Work moves a little with the compiler. A reference whose work has moved more is another one. */
static const double most_drift = 0.1;

/* One trace, or all together, before and after. */
struct change {
    struct row before, after;
    double speed_before, speed_after;
    double speed; /* after / before - 1 */
    double noise; /* NAN if there were too few samples to tell */
};

/* What the speeds of two results are relative to. */
struct yardsticks {
    bool work_before, work;
    bool alike;
};

struct comparison {
    const struct allocator_result *before, *after;
    struct change *changes; /* the traces in common, then the total if that is all of them */
    size_t count;
    bool has_total;
    double drift;
};

static const struct allocator_result *counterpart(const struct result *result, size_t index,
                                                  const struct result *baseline)
{
    if (baseline->allocator_count == 1 && !allocator_named(result, baseline->allocators->name))
        return baseline->allocators;
    return allocator_named(baseline, result->allocators[index].name);
}

static double speed_of(const struct row *row, bool work)
{
    return work ? row->relative_speed : row->ops_per_sec / row->libc_ops_per_sec;
}

/* Independent noises add in squares. A total's spread stands for that of libc beside it too. */
static double noise_of(const struct row *row)
{
    return hypot(row->spread, isfinite(row->libc_spread) ? row->libc_spread : row->spread);
}

/* The number of traces if it has none such. */
static size_t find_trace(const struct allocator_result *allocator, const struct trace_result *trace)
{
    size_t at = 0;
    while (at < allocator->trace_count && !same_trace(&allocator->traces[at], trace))
        at++;
    return at;
}

/* The largest share by which the reference's work on a trace has moved; 0 if none was counted. */
static double reference_drift(const struct allocator_result *before,
                              const struct allocator_result *after)
{
    double drift = 0;
    for (size_t i = 0; i < after->trace_count; i++) {
        size_t old = find_trace(before, &after->traces[i]);
        if (old < before->trace_count)
            drift = fmax(
                drift,
                fabs(after->traces[i].reference_work / before->traces[old].reference_work - 1));
    }
    return drift;
}

static struct yardsticks yardsticks_of(const struct result *result, const struct result *baseline,
                                       double drift)
{
    bool work_before = counts_work(baseline), work = counts_work(result);
    return (struct yardsticks){work_before, work, work == work_before && drift <= most_drift};
}

static struct change change_of(struct row before, struct row after, struct yardsticks yardsticks)
{
    struct change change = {.before = before,
                            .after = after,
                            .speed_before = speed_of(&before, yardsticks.work_before),
                            .speed_after = speed_of(&after, yardsticks.work),
                            .speed = NAN};
    if (yardsticks.alike && !before.failed && !after.failed)
        change.speed = change.speed_after / change.speed_before - 1;
    if (!yardsticks.work) {
        change.noise = hypot(noise_of(&before), noise_of(&after));
        double least = after.total                     ? least_noise_overall
                       : after.ops < FEWEST_STEADY_OPS ? INFINITY
                                                       : least_noise_of_trace;
        change.noise = change.noise < least ? least : change.noise;
    }
    return change;
}

static struct comparison compare(struct arena *arena, const struct result *result, size_t index,
                                 const struct result *baseline)
{
    const struct allocator_result *after = &result->allocators[index];
    const struct allocator_result *before = counterpart(result, index, baseline);
    struct comparison comparison = {.before = before, .after = after};
    if (!before)
        return comparison;
    comparison.drift = reference_drift(before, after);
    struct yardsticks yardsticks = yardsticks_of(result, baseline, comparison.drift);
    bool alike = true;
    comparison.changes = arena_allocate(arena, after->trace_count + 1, sizeof(struct change));
    for (size_t i = 0; i < after->trace_count; i++) {
        size_t old = find_trace(before, &after->traces[i]);
        if (old == before->trace_count)
            continue;
        comparison.changes[comparison.count++] =
            change_of(trace_row(before, old), trace_row(after, i), yardsticks);
        alike =
            alike && before->traces[old].weight == after->traces[i].weight &&
            (before->traces[old].status == RUN_SKIPPED) == (after->traces[i].status == RUN_SKIPPED);
    }
    comparison.has_total = alike && comparison.count > 0 &&
                           comparison.count == after->trace_count &&
                           comparison.count == before->trace_count;
    if (comparison.has_total)
        comparison.changes[comparison.count++] =
            change_of(total_row(arena, before), total_row(arena, after), yardsticks);
    return comparison;
}

bool compare_check(const struct result *result, const struct result *baseline, struct error *error)
{
    struct arena arena = {0};
    size_t compared = 0;
    for (size_t i = 0; i < result->allocator_count; i++)
        compared += compare(&arena, result, i, baseline).count;
    arena_release(&arena);
    return compared > 0 || fail(error, STATUS_BAD_INPUT,
                                "nothing to compare: the baseline has none of these allocators on "
                                "any of these traces");
}

static bool within_noise(const struct change *change)
{
    return fabs(change->speed) <= change->noise;
}

static struct cell utilization_cell(const struct grid *grid, const struct row *row)
{
    if (row->failed)
        return (struct cell){row->total ? "failed" : row->status, TONE_BAD};
    return grid_text(grid, TONE_PLAIN, "%s%s", row->resident ? "~" : "",
                     format_number(AS_SHARE, row->utilization).text);
}

static struct cell points_cell(const struct grid *grid, const struct change *change)
{
    double gain = change->after.utilization - change->before.utilization;
    if (isnan(gain) || change->before.failed || change->after.failed)
        return (struct cell){"n/a", TONE_FAINT};
    if (fabs(gain) < least_visible)
        return (struct cell){"same", TONE_FAINT};
    return grid_text(grid, gain > 0 ? TONE_GOOD : TONE_BAD, "%+.1f", 100 * gain);
}

static struct cell verdict_cell(const struct change *change)
{
    if (!isfinite(change->speed))
        return (struct cell){"", TONE_PLAIN};
    if (isnan(change->noise))
        return (struct cell){"noise unknown", TONE_FAINT};
    if (isinf(change->noise))
        return (struct cell){"too short", TONE_FAINT};
    if (within_noise(change))
        return (struct cell){change->noise > 0 ? "within noise" : "same", TONE_FAINT};
    return change->speed > 0 ? (struct cell){"faster", TONE_GOOD}
                             : (struct cell){"slower", TONE_BAD};
}

static struct grid *comparison_table(struct arena *arena, const struct comparison *comparison)
{
    static const char utilization[] = "utilization", speed[] = "speed";
    static const struct grid_column layout[] = {
        {"trace", NULL, true},       {"was", utilization, false},
        {"now", utilization, false}, {"points", utilization, false},
        {"was", speed, false},       {"now", speed, false},
        {"change", speed, false},    {"", NULL, true},
    };
    struct grid *grid = grid_new(arena, comparison->count, COUNT_OF(layout));
    grid->has_total = comparison->has_total;
    grid->title = grid_text(grid, TONE_PLAIN, "%s against the baseline's %s",
                            comparison->after->name, comparison->before->name)
                      .text;
    for (size_t i = 0; i < COUNT_OF(layout); i++)
        grid_add_column(grid, layout[i].group, layout[i].heading, layout[i].left);
    for (size_t row = 0; row < comparison->count; row++) {
        const struct change *change = &comparison->changes[row];
        struct cell verdict = verdict_cell(change);
        grid_set_row(grid, row,
                     (struct cell[]){
                         grid_text(grid, TONE_PLAIN, "%s", change->after.trace),
                         utilization_cell(grid, &change->before),
                         utilization_cell(grid, &change->after),
                         points_cell(grid, change),
                         grid_number(grid, AS_RATIO, change->speed_before),
                         grid_number(grid, AS_RATIO, change->speed_after),
                         isfinite(change->speed)
                             ? grid_text(grid, verdict.tone, "%+.1f%%", 100 * change->speed)
                             : (struct cell){"n/a", TONE_FAINT},
                         verdict,
                     });
    }
    return grid;
}

struct compared compare_describe(struct arena *arena, const struct result *result, size_t index,
                                 const struct result *baseline)
{
    enum { WIDEST_NAME = 200 };
    struct comparison comparison = compare(arena, result, index, baseline);
    if (comparison.count == 0)
        return (struct compared){
            NULL, arena_format(arena, "%s has nothing to compare with in the baseline\n",
                               display_name(arena, comparison.after->name, WIDEST_NAME))};
    struct compared compared = {comparison_table(arena, &comparison), ""};
    if (comparison.drift > 0)
        compared.remark =
            "The reference's work has changed, so speeds and scores do not compare exactly.\n";
    else if (!comparison.has_total)
        compared.remark =
            "The traces or their weights differ, so overall figures are not compared.\n";
    else if (result->weight == baseline->weight)
        compared.remark = arena_format(arena, "Its score was %s and is now %s.\n",
                                       format_number(AS_POINTS, comparison.before->score).text,
                                       format_number(AS_POINTS, comparison.after->score).text);
    return compared;
}

const char *compare_caveat(struct arena *arena, const struct result *result,
                           const struct result *baseline)
{
    enum { WIDEST = 1000 };
    struct result both = {0};
    facts_merge((struct result[]){*result, *baseline}, (const char *[]){"", ""}, 2, &both);
    const char *caveat = facts_caveat(arena, &both);
    arena_release(&both.arena);
    return caveat ? arena_format(arena, "Note: %s.\n", display_name(arena, caveat, WIDEST)) : "";
}

void compare_print(FILE *out, const struct result *result, const struct result *baseline,
                   const struct table_style *style)
{
    struct arena arena = {0};
    for (size_t i = 0; i < result->allocator_count; i++) {
        struct compared compared = compare_describe(&arena, result, i, baseline);
        fputc('\n', out);
        if (compared.table)
            grid_print(out, compared.table, style->width, style->colour);
        fputs(compared.remark, out);
    }
    fputs(compare_caveat(&arena, result, baseline), out);
    arena_release(&arena);
}

/* A figure that is no longer measured cannot be shown to have held up. */
static bool fell(const struct row *row, const char *what, double before, double after,
                 double allowed)
{
    double loss = 1 - after / before;
    if (!(before > 0) || loss <= allowed + 1e-12)
        return false;
    if (isnan(loss))
        notice("mdriver: %s: %s: its %s was not measured as it was in the baseline", row->allocator,
               row->trace, what);
    else
        notice("mdriver: %s: %s: its %s fell by %.1f%%, and %g%% is allowed", row->allocator,
               row->trace, what, 100 * loss, 100 * allowed);
    return true;
}

/* Among many traces one is slow by chance, so what is noisy is judged overall if it can be. */
static size_t regressions(const struct change *change, bool judge_noisy, double allowed)
{
    const struct row *before = &change->before, *after = &change->after;
    if (before->failed || after->failed)
        return 0;
    size_t count = 0;
    if (judge_noisy || !after->resident)
        count += fell(after, "utilization", before->utilization, after->utilization, allowed);
    if (judge_noisy && !within_noise(change))
        count += fell(after, "speed", change->speed_before,
                      change->speed_before * (1 + change->speed), allowed);
    return count;
}

static bool lacks_an_allocator(const struct result *result, const struct result *baseline)
{
    for (size_t i = 0; i < baseline->allocator_count; i++)
        if (!allocator_named(result, baseline->allocators[i].name))
            return true;
    return false;
}

/* To add or to drop something is fine. To do both may be to rename it, and so escape the check. */
static bool escapes(const struct comparison *comparison, bool another_is_gone)
{
    const struct allocator_result *before = comparison->before, *after = comparison->after;
    bool escaped = before ? !comparison->has_total && comparison->count < before->trace_count &&
                                comparison->count < after->trace_count
                          : another_is_gone;
    if (escaped)
        notice("mdriver: %s: %s in the baseline, which has others instead: take a new one",
               after->name, before ? "some of its traces are not" : "it is not");
    return escaped;
}

size_t compare_regressions(const struct result *result, const struct result *baseline,
                           double allowed)
{
    struct arena arena = {0};
    size_t count = 0;
    bool one_is_gone = lacks_an_allocator(result, baseline);
    for (size_t i = 0; i < result->allocator_count; i++) {
        struct comparison comparison = compare(&arena, result, i, baseline);
        count += escapes(&comparison, one_is_gone);
        for (size_t row = 0; row < comparison.count; row++) {
            const struct change *change = &comparison.changes[row];
            count += regressions(change, change->after.total || !comparison.has_total, allowed);
        }
    }
    arena_release(&arena);
    return count;
}
