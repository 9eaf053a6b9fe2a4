/* Utilization against throughput, with each label put where it covers nothing. */
#include <math.h>
#include <stdlib.h>

#include "reports/charts.h"

enum {
    FRAME_HEIGHT = 300,
    POINT_RADIUS = 7,
    LABEL_GAP = 8,
    LONGEST_LABEL = 150,
    MOST_CEILINGS = 2
};

static const char front_style[] = "lc rgb '#9fb0c2' lw 2 dt solid";

struct point {
    double speed, utilization; /* in the axes' units */
    const struct allocator_result *allocator;
};

struct box {
    double left, top, right, bottom;
};

struct scatter {
    struct plot *plot;
    const struct lineup *lineup;
    struct point *points; /* fastest first */
    size_t count;
    struct frame frame;
    struct axis x, y;
    struct box *taken, *labels; /* a label is in both */
    size_t taken_count, label_count;
};

static struct point point_of(const struct lineup *lineup, const struct allocator_result *allocator)
{
    double speed = lineup->work ? allocator->relative_speed : allocator->ops_per_sec / 1e6;
    return (struct point){speed, 100 * allocator->utilization, allocator};
}

static bool is_shown(struct point point)
{
    return point.allocator->valid && point.speed > 1e-20 &&
           isfinite(point.speed + point.utilization);
}

static int fastest_first(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    if (a->speed != b->speed)
        return a->speed > b->speed ? -1 : 1;
    return (a->utilization < b->utilization) - (a->utilization > b->utilization);
}

static struct box box_of_point(const struct scatter *scatter, struct point point)
{
    double x = scatter->frame.left + scatter->frame.width * axis_position(scatter->x, point.speed);
    double y = scatter->frame.top +
               scatter->frame.height * (1 - axis_position(scatter->y, point.utilization));
    return (struct box){x - POINT_RADIUS, y - POINT_RADIUS, x + POINT_RADIUS, y + POINT_RADIUS};
}

static bool touches_any(struct box box, const struct box *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (box.left < others[i].right && others[i].left < box.right &&
            box.top < others[i].bottom && others[i].top < box.bottom)
            return true;
    return false;
}

static bool is_free(const struct scatter *scatter, struct box box)
{
    struct frame frame = scatter->frame;
    if (box.left < frame.left + 2 || box.right > PLOT_WIDTH - 2 || box.top < frame.top - 8 ||
        box.bottom > frame.top + frame.height - 1)
        return false;
    return !touches_any(box, scatter->taken, scatter->taken_count);
}

/* Keeps later labels off a leader, a dot at a time. False if it would cross an earlier one. */
static bool claim_leader(struct scatter *scatter, double x, double y, double end_x, double end_y)
{
    size_t taken_before = scatter->taken_count;
    int dots = (int)(hypot(end_x - x, end_y - y) / 4) + 1;
    for (int i = 1; i <= dots; i++) {
        double dot_x = x + (end_x - x) * i / dots, dot_y = y + (end_y - y) * i / dots;
        struct box dot = {dot_x - 1, dot_y - 1, dot_x + 1, dot_y + 1};
        if (touches_any(dot, scatter->labels, scatter->label_count)) {
            scatter->taken_count = taken_before;
            return false;
        }
        APPEND(scatter->taken, scatter->taken_count, dot);
    }
    return true;
}

/* Tries eight directions at growing distances. A label that is not adjacent gets a leader. */
static bool place_label(struct scatter *scatter, struct point point, const char *text,
                        bool may_cross)
{
    static const int directions[][2] = {{1, 0},  {-1, 0},  {0, -1}, {0, 1},
                                        {1, -1}, {-1, -1}, {1, 1},  {-1, 1}};
    struct box mark = box_of_point(scatter, point);
    double x = mark.left + POINT_RADIUS, y = mark.top + POINT_RADIUS;
    double width = plot_text_width(text), height = PLOT_LINE - 3;
    for (int reach = POINT_RADIUS + 3; reach < FRAME_HEIGHT; reach += 9) {
        for (size_t i = 0; i < COUNT_OF(directions); i++) {
            int across = directions[i][0], down = directions[i][1];
            double near_x = x + across * reach, near_y = y + down * reach * (across ? 0.7 : 1);
            double left = near_x + (across - 1) * width / 2, top = near_y + (down - 1) * height / 2;
            struct box box = {left, top, left + width, top + height};
            if (!is_free(scatter, box) ||
                (!claim_leader(scatter, x, y, near_x, near_y) && !may_cross))
                continue;
            APPEND(scatter->labels, scatter->label_count, box);
            /* Two labels side by side must not read as one. */
            box.left -= LABEL_GAP;
            box.right += LABEL_GAP;
            APPEND(scatter->taken, scatter->taken_count, box);
            plot_label(scatter->plot, (int)near_x, (int)(top + height / 2), text,
                       (const char *[]){"right", "center", "left"}[across + 1]);
            if (reach > POINT_RADIUS + 3)
                plot_command(scatter->plot,
                             "set arrow from screen X(%.0f), Y(%.0f) to screen X(%.0f), Y(%.0f) "
                             "nohead lc rgb '#777777' lw 0.7",
                             x, y, near_x - across, near_y - down);
            return true;
        }
    }
    return false;
}

