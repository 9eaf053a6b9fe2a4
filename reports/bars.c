#include "reports/bars.h"

#include <math.h>

#include "reports/format.h"

struct rows plot_add_rows(struct plot *plot, const char *const *names, size_t count, int thickness,
                          int right)
{
    enum { WIDEST_BESIDE = 190, GAP = 8 };
    int widest = 0;
    for (size_t i = 0; i < count; i++) {
        int width = plot_text_width(plot_fit(plot->arena, names[i], PLOT_WIDTH));
        widest = width > widest ? width : widest;
    }
    bool above = widest > WIDEST_BESIDE;
    struct rows rows = {.pitch = thickness + (above ? PLOT_LINE + 4 : GAP)};
    rows.half = thickness / 2.0 / rows.pitch;
    rows.frame = plot_add_frame(plot, PLOT_MARGIN + (above ? GAP : widest + GAP), right,
                                rows.pitch * (int)count);
    /* The distance from the top of a row to the middle of what is drawn in it. */
    int middle = rows.pitch - thickness / 2 - GAP / 2;
    double top = -(double)middle / rows.pitch;
    plot_command(plot, "set yrange [%g:%g]; unset ytics; set border 1", top + (double)count, top);
    for (size_t i = 0; i < count; i++) {
        int y = rows.frame.top + (int)i * rows.pitch;
        const char *name = plot_fit(plot->arena, names[i], PLOT_WIDTH - 2 * PLOT_MARGIN - GAP);
        if (above)
            plot_label(plot, rows.frame.left, y + PLOT_LINE / 2, name, "");
        else
            plot_label(plot, rows.frame.left - GAP, y + middle, name, "right");
    }
    return rows;
}

static double bar_end(const struct bar *bar, size_t parts)
{
    double end = 0;
    for (size_t part = 0; part < parts; part++)
        end += isfinite(bar->parts[part]) ? bar->parts[part] : 0;
    return end;
}

static double chart_extent(const struct bar_chart *chart)
{
    double most = chart->full_scale;
    for (size_t i = 0; i < chart->bar_count; i++) {
        const struct bar *bar = &chart->bars[i];
        most = fmax(most, bar_end(bar, chart->part_count));
        most = fmax(most, fmax(bar->mark, bar->parts[0] * (1 + bar->spread)));
    }
    return most;
}

static bool has_marks(const struct bar_chart *chart)
{
    for (size_t i = 0; i < chart->bar_count; i++)
        if (isfinite(chart->bars[i].mark))
            return true;
    return false;
}

static const char *part_fill(struct arena *arena, const struct bar_chart *chart, size_t part,
                             int linetype)
{
    static const char *const greys[MOST_BAR_PARTS] = {NULL, "#1a1a1a", "#6e6e6e", "#b4b4b4",
                                                      "#e2e2e2"};
    if (part > 0 && chart->part_count > 2)
        return arena_format(arena, "fc rgb '%s' fs solid 1 noborder", greys[part]);
    return arena_format(arena, "fc lt %d fs solid %s noborder", linetype, part ? "0.4" : "1");
}

static void add_key(struct plot *plot, const struct bar_chart *chart)
{
    /* Among greys, a coloured part is shown in the first bar's colour. */
    int linetype =
        chart->bar_count == 1 || chart->part_count > 2 ? chart->bars->linetype : PLOT_GREY;
    for (size_t part = 0; chart->part_count > 1 && part < chart->part_count; part++)
        plot_key(plot, KEY_BOX, part_fill(plot->arena, chart, part, linetype),
                 chart->part_names[part]);
    if (has_marks(chart))
        plot_key(plot, KEY_LINE, plot_mark_style, chart->mark_name);
}

static void add_bars(struct plot *plot, const struct bar_chart *chart, struct rows rows)
{
    for (size_t i = 0; i < chart->bar_count; i++) {
        const struct bar *bar = &chart->bars[i];
        for (size_t part = 0; part < chart->part_count; part++) {
            if (bar->parts[part] > 0)
                PLOT_ROW(plot, (double)i, bar_end(bar, part), bar_end(bar, part + 1));
            bool grey = part > 0 && chart->part_count > 2;
            plot_series(plot,
                        arena_format(plot->arena, "row, start and end of %s for %s",
                                     chart->part_names[part], bar->name),
                        "using 2:1:2:3:($1-%.3f):($1+%.3f) with boxxyerror %s", rows.half,
                        rows.half, part_fill(plot->arena, chart, part, grey ? 0 : bar->linetype));
        }
    }
    for (size_t i = 0; i < chart->bar_count; i++)
        PLOT_ROW(plot, (double)i, chart->bars[i].parts[0],
                 chart->bars[i].parts[0] * chart->bars[i].spread);
    plot_series(plot, "row, value and spread", "using 2:1:3 with xerrorbars lt black pt -1");
    double reach = rows.half + 3.0 / rows.pitch;
    for (size_t i = 0; i < chart->bar_count; i++)
        PLOT_ROW(plot, (double)i, chart->bars[i].mark);
    plot_series(
        plot, arena_format(plot->arena, "row and %s", chart->mark_name ? chart->mark_name : ""),
        "using 2:($1-%.3f):(0):(%.3f) with vectors nohead %s", reach, 2 * reach, plot_mark_style);
}

