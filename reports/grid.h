/* A table of finished cells, which a terminal or a page then lays out. */
#ifndef REPORTS_GRID_H
#define REPORTS_GRID_H

#include <stdbool.h>
#include <stdio.h>

#include "driver/base/memory.h"
#include "reports/format.h"

enum tone { TONE_PLAIN, TONE_STRONG, TONE_FAINT, TONE_GOOD, TONE_BAD };

struct cell {
    const char *text; /* printable; NULL is empty */
    enum tone tone;
};

struct grid_column {
    const char *heading;
    const char *group; /* a name over this column and its neighbours with the same pointer */
    bool left;         /* aligned left */
};

struct grid {
    struct arena *arena;
    const char *title; /* printable, or NULL */
    struct grid_column *columns;
    struct cell *cells;
    size_t column_count, row_count;
    size_t key_count; /* the first columns name a row, and repeat when the table is split */
    bool has_total;   /* the last row stands apart */
};

/* Room for up to `most_columns` calls of grid_add_column. */
struct grid *grid_new(struct arena *arena, size_t row_count, size_t most_columns);
/* Returns the column's cells, from the top. */
struct cell *grid_add_column(struct grid *grid, const char *group, const char *heading, bool left);
struct cell grid_cell(const struct grid *grid, size_t row, size_t column);
/* A cell with a printable copy of the text. */
struct cell grid_text(const struct grid *grid, enum tone tone, const char *format, ...)
    PRINTF_LIKE(3);
struct cell grid_number(const struct grid *grid, enum format format, double value);
/* `cells` has one for each column. */
void grid_set_row(struct grid *grid, size_t row, const struct cell *cells);
/* The column after the group, or lone column, that starts at `column`. */
size_t grid_group_end(const struct grid *grid, size_t column);

/* The least width in which the table prints whole. */
int grid_width(const struct grid *grid);
/* To fit `width`, long names get lines of their own, and columns are split into blocks. */
void grid_print(FILE *out, const struct grid *grid, int width, bool colour);
void print_toned(FILE *out, const char *text, enum tone tone, bool colour);
/* Makes the users' text in a column printable, and at most `width` wide. */
void grid_fit_names(const struct grid *grid, struct cell *column, int width);

#endif