/* Extends the front leftwards or upwards, and keeps labels off it. */
static void step_to(struct scatter *scatter, struct point *corner, double speed, double utilization)
{
    struct box from = box_of_point(scatter, *corner);
    *corner = (struct point){speed, utilization, NULL};
    struct box to = box_of_point(scatter, *corner);
    APPEND(scatter->taken, scatter->taken_count,
           (struct box){to.left + POINT_RADIUS, to.top + POINT_RADIUS, from.right - POINT_RADIUS,
                        from.bottom - POINT_RADIUS});
    PLOT_ROW(scatter->plot, speed, utilization);
}

/* The steps around the points that no other beats on both counts. */
static void trace_front(struct scatter *scatter)
{
    struct point corner = {scatter->points->speed, scatter->y.least, NULL};
    PLOT_ROW(scatter->plot, corner.speed, corner.utilization);
    for (size_t i = 0; i < scatter->count; i++) {
        struct point point = scatter->points[i];
        if (point.utilization > corner.utilization) {
            step_to(scatter, &corner, point.speed, corner.utilization);
            step_to(scatter, &corner, point.speed, point.utilization);
        }
    }
    step_to(scatter, &corner, scatter->x.least, corner.utilization);
}

static void add_front(struct scatter *scatter)
{
    trace_front(scatter);
    plot_series(
        scatter->plot, "the region behind the Pareto front",
        "using 1:2 with filledcurves x1 fc rgb '#7f93a8' fs transparent solid 0.12 noborder");
    trace_front(scatter);
    plot_series(scatter->plot, "the Pareto front", "using 1:2 with lines %s", front_style);
}

static void add_points(struct scatter *scatter, const char *const *labels)
{
    const struct lineup *lineup = scatter->lineup;
    for (size_t i = 0; i < scatter->count; i++) {
        struct point point = scatter->points[i];
        bool named = false;
        for (size_t member = 0; member < lineup->count; member++)
            named = named || lineup->allocators[member] == point.allocator;
        if (named)
            APPEND(scatter->taken, scatter->taken_count, box_of_point(scatter, point));
        else
            PLOT_ROW(scatter->plot, point.speed, point.utilization);
    }
    plot_series(scatter->plot, "other allocators", "using 1:2 with points lt %d ps 0.5", PLOT_GREY);
    for (size_t i = 0; i < lineup->count; i++) {
        struct point point = point_of(lineup, lineup->allocators[i]);
        if (!is_shown(point))
            continue;
        PLOT_ROW(scatter->plot, point.speed, point.utilization);
        plot_series(scatter->plot, point.allocator->name,
                    "using 1:2 with points lt %d lw 1.5 ps 1.1", lineup->linetypes[i]);
        if (!place_label(scatter, point, labels[i], false))
            place_label(scatter, point, labels[i], true);
    }
}

/* Names stand by their points; if any is too long for that, numbers do, and a key has the names. */
static void choose_labels(struct plot *plot, const struct lineup *lineup, const char **labels)
{
    bool numbered = false;
    for (size_t i = 0; i < lineup->count; i++) {
        const struct allocator_result *allocator = lineup->allocators[i];
        labels[i] =
            arena_format(plot->arena, "%s%s", plot_fit(plot->arena, allocator->name, PLOT_WIDTH),
                         allocator->resident ? " (resident)" : "");
        numbered = numbered || (is_shown(point_of(lineup, allocator)) &&
                                plot_text_width(labels[i]) > LONGEST_LABEL);
    }
    plot->key_x = 0;
    for (size_t i = 0; numbered && i < lineup->count; i++) {
        if (is_shown(point_of(lineup, lineup->allocators[i])))
            plot_key(plot, KEY_POINT,
                     arena_format(plot->arena, "lt %d lw 1.5", lineup->linetypes[i]),
                     arena_format(plot->arena, "%zu: %s", i + 1, labels[i]));
        labels[i] = arena_format(plot->arena, "%zu", i + 1);
    }
}