struct plot *bars_plot(struct arena *arena, const struct bar_chart *chart)
{
    struct plot *plot = plot_new(arena, chart->name, chart->title);
    const char **names = arena_allocate(arena, chart->bar_count, sizeof *names);
    int widest = 0;
    for (size_t i = 0; i < chart->bar_count; i++) {
        int width = plot_text_width(chart->bars[i].text);
        widest = width > widest ? width : widest;
        names[i] = chart->bars[i].name;
    }
    add_key(plot, chart);
    struct rows rows = plot_add_rows(plot, names, chart->bar_count, 16, widest + 2 * PLOT_MARGIN);
    double extent = chart_extent(chart);
    plot_linear_axis(plot, 'x', chart->axis, 0, extent, 6);
    if (extent > chart->full_scale)
        plot_command(plot, "set xrange [0:%g]", 1.02 * extent);
    for (size_t i = 0; i < chart->bar_count; i++)
        plot_command(plot, "set label %s at screen X(%d), first %zu right",
                     plot_string(arena, chart->bars[i].text), PLOT_WIDTH - PLOT_MARGIN, i);
    add_bars(plot, chart, rows);
    return plot_finish(plot);
}

static const char part_characters[MOST_BAR_PARTS + 1] = "#=+-.";

static const char *text_heading(struct arena *arena, const struct bar_chart *chart)
{
    const char *heading = chart->axis;
    for (size_t part = 0;
         chart->part_count > 1 && part < chart->part_count && part < MOST_BAR_PARTS; part++)
        heading = arena_format(arena, "%s   %c %s", heading, part_characters[part],
                               chart->part_names[part]);
    return has_marks(chart) ? arena_format(arena, "%s   | %s", heading, chart->mark_name) : heading;
}

void bars_text_script(FILE *script, struct arena *arena, const struct bar_chart *chart, int width)
{
    int names = 0, texts = 0;
    const char **labels = arena_allocate(arena, chart->bar_count, sizeof *labels);
    for (size_t i = 0; i < chart->bar_count; i++)
        labels[i] = chart->bars[i].name;
    display_names(arena, labels, chart->bar_count, width * 2 / 5);
    for (size_t i = 0; i < chart->bar_count; i++) {
        int name = display_width(labels[i]);
        int text = display_width(chart->bars[i].text);
        names = name > names ? name : names;
        texts = text > texts ? text : texts;
    }
    /* One line for each bar, under the heading and over the axis and its numbers. */
    size_t count = chart->bar_count;
    double most = chart_extent(chart) > 0 ? chart_extent(chart) : 1;
    fprintf(script,
            "reset; set encoding utf8; set terminal dumb noenhanced size %d, %zu\n"
            "unset key; unset ytics; set border 1; set xtics nomirror scale 0\n"
            "set lmargin %d; set rmargin %d; set tmargin 1; set bmargin 1\n"
            "set xrange [0:%g]; set yrange [%zu:-1]; set samples %d\n"
            "set label %s at character 0, first -1\n",
            width, count + 4, names + 1, texts + 3, most, count, 4 * width,
            plot_string(arena, text_heading(arena, chart)));
    for (size_t i = 0; i < count; i++) {
        const struct bar *bar = &chart->bars[i];
        fprintf(script, "set label %s at character 0, first %zu\n", plot_string(arena, labels[i]),
                i);
        fprintf(script, "set label %s at character %d, first %zu right\n",
                plot_string(arena, bar->text), width - 1, i);
        if (isfinite(bar->mark))
            fprintf(script, "set label '|' at %g, %zu front\n", bar->mark, i);
    }
    fputs("plot NaN", script);
    for (size_t i = 0; i < count; i++)
        for (size_t part = chart->part_count; part-- > 0;)
            if (chart->bars[i].parts[part] > 0)
                fprintf(script, ", x <= %g ? %zu : NaN with points pt '%c'",
                        bar_end(&chart->bars[i], part + 1), i, part_characters[part]);
    fputc('\n', script);
}
