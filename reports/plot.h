/*
 * A gnuplot script and its data, built from the top of the picture down. Everything is placed in
 * pixels from the top left corner, so that labels can be kept apart without asking gnuplot.
 */
#ifndef REPORTS_PLOT_H
#define REPORTS_PLOT_H

#include <stdbool.h>
#include <stdio.h>

#include "driver/base/memory.h"

enum {
    PLOT_WIDTH = 540,
    PLOT_MARGIN = 12,
    PLOT_LINE = 18,        /* the height of a line of text */
    PLOT_AXIS_WIDTH = 68,  /* left of a frame, for the y axis's numbers and label */
    PLOT_AXIS_HEIGHT = 52, /* below a frame */
    PLOT_COLOURS = 12,     /* gnuplot's linetypes 1 to 12 are colour-blind safe; 13 is grey */
    PLOT_GREY = 13,
};

struct bytes {
    char *start;
    size_t length;
};

struct plot {
    struct arena *arena;
    const char *name;    /* of its files: letters, digits, dots and hyphens */
    const char *folder;  /* where its images go in a report: "" or "NAME/" */
    const char *title;   /* printable */
    const char *caption; /* for the page, or NULL */
    int height;          /* so far */
    struct bytes script, data, svg, png;

    /* Only until plot_finish. */
    FILE *script_stream, *data_stream;
    const char *clauses; /* of the next plot command */
    size_t series, rows;
    int key_x; /* where the key's next entry goes, or 0 outside the key */
    bool has_panels;
};

/* The script that every plot loads as style.gp. */
extern const char plot_style[];
/* For a line to compare with, such as libc's. */
extern const char plot_mark_style[];
/* "#rrggbb" for a linetype from 1 to PLOT_GREY. */
const char *plot_colour(int linetype);

struct plot *plot_new(struct arena *arena, const char *name, const char *title);
/* Adds a line to the script. Users' text may only get there through plot_string. */
void plot_command(struct plot *plot, const char *format, ...) PRINTF_LIKE(2);
/* A gnuplot string, quotes included, that shows `printable` and can do nothing else. */
const char *plot_string(struct arena *arena, const char *printable);
/* In pixels; errs on the wide side. */
int plot_text_width(const char *printable);
/* Printable, and shortened to fit. */
const char *plot_fit(struct arena *arena, const char *name, int pixels);
/* `y` is the middle of the line; `options` are those of gnuplot's label. */
void plot_label(struct plot *plot, int x, int y, const char *printable, const char *options);

enum key_shape { KEY_BOX, KEY_LINE, KEY_POINT };
/* Adds an entry to a key that flows over as many lines as it needs. */
void plot_key(struct plot *plot, enum key_shape shape, const char *style, const char *name);

struct frame {
    int left, top, width, height;
};
/* A frame below all so far, between the two side margins, with room for an x axis under it. */
struct frame plot_add_frame(struct plot *plot, int left, int right, int height);
void plot_place(struct plot *plot, struct frame frame);

struct axis {
    double least, most;
    bool logarithmic;
};
/* Each sets axis 'x' or 'y' to cover the values, with at most about `tics` numbers. */
struct axis plot_linear_axis(struct plot *plot, char name, const char *label, double least,
                             double most, int tics);
struct axis plot_log_axis(struct plot *plot, char name, const char *label, double least,
                          double most);
/* From 0 at the least to 1 at the most. */
double axis_position(struct axis axis, double value);

/* Adds a row to the series being written, unless one of the values was not measured. */
void plot_row(struct plot *plot, const double *values, size_t count);
#define PLOT_ROW(plot, ...) \
    plot_row(plot, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))
/* Ends the series and, unless it is empty, has it drawn: "using 1:2 with lines". */
void plot_series(struct plot *plot, const char *name, const char *format, ...) PRINTF_LIKE(3);
/* Draws the series so far as one panel of several. */
void plot_panel(struct plot *plot);
struct plot *plot_finish(struct plot *plot);

#endif