/* Draws the ceiling of each alignment, and returns how many values it put in `ceilings`. */
static size_t add_ceilings(const struct scatter *scatter, double *ceilings)
{
    size_t count = 0, first_alignment = 0;
    for (size_t i = 0; i < scatter->count && count < MOST_CEILINGS; i++) {
        const struct allocator_result *allocator = scatter->points[i].allocator;
        if (!isfinite(allocator->ceiling) || (count > 0 && allocator->alignment == first_alignment))
            continue;
        const char *style = count ? "lt black dt (3,6)" : "lt black dt (18,5,3,5)";
        plot_key(scatter->plot, KEY_LINE, style,
                 arena_format(scatter->plot->arena, "ceiling (%zu-byte alignment)",
                              allocator->alignment));
        ceilings[count++] = 100 * allocator->ceiling;
        plot_command(scatter->plot,
                     "set arrow from graph 0, first %g to graph 1, first %g nohead front %s",
                     100 * allocator->ceiling, 100 * allocator->ceiling, style);
        first_alignment = allocator->alignment;
    }
    return count;
}

/* libc is timed beside each allocator, so its line is at the mean of those timings. */
static double reference_speed(const struct scatter *scatter)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < scatter->count; i++) {
        double libc = scatter->points[i].allocator->libc_ops_per_sec;
        sum += libc > 0 ? libc / 1e6 : 0;
        count += libc > 0;
    }
    return scatter->lineup->work ? 1 : count > 0 ? sum / count : NAN;
}

static void draw(struct scatter *scatter)
{
    struct plot *plot = scatter->plot;
    bool work = scatter->lineup->work;
    double reference = reference_speed(scatter), ceilings[MOST_CEILINGS], least = 90, most = 100;
    const char *labels[PLOT_COLOURS] = {0};
    plot_key(plot, KEY_LINE, front_style, "Pareto front");
    if (isfinite(reference)) {
        plot_key(plot, KEY_LINE, plot_mark_style, work ? "reference" : "libc");
        plot_command(plot, "set arrow from %g, graph 0 to %g, graph 1 nohead %s", reference,
                     reference, plot_mark_style);
    }
    size_t ceiling_count = add_ceilings(scatter, ceilings);
    choose_labels(plot, scatter->lineup, labels);
    for (size_t i = 0; i < scatter->count; i++) {
        least = fmin(least, scatter->points[i].utilization - 4);
        most = fmax(most, scatter->points[i].utilization);
    }
    struct frame frame = plot_add_frame(plot, PLOT_AXIS_WIDTH, 2 * PLOT_MARGIN, FRAME_HEIGHT);
    scatter->frame = frame;
    scatter->x = plot_log_axis(plot, 'x',
                               work ? "reference's work / own (log scale)"
                                    : "throughput (million ops/s, log scale)",
                               fmin(reference, scatter->points[scatter->count - 1].speed),
                               fmax(reference, scatter->points[0].speed));
    scatter->y = plot_linear_axis(plot, 'y', "utilization (%)", fmax(least, 0), most, 7);

    for (size_t i = 0; i < ceiling_count; i++) {
        double y = frame.top + frame.height * (1 - axis_position(scatter->y, ceilings[i]));
        APPEND(scatter->taken, scatter->taken_count, (struct box){0, y, PLOT_WIDTH, y + 0.1});
    }
    double x = frame.left + frame.width * axis_position(scatter->x, reference);
    APPEND(scatter->taken, scatter->taken_count, (struct box){x - 1, 0, x + 1, plot->height});
    add_front(scatter);
    add_points(scatter, labels);
}

struct plot *tradeoff_plot(const struct lineup *lineup)
{
    const struct result *result = lineup->result;
    struct scatter scatter = {.lineup = lineup};
    scatter.points = arena_allocate(lineup->arena, result->allocator_count, sizeof *scatter.points);
    for (size_t i = 0; i < result->allocator_count; i++) {
        struct point point = point_of(lineup, &result->allocators[i]);
        if (is_shown(point))
            scatter.points[scatter.count++] = point;
    }
    if (scatter.count == 0)
        return NULL;
    qsort(scatter.points, scatter.count, sizeof *scatter.points, fastest_first);
    scatter.plot =
        plot_new(lineup->arena, "tradeoff",
                 lineup->work ? "Utilization against speed" : "Utilization against throughput");
    scatter.plot->caption = "Up and to the right is better. An allocator inside the shaded region "
                            "is beaten on both counts by one at a corner. The ceiling is what "
                            "alignment alone allows. Allocators that failed are left out.";
    draw(&scatter);
    free(scatter.taken);
    free(scatter.labels);
    return plot_finish(scatter.plot);
}
