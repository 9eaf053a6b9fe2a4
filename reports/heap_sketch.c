#include "reports/heap_sketch.h"

#include <math.h>

#include "reports/format.h"

enum { LABEL_WIDTH = 11, TIMELINE_ROWS = 8, SKETCH_MAP_ROWS = 12 };
_Static_assert(MAP_ROWS % SKETCH_MAP_ROWS == 0, "each row is a whole number of bands");

/* What to draw in a row, counted from the bottom. `top` is the heap at its largest. */
typedef const char *glyph_chooser(const struct moment *moment, int row, double top);

/* Of the moments that fall in a column, the one with the most payload: a peak is never skipped. */
static struct moment column_moment(const struct anatomy *anatomy, size_t column, size_t columns)
{
    size_t first = column * anatomy->moment_count / columns;
    struct moment shown = anatomy->moments[first];
    for (size_t i = first + 1; i < (column + 1) * anatomy->moment_count / columns; i++)
        if (anatomy->moments[i].payload >= shown.payload)
            shown = anatomy->moments[i];
    return shown;
}

static void sketch(FILE *out, const struct anatomy *anatomy, int width, int rows,
                   glyph_chooser *glyph)
{
    const struct moment *last = &anatomy->moments[anatomy->moment_count - 1];
    int columns = (int)fmax(20, fmin(width - LABEL_WIDTH - 2, MOST_MOMENTS));
    for (int row = rows - 1; row >= 0; row--) {
        fprintf(out, "%*s │", LABEL_WIDTH,
                row == rows - 1 ? size_text(last->heap).text
                : row == 0      ? "0"
                                : "");
        for (int column = 0; column < columns; column++) {
            struct moment moment = column_moment(anatomy, (size_t)column, (size_t)columns);
            fputs(glyph(&moment, row, (double)last->heap), out);
        }
        fputc('\n', out);
    }
    fprintf(out, "%*s └", LABEL_WIDTH, "");
    for (int column = 0; column < columns; column++)
        fputs("─", out);
    fprintf(out, "\n%*s  0%*s ops\n", LABEL_WIDTH, "", columns - 5, format_count(last->op).text);
}

static const char *timeline_glyph(const struct moment *moment, int row, double top)
{
    double middle = top * (row + 0.5) / TIMELINE_ROWS;
    return (double)moment->payload >= middle ? "█" : (double)moment->heap >= middle ? "░" : " ";
}

static const char *map_glyph(const struct moment *moment, int row, double top)
{
    static const char *const shades[] = {"░", "▒", "▓", "█"};
    enum { BANDS = MAP_ROWS / SKETCH_MAP_ROWS };
    int filled = 0;
    for (int band = row * BANDS; band < (row + 1) * BANDS; band++)
        filled += moment->filled[band];
    if (filled == 0)
        return (double)moment->heap > top * row / SKETCH_MAP_ROWS ? "·" : " ";
    return shades[(int)fmin(3, floor(filled / (25.0 * BANDS)))];
}

void sketch_timeline(FILE *out, const struct anatomy *anatomy, int width)
{
    sketch(out, anatomy, width, TIMELINE_ROWS, timeline_glyph);
    fprintf(out, "%*s  █ payload  ░ the rest of the heap\n", LABEL_WIDTH, "");
}

void sketch_map(FILE *out, const struct anatomy *anatomy, int width)
{
    sketch(out, anatomy, width, SKETCH_MAP_ROWS, map_glyph);
    fprintf(out, "%*s  payload: · none  ░ <25%%  ▒ <50%%  ▓ <75%%  █ more\n", LABEL_WIDTH, "");
}
