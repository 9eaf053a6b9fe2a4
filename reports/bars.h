/* Horizontal bars, as a picture or in a terminal. */
#ifndef REPORTS_BARS_H
#define REPORTS_BARS_H

#include "reports/plot.h"

enum { MOST_BAR_PARTS = 5 };

struct bar {
    const char *name;
    int linetype;
    double parts[MOST_BAR_PARTS]; /* stacked; NAN is left out */
    double spread;                /* as a share of the first part, or NAN */
    double mark;                  /* a value to compare with, or NAN */
    const char *text;             /* beside the bar: its value, or why it has none */
};

struct bar_chart {
    const char *name, *title, *axis;
    double full_scale; /* the axis reaches at least this */
    /* One part has the bar's colour; of two, the second has a tint of it; of more, the rest are
     * greys. */
    const char *part_names[MOST_BAR_PARTS];
    size_t part_count;
    const char *mark_name;
    struct bar *bars;
    size_t bar_count;
};

struct plot *bars_plot(struct arena *arena, const struct bar_chart *chart);
/* Writes a gnuplot script that prints the chart as text. */
void bars_text_script(FILE *script, struct arena *arena, const struct bar_chart *chart, int width);

/* Named rows down the side of a frame; row i is at y = i. */
struct rows {
    struct frame frame;
    int pitch;   /* pixels from one row to the next */
    double half; /* half the height, in rows, that is free to draw in */
};
/* Names that are too long to stand beside their rows go above them. */
struct rows plot_add_rows(struct plot *plot, const char *const *names, size_t count, int thickness,
                          int right);

#endif
