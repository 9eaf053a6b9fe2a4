/* The plots of one trace. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "reports/charts.h"

enum { FRAME_HEIGHT = 190, GUTTER = 18 };

struct subject {
    const struct lineup *lineup;
    size_t trace;
    const char *stem; /* of file names */
};

static const struct trace_result *run_of(const struct subject *subject, size_t member)
{
    return &subject->lineup->allocators[member]->traces[subject->trace];
}

static const char *file_name(const struct subject *subject, const char *kind)
{
    return arena_format(subject->lineup->arena, "%s-%s", subject->stem, kind);
}

static const char *title(const struct subject *subject, const char *what)
{
    struct arena *arena = subject->lineup->arena;
    return arena_format(arena, "%s: %s", what, plot_fit(arena, run_of(subject, 0)->name, 240));
}

static struct plot *new_plot(const struct subject *subject, const char *kind, const char *what,
                             const char *caption)
{
    struct plot *plot =
        plot_new(subject->lineup->arena, file_name(subject, kind), title(subject, what));
    plot->caption = caption;
    return plot;
}

struct unit {
    double size;
    const char *name;
};

/* The largest of the units, each `step` times the last, of which `most` is at least two. */
static struct unit unit_for(double most, double step, const char *const names[4])
{
    struct unit unit = {1, names[0]};
    for (size_t i = 1; i < 4 && most >= 2 * unit.size * step; i++)
        unit = (struct unit){unit.size * step, names[i]};
    return unit;
}

static struct unit byte_unit(double most)
{
    return unit_for(most, 1024, (const char *[]){"bytes", "KiB", "MiB", "GiB"});
}

/* Returns the ops in one unit of the axis, which ends with the trace. */
static double add_ops_axis(struct plot *plot, const struct subject *subject, int tics)
{
    double ops = fmax(1, (double)run_of(subject, 0)->ops);
    struct unit unit =
        unit_for(ops, 1000, (const char *[]){"ops", "thousand ops", "million ops", "billion ops"});
    plot_linear_axis(plot, 'x', arena_format(plot->arena, "time (%s)", unit.name), 0,
                     ops / unit.size, ops < tics ? (int)ops : tics);
    plot_command(plot, "set xrange [0:%g]", ops / unit.size);
    return unit.size;
}

static struct plot *speed_plot(const struct subject *subject)
{
    struct bar_chart chart = speed_bars(lineup_rows(subject->lineup, subject->trace));
    chart.name = file_name(subject, "throughput");
    chart.title = title(subject, chart.title);
    return plot_of_bars(subject->lineup->arena, &chart);
}

static struct plot *waste_plot(const struct subject *subject)
{
    struct bar_chart chart = utilization_bars(lineup_rows(subject->lineup, subject->trace));
    for (size_t i = 0; i < chart.bar_count; i++) {
        const struct anatomy *anatomy = run_of(subject, i)->anatomy;
        double heap = anatomy ? (double)anatomy_heap(anatomy) : 0;
        for (enum heap_part part = 0; anatomy && heap > 0 && part < HEAP_PARTS; part++) {
            chart.bars[i].parts[part] = 100 * (double)anatomy->parts[part] / heap;
            chart.part_names[part] = heap_part_name(part);
            chart.part_count = HEAP_PARTS;
        }
    }
    bool split = chart.part_count > 1;
    for (size_t i = 0; split && i < chart.bar_count; i++)
        chart.bars[i].mark = NAN;
    if (split)
        chart.part_names[PART_PAYLOAD] = "payload (in colour)";
    chart.name = file_name(subject, "utilization");
    chart.title = title(subject, split ? "Utilization and waste" : "Utilization");
    struct plot *plot = plot_of_bars(subject->lineup->arena, &chart);
    if (plot && split)
        plot->caption = "The peak heap, split by use. Padding aligns payloads; overhead, such as "
                        "tags, is inferred from the gaps between blocks; holes lie between blocks, "
                        "and the tail after the last.";
    return plot;
}

/* Lists the members whose heap was followed over time, and returns the largest heap. */
static double find_histories(const struct subject *subject, size_t *members, size_t *count)
{
    double most = 0;
    *count = 0;
    for (size_t i = 0; i < subject->lineup->with_history; i++) {
        const struct anatomy *anatomy = run_of(subject, i)->anatomy;
        if (!anatomy || anatomy->moment_count == 0)
            continue;
        members[(*count)++] = i;
        for (size_t at = 0; at < anatomy->moment_count; at++)
            most = fmax(most, (double)anatomy->moments[at].heap);
    }
    return most;
}

