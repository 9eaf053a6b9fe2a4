#include "reports/plot.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/format.h"

/* From the palettes of Okabe and Ito, and of Paul Tol. The marks differ too, for print. */
#define EACH_LINETYPE(X)          \
    X(1, "#0072b2", 7, "solid")   \
    X(2, "#e69f00", 5, "solid")   \
    X(3, "#009e73", 9, "solid")   \
    X(4, "#cc79a7", 13, "solid")  \
    X(5, "#d55e00", 11, "solid")  \
    X(6, "#56b4e9", 15, "solid")  \
    X(7, "#332288", 6, "(8,4)")   \
    X(8, "#999933", 4, "(8,4)")   \
    X(9, "#882255", 8, "(8,4)")   \
    X(10, "#44aa99", 12, "(8,4)") \
    X(11, "#661100", 10, "(8,4)") \
    X(12, "#aa4499", 2, "(8,4)")  \
    X(13, "#9a9a9a", 7, "solid")
#define SET_LINETYPE(number, colour, point, dash) \
    "set linetype " #number " lc rgb '" colour "' pt " #point " dt " dash " lw 1\n"
#define COLOUR(number, colour, point, dash) colour,

// clang-format off
const char plot_style[] =
    "# Loaded by every plot, which first sets its width and height in pixels.\n"
    "reset\n"
    "set encoding utf8\n"
    "if (exists('png')) {\n"
    "    set terminal pngcairo size 2 * width, 2 * height font 'sans-serif,13' fontscale 1.5 \\\n"
    "        linewidth 2 pointscale 2.6 dashlength 1.8 noenhanced background 'white'\n"
    "} else {\n"
    "    set terminal svg size width, height font 'sans-serif,13' noenhanced background 'white'\n"
    "}\n"
    "X(pixels) = real(pixels) / width\n"
    "Y(pixels) = 1 - real(pixels) / height\n"
    "unset key\n"
    "set border 3 lc rgb '#555555'\n"
    "set tics out nomirror scale 0.5,0 textcolor rgb '#333333'\n"
    "set xtics offset 0,0.3; set ytics offset 0.4,0\n"
    "set style line 100 lc rgb '#e4e4e4' dt solid\n"
    "set style fill solid 1 noborder\n"
    "# One for each allocator, and then one for any others.\n"
    EACH_LINETYPE(SET_LINETYPE);
// clang-format on

const char plot_mark_style[] = "lt black lw 1.5 dt (6,4)";

const char *plot_colour(int linetype)
{
    static const char *const colours[] = {EACH_LINETYPE(COLOUR)};
    return colours[linetype - 1];
}

void plot_command(struct plot *plot, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *command = text_vformat(format, arguments);
    va_end(arguments);
    fprintf(plot->script_stream, "%s\n", command);
    free(command);
}

const char *plot_string(struct arena *arena, const char *printable)
{
    char *string = arena_allocate(arena, 4 * strlen(printable) + 4, 1), *end = string;
    bool escaped = false;
    *end++ = '"';
    for (const char *at = printable; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        /* gnuplot does not escape "]]>", which XML forbids. */
        if (byte == '>' && at > printable && at[-1] == ']')
            *end++ = ' ';
        /* It would also read a digit as part of the escape before it. */
        escaped = byte >= 128 ||
                  (isdigit(byte) ? escaped : !isalpha(byte) && !strchr(" .,:=-_/()%", byte));
        end += sprintf(end, escaped ? "\\%03o" : "%c", byte);
    }
    *end = '"';
    return string;
}

/* The widths are those of DejaVu Sans, the widest of the usual sans-serif fonts. */
int plot_text_width(const char *printable)
{
    double width = 8.3 * display_width(printable);
    for (const char *at = printable; *at; at++)
        width += strchr("mwMW%@#=<>+&", *at)   ? 4
                 : strchr("ijl.,:;'| /I", *at) ? -4
                 : strchr("ftr()-", *at)       ? -3
                 : *at >= 'A' && *at <= 'Z'    ? 1.5
                                               : 0;
    return (int)ceil(width);
}