static void add_history(struct plot *plot, const struct anatomy *anatomy, bool heap, double ops,
                        double bytes)
{
    double before = 0;
    PLOT_ROW(plot, 0, 0);
    for (size_t i = 0; i < anatomy->moment_count; i++) {
        const struct moment *moment = &anatomy->moments[i];
        double size = (double)(heap ? moment->heap : moment->payload);
        bool level = i + 1 < anatomy->moment_count && size == before &&
                     size == (double)(heap ? moment[1].heap : moment[1].payload);
        if (!level)
            PLOT_ROW(plot, (double)moment->op / ops, size / bytes);
        before = size;
    }
}

static struct plot *timeline_plot(const struct subject *subject)
{
    size_t members[PLOT_COLOURS], count;
    double most = find_histories(subject, members, &count);
    if (count == 0)
        return NULL;
    static const char payload_style[] = "fc rgb '#d9d9d9' fs solid 1 noborder";
    struct plot *plot = new_plot(subject, "timeline", "Heap and payload", NULL);
    plot_key(plot, KEY_BOX, payload_style, "payload");
    for (size_t i = 0; i < count; i++)
        lineup_key(plot, subject->lineup, members[i], KEY_LINE);
    plot_add_frame(plot, PLOT_AXIS_WIDTH, 2 * PLOT_MARGIN, FRAME_HEIGHT);
    struct unit bytes = byte_unit(most);
    double ops = add_ops_axis(plot, subject, 7);
    plot_linear_axis(plot, 'y', arena_format(plot->arena, "size (%s)", bytes.name), 0,
                     1.02 * most / bytes.size, 6);
    add_history(plot, run_of(subject, members[0])->anatomy, false, ops, bytes.size);
    plot_series(plot, "payload", "using 1:2 with filledcurves x1 %s", payload_style);
    while (count-- > 0) {
        add_history(plot, run_of(subject, members[count])->anatomy, true, ops, bytes.size);
        plot_series(plot, subject->lineup->allocators[members[count]]->name,
                    "using 1:2 with lines lt %d lw 2", subject->lineup->linetypes[members[count]]);
    }
    return plot_finish(plot);
}

/* Small frames in rows. They share their axes, which only those at the edge label. */
struct panels {
    size_t count, across;
    int height, top;
};

static struct panels panels_for(size_t count, int height)
{
    return (struct panels){count, count < 3 ? count : count == 4 ? 2 : 3, height, 0};
}

static void add_panel(struct plot *plot, struct panels *panels, size_t index, const char *name)
{
    int width = (PLOT_WIDTH - PLOT_AXIS_WIDTH - PLOT_MARGIN + GUTTER) / (int)panels->across;
    int column = (int)(index % panels->across);
    if (column == 0) {
        panels->top = plot->height + PLOT_LINE + 4;
        bool last = index + panels->across >= panels->count;
        plot->height = panels->top + panels->height + (last ? PLOT_AXIS_HEIGHT : PLOT_LINE + 14);
    }
    struct frame frame = {PLOT_AXIS_WIDTH + column * width, panels->top, width - GUTTER,
                          panels->height};
    plot_place(plot, frame);
    plot_label(plot, frame.left, frame.top - PLOT_LINE / 2 - 2,
               plot_fit(plot->arena, name, frame.width), "");
}

static void finish_panel(struct plot *plot, const struct panels *panels, size_t index)
{
    if (index % panels->across > 0)
        plot_command(plot, "unset ylabel; set format y ''");
    if (index + panels->across < panels->count)
        plot_command(plot, "unset xlabel");
    plot_panel(plot);
}

/* The eye tells no more shades apart, and few make a far smaller image. Any payload shows. */
enum { DARKEST_SHADE = 9 };

static double shade(int percent)
{
    return percent ? fmax(1, round(percent * DARKEST_SHADE / 100.0)) : 0;
}