const char *plot_fit(struct arena *arena, const char *name, int pixels)
{
    const char *text = display_name(arena, name, pixels / 4);
    for (int width = display_width(text); width > 4 && plot_text_width(text) > pixels;)
        text = display_name(arena, name, --width);
    return text;
}

void plot_label(struct plot *plot, int x, int y, const char *printable, const char *options)
{
    plot_command(plot, "set label %s at screen X(%d), Y(%d) front %s",
                 plot_string(plot->arena, printable), x, y, options);
}

struct plot *plot_new(struct arena *arena, const char *name, const char *title)
{
    struct plot *plot = arena_allocate(arena, 1, sizeof *plot);
    *plot = (struct plot){.arena = arena, .name = name, .folder = "", .height = 2 * PLOT_LINE - 4};
    plot->script_stream = memory_stream(&plot->script.start, &plot->script.length);
    plot->data_stream = memory_stream(&plot->data.start, &plot->data.length);
    /* Bold type is wider. */
    plot->title = plot_fit(arena, title, (PLOT_WIDTH - 2 * PLOT_MARGIN) * 85 / 100);
    plot_label(plot, PLOT_MARGIN, PLOT_LINE, plot->title, "font 'sans-serif Bold,13'");
    return plot;
}

void plot_key(struct plot *plot, enum key_shape shape, const char *style, const char *name)
{
    enum { SPACE = 5, BETWEEN = 14, ROOM = PLOT_WIDTH - 2 * PLOT_MARGIN };
    int sample = shape == KEY_LINE ? 22 : 11;
    const char *text = plot_fit(plot->arena, name, ROOM - sample - SPACE);
    int width = sample + SPACE + plot_text_width(text);
    if (plot->key_x == 0 || plot->key_x + width > PLOT_MARGIN + ROOM) {
        plot->key_x = PLOT_MARGIN;
        plot->height += PLOT_LINE;
    }
    int x = plot->key_x, y = plot->height - PLOT_LINE / 2;
    if (shape == KEY_BOX)
        plot_command(plot, "set object rect from screen X(%d), Y(%d) to screen X(%d), Y(%d) %s", x,
                     y - 5, x + sample, y + 6, style);
    else if (shape == KEY_LINE)
        plot_command(plot, "set arrow from screen X(%d), Y(%d) to screen X(%d), Y(%d) nohead %s", x,
                     y, x + sample, y, style);
    else
        plot_label(plot, x + sample / 2, y, "", arena_format(plot->arena, "point %s", style));
    plot_label(plot, x + sample + SPACE, y, text, "");
    plot->key_x += width + BETWEEN;
}

void plot_place(struct plot *plot, struct frame frame)
{
    plot_command(plot, "set lmargin at screen X(%d); set rmargin at screen X(%d)", frame.left,
                 frame.left + frame.width);
    plot_command(plot, "set tmargin at screen Y(%d); set bmargin at screen Y(%d)", frame.top,
                 frame.top + frame.height);
}

struct frame plot_add_frame(struct plot *plot, int left, int right, int height)
{
    struct frame frame = {left, plot->height + PLOT_MARGIN, PLOT_WIDTH - left - right, height};
    plot->height = frame.top + height + PLOT_AXIS_HEIGHT;
    plot_place(plot, frame);
    return frame;
}

static void set_axis(struct plot *plot, char name, const char *label, struct axis axis)
{
    plot_command(plot, "set %crange [%.9g:%.9g]; set grid %ctics back ls 100", name, axis.least,
                 axis.most, name);
    plot_command(plot, "set %clabel %s offset %s", name, plot_string(plot->arena, label),
                 name == 'x' ? "0,0.6" : "1,0");
}