/* `most` is the address at the top of the panel. */
static void add_map(struct plot *plot, const struct subject *subject, size_t member, double ops,
                    struct unit bytes, double most)
{
    const struct anatomy *anatomy = run_of(subject, member)->anatomy;
    const struct moment *last = &anatomy->moments[anatomy->moment_count - 1];
    /* An image needs two columns, so a lone moment is drawn twice. */
    size_t stretches = anatomy->moment_count < 2 ? 2 : anatomy->moment_count;
    for (size_t row = 0; row < MAP_ROWS; row++) {
        double filled[MOST_MOMENTS];
        for (size_t i = 0; i < stretches; i++)
            filled[i] = shade(anatomy->moments[i < anatomy->moment_count ? i : 0].filled[row]);
        plot_row(plot, filled, stretches);
    }
    /* Hidden axes scale the image: a `using` expression for each cell is ten times slower. */
    plot_command(plot, "set x2range [-0.5:%g]; set y2range [-0.5:%g]", (double)stretches - 0.5,
                 MAP_ROWS * most / fmax(1, (double)last->heap) - 0.5);
    plot_command(plot, "set palette defined (0 'white', 1 '%s')",
                 plot_colour(subject->lineup->linetypes[member]));
    plot_series(plot, subject->lineup->allocators[member]->name, "matrix axes x2y2 with image");
    add_history(plot, anatomy, true, ops, bytes.size);
    plot_series(plot, "the top of its heap", "using 1:2 with fsteps lt black");
}

static struct plot *map_plot(const struct subject *subject)
{
    size_t members[PLOT_COLOURS], count;
    double most = find_histories(subject, members, &count);
    if (count == 0)
        return NULL;
    struct plot *plot = new_plot(subject, "map", "Heap map",
                                 "Address against time. Colour is payload, from none (white) to "
                                 "all of a band of addresses. The line is the top of the heap.");
    struct panels panels = panels_for(count, count == 1 ? FRAME_HEIGHT : 110);
    for (size_t i = 0; i < count; i++) {
        const char *name = subject->lineup->allocators[members[i]]->name;
        int width = plot_text_width(plot_fit(plot->arena, name, PLOT_WIDTH)) + GUTTER;
        while (panels.across > 1 && width * (int)panels.across > PLOT_WIDTH - PLOT_AXIS_WIDTH)
            panels.across--;
    }

    struct unit bytes = byte_unit(most);
    double top = 1.02 * fmax(most, 1);
    plot_command(plot, "unset colorbox; set cbrange [0:%d]", DARKEST_SHADE);
    for (size_t i = 0; i < count; i++) {
        add_panel(plot, &panels, i, subject->lineup->allocators[members[i]]->name);
        double ops = add_ops_axis(plot, subject, 6 - (int)panels.across);
        plot_linear_axis(plot, 'y', arena_format(plot->arena, "address (%s)", bytes.name), 0,
                         most / bytes.size, 4);
        plot_command(plot, "set yrange [0:%g]; unset grid", top / bytes.size);

        add_map(plot, subject, members[i], ops, bytes, top);
        finish_panel(plot, &panels, i);
    }
    return plot_finish(plot);
}

static const struct call_latency *latency_of(const struct trace_result *run, enum call_kind kind)
{
    return run->latency && run->latency->calls[kind].count > 0 ? &run->latency->calls[kind] : NULL;
}

static void add_percentiles(struct plot *plot, const struct subject *subject, enum call_kind kind)
{
    plot_command(plot, "set xrange [-0.3:3.3]; set xtics ('50' 0, '99' 1, '99.9' 2, 'max' 3); "
                       "set xlabel 'percentile' offset 0,0.6");
    for (size_t i = subject->lineup->count; i-- > 0;) {
        const struct call_latency *call = latency_of(run_of(subject, i), kind);
        for (size_t at = 0; call && at < 4; at++) {
            double time = (double[]){call->median, call->p99, call->p999, call->max}[at];
            PLOT_ROW(plot, (double)at, time < 1 ? 1 : time);
        }
        plot_series(plot,
                    arena_format(plot->arena, "%s in %s", call_name(kind),
                                 subject->lineup->allocators[i]->name),
                    "using 1:2 with linespoints lt %d lw 1.5 ps 0.7",
                    subject->lineup->linetypes[i]);
    }
}