struct axis plot_linear_axis(struct plot *plot, char name, const char *label, double least,
                             double most, int tics)
{
    if (!(most > least + 1e-9))
        most = least + 1;
    double rough = (most - least) / tics, power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    struct axis axis = {step * floor(least / step), step * ceil(most / step - 1e-9), false};
    set_axis(plot, name, label, axis);
    plot_command(plot, "set %ctics %g; set format %c '%%g'", name, step, name);
    return axis;
}

struct axis plot_log_axis(struct plot *plot, char name, const char *label, double least,
                          double most)
{
    if (!(least > 0 && most >= least))
        least = most = 1;
    least = fmax(least, 1e-30);
    most = fmin(fmax(most, least), 1e30);
    double margin = fmax(1.6, pow(most / least, 0.06));
    struct axis axis = {least / margin, most * margin, true};
    double decades = log10(axis.most / axis.least);
    int stride = 1 + (int)(decades / 7);
    const char *tics = "";
    for (int power = (int)floor(log10(axis.least)); pow(10, power) < axis.most; power += stride) {
        static const double multiples[] = {1, 2, 5, 3, 7};
        for (size_t i = 0; i < (decades < 1.3 ? 5 : decades < 2.5 ? 3 : 1); i++) {
            double tic = pow(10, power) * multiples[i];
            tics = arena_format(plot->arena, "%s%s%g", tics, *tics ? ", " : "", tic);
        }
    }
    plot_command(plot, "set logscale %c", name);
    set_axis(plot, name, label, axis);
    plot_command(plot, "set %ctics (%s); set format %c '%s'", name, tics, name,
                 axis.most > 1e4 && axis.least > 0.2 ? "%.0s%c" : "%g");
    return axis;
}

double axis_position(struct axis axis, double value)
{
    return axis.logarithmic ? log(value / axis.least) / log(axis.most / axis.least)
                            : (value - axis.least) / (axis.most - axis.least);
}

void plot_row(struct plot *plot, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return;
    for (size_t i = 0; i < count; i++) {
        /* Maps have thousands of small whole numbers, which print far faster as integers. */
        if (fabs(values[i]) < 1e6 && values[i] == floor(values[i]))
            fprintf(plot->data_stream, "%d", (int)values[i]);
        else
            fprintf(plot->data_stream, "%.5g", values[i]);
        fputc(i + 1 < count ? ' ' : '\n', plot->data_stream);
    }
    plot->rows++;
}

void plot_series(struct plot *plot, const char *name, const char *format, ...)
{
    if (plot->rows == 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *style = arena_adopt(plot->arena, text_vformat(format, arguments));
    va_end(arguments);
    fprintf(plot->data_stream, "# above, index %zu: %s\n\n\n", plot->series,
            display_name(plot->arena, name, 200));
    plot->clauses =
        arena_format(plot->arena, "%s%sdata index %zu %s", plot->clauses ? plot->clauses : "",
                     plot->clauses ? ", \\\n     " : "", plot->series, style);
    plot->series++;
    plot->rows = 0;
}

static void draw(struct plot *plot)
{
    plot_command(plot, "plot %s", plot->clauses ? plot->clauses : "NaN");
    plot->clauses = NULL;
}

void plot_panel(struct plot *plot)
{
    if (!plot->has_panels)
        plot_command(plot, "set multiplot");
    plot->has_panels = true;
    draw(plot);
    plot_command(plot, "unset label; unset arrow; unset object");
}

struct plot *plot_finish(struct plot *plot)
{
    if (plot->has_panels)
        plot_command(plot, "unset multiplot");
    else
        draw(plot);
    fclose(plot->script_stream);
    fclose(plot->data_stream);
    arena_adopt(plot->arena, plot->data.start);
    const char *body = arena_adopt(plot->arena, plot->script.start);
    plot->script.start =
        arena_format(plot->arena,
                     "# gnuplot %s.gp > %s.svg\n"
                     "width = %d; height = %d; data = '%s.dat'\n"
                     "load 'style.gp'\n%s",
                     plot->name, plot->name, PLOT_WIDTH, plot->height, plot->name, body);
    plot->script.length = strlen(plot->script.start);
    return plot;
}