static struct plot *latency_plot(const struct subject *subject)
{
    enum call_kind kinds[CALL_KINDS];
    size_t count = 0;
    double least = NAN, most = 1;
    for (enum call_kind kind = 0; kind < CALL_KINDS; kind++) {
        bool called = false;
        for (size_t i = 0; i < subject->lineup->count; i++) {
            const struct call_latency *call = latency_of(run_of(subject, i), kind);
            called = called || call;
            least = fmin(least, call ? fmax(call->median, 1) : NAN);
            most = fmax(most, call ? call->max : NAN);
        }
        if (called)
            kinds[count++] = kind;
    }
    if (count == 0)
        return NULL;
    struct plot *plot = new_plot(subject, "latency", "Latency",
                                 "The time of single calls, less the clock's own cost. Times below "
                                 "1 ns are drawn at 1 ns.");
    for (size_t i = 0; i < subject->lineup->count; i++)
        if (run_of(subject, i)->latency)
            lineup_key(plot, subject->lineup, i, KEY_POINT);
    struct panels panels = panels_for(count, 160);
    for (size_t i = 0; i < count; i++) {
        add_panel(plot, &panels, i, call_name(kinds[i]));
        plot_log_axis(plot, 'y', "time (ns, log scale)", least, most);

        add_percentiles(plot, subject, kinds[i]);
        finish_panel(plot, &panels, i);
    }
    return plot_finish(plot);
}

static struct plot *pause_plot(const struct subject *subject)
{
    double longest = NAN;
    for (size_t i = 0; i < subject->lineup->count; i++) {
        const struct collector_result *collector = run_of(subject, i)->collector;
        for (size_t at = 0; collector && at < collector->pause_count; at++)
            longest = fmax(longest, collector->pauses[at].seconds * 1e9);
    }
    if (isnan(longest))
        return NULL;
    struct plot *plot =
        new_plot(subject, "pauses", "Collector pauses",
                 "Where pauses are many, only the longest of each stretch is drawn.");
    for (size_t i = 0; i < subject->lineup->count; i++)
        if (run_of(subject, i)->collector)
            lineup_key(plot, subject->lineup, i, KEY_LINE);
    plot_add_frame(plot, PLOT_AXIS_WIDTH, 2 * PLOT_MARGIN, FRAME_HEIGHT);
    struct unit time = unit_for(longest, 1000, (const char *[]){"ns", "µs", "ms", "s"});
    double ops = add_ops_axis(plot, subject, 7);
    plot_linear_axis(plot, 'y', arena_format(plot->arena, "pause (%s)", time.name), 0,
                     longest / time.size, 6);
    for (size_t i = 0; i < subject->lineup->count; i++) {
        const struct collector_result *collector = run_of(subject, i)->collector;
        for (size_t at = 0; collector && at < collector->pause_count; at++)
            PLOT_ROW(plot, (double)collector->pauses[at].op / ops,
                     collector->pauses[at].seconds * 1e9 / time.size);
        plot_series(plot, subject->lineup->allocators[i]->name,
                    "using 1:2 with impulses lt %d dt solid lw 2", subject->lineup->linetypes[i]);
    }
    return plot_finish(plot);
}

/* The trace's number keeps it unique; the rest is the safe part of its name. */
static const char *file_stem(struct arena *arena, size_t index, const char *name)
{
    const char *slash = strrchr(name, '/');
    char *stem = arena_format(arena, "%02zu-%.40s", index + 1, slash ? slash + 1 : name);
    if (text_ends_with(stem, ".rep"))
        stem[strlen(stem) - strlen(".rep")] = '\0';
    for (char *at = stem; *at; at++)
        if ((unsigned char)*at >= 128 || !isalnum((unsigned char)*at))
            *at = '-';
    return stem;
}

void trace_plots(const struct lineup *lineup, size_t trace, struct plot *plots[TRACE_PLOTS])
{
    static struct plot *(*const makers[TRACE_PLOTS])(const struct subject *) = {
        waste_plot, speed_plot, timeline_plot, map_plot, latency_plot, pause_plot};
    struct subject subject = {.lineup = lineup, .trace = trace};
    subject.stem = file_stem(lineup->arena, trace, lineup->allocators[0]->traces[trace].name);
    for (size_t i = 0; i < TRACE_PLOTS; i++) {
        plots[i] = makers[i](&subject);
        if (plots[i])
            plots[i]->folder = "by-trace/";
    }
}
