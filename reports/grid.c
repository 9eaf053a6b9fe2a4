#include "reports/grid.h"

#include <math.h>
#include <string.h>

enum { GAP = 2, WIDEST_GROUP_NAME = 15, NARROWEST_KEY = 10 };

struct grid *grid_new(struct arena *arena, size_t row_count, size_t most_columns)
{
    struct grid *grid = arena_allocate(arena, 1, sizeof *grid);
    *grid = (struct grid){
        .arena = arena,
        .columns = arena_allocate(arena, most_columns, sizeof *grid->columns),
        .cells = arena_allocate(arena, most_columns * row_count, sizeof *grid->cells),
        .row_count = row_count,
        .key_count = 1,
    };
    return grid;
}

struct cell *grid_add_column(struct grid *grid, const char *group, const char *heading, bool left)
{
    grid->columns[grid->column_count] = (struct grid_column){heading, group, left};
    return grid->cells + grid->column_count++ * grid->row_count;
}

struct cell grid_cell(const struct grid *grid, size_t row, size_t column)
{
    struct cell cell = grid->cells[column * grid->row_count + row];
    return cell.text ? cell : (struct cell){"", TONE_PLAIN};
}

struct cell grid_text(const struct grid *grid, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_adopt(grid->arena, text_vformat(format, arguments));
    va_end(arguments);
    return (struct cell){arena_adopt(grid->arena, text_printable(text)), tone};
}

struct cell grid_number(const struct grid *grid, enum format format, double value)
{
    return grid_text(grid, isfinite(value) ? TONE_PLAIN : TONE_FAINT, "%s",
                     format_number(format, value).text);
}

void grid_set_row(struct grid *grid, size_t row, const struct cell *cells)
{
    for (size_t column = 0; column < grid->column_count; column++)
        grid->cells[column * grid->row_count + row] = cells[column];
}

size_t grid_group_end(const struct grid *grid, size_t column)
{
    const char *group = grid->columns[column++].group;
    while (group && column < grid->column_count && grid->columns[column].group == group)
        column++;
    return column;
}

void print_toned(FILE *out, const char *text, enum tone tone, bool colour)
{
    static const char *const codes[] = {"", "1", "2", "1;32", "1;31"};
    if (colour && tone != TONE_PLAIN && *text)
        fprintf(out, "\033[%sm%s\033[0m", codes[tone], text);
    else
        fputs(text, out);
}

/* The key columns and then those from `first` up to `end`, being printed. */
struct block {
    FILE *out;
    const struct grid *grid;
    bool colour;
    int *widths;
    int group_gap; /* between groups; one less within them */
    size_t first, end;
    int owed; /* spaces that are printed only if something follows them */
};

static int gap_before(const struct block *block, size_t column)
{
    const struct grid_column *columns = block->grid->columns;
    if (column == 0)
        return 0;
    if (!columns[column].group)
        return GAP;
    return block->group_gap - (columns[column].group == columns[column - 1].group);
}

/* With the gap before them. */
static int span_width(const struct block *block, size_t first, size_t end)
{
    int width = 0;
    for (size_t column = first; column < end; column++)
        width += gap_before(block, column) + block->widths[column];
    return width;
}

static size_t shown(const struct block *block, size_t column)
{
    return column == block->grid->key_count ? block->first : column;
}

static void put(struct block *block, struct cell cell, int gap, int width, bool left)
{
    int padding = width - display_width(cell.text);
    block->owed += gap + (left ? 0 : padding);
    if (*cell.text) {
        fprintf(block->out, "%*s", block->owed, "");
        print_toned(block->out, cell.text, cell.tone, block->colour);
        block->owed = 0;
    }
    block->owed += left ? padding : 0;
}

static void end_line(struct block *block)
{
    fputc('\n', block->out);
    block->owed = 0;
}

/* Takes the next line of a name that is wrapped to `width`, at punctuation if it can. */
static const char *take_line(struct arena *arena, const char **name, int width)
{
    const char *start = *name;
    size_t fits = display_prefix(start, width), length = fits;
    while (start[fits] && length > 0 && !strchr(":,/ ", start[length - 1]))
        length--;
    *name += length ? length : fits;
    return arena_format(arena, "%.*s", (int)(*name - start), start);
}

static void print_group_names(struct block *block)
{
    const struct grid *grid = block->grid;
    const char **rest = arena_allocate(grid->arena, block->end - block->first, sizeof *rest);
    bool more = false;
    for (size_t column = block->first; column < block->end; column++) {
        const char *group = grid->columns[column].group;
        rest[column - block->first] = group ? group : "";
        more = more || group;
    }
    while (more) {
        more = false;
        block->owed = span_width(block, 0, grid->key_count);
        for (size_t at = block->first; at < block->end; at = grid_group_end(grid, at)) {
            int gap = gap_before(block, at);
            int width = span_width(block, at, grid_group_end(grid, at)) - gap;
            const char *line = take_line(grid->arena, &rest[at - block->first], width);
            put(block, (struct cell){line, TONE_STRONG}, gap, width, false);
            more = more || *rest[at - block->first];
        }
        end_line(block);
    }
}

static void print_rule(struct block *block)
{
    int width =
        span_width(block, 0, block->grid->key_count) + span_width(block, block->first, block->end);
    char *rule =
        memset(arena_allocate(block->grid->arena, (size_t)width + 1, 1), '-', (size_t)width);
    print_toned(block->out, rule, TONE_FAINT, block->colour);
    end_line(block);
}

/* Line 0 is the headings. */
static void print_line(struct block *block, size_t line)
{
    const struct grid *grid = block->grid;
    for (size_t at = shown(block, 0); at < block->end; at = shown(block, at + 1)) {
        struct cell cell = line ? grid_cell(grid, line - 1, at)
                                : (struct cell){grid->columns[at].heading, TONE_STRONG};
        put(block, cell, gap_before(block, at), block->widths[at], grid->columns[at].left);
        if (display_width(cell.text) > block->widths[at]) {
            end_line(block);
            block->owed = span_width(block, 0, at + 1);
        }
    }
    end_line(block);
}

/* Returns the width of the whole table. */
static int measure(struct block *block, int group_gap)
{
    const struct grid *grid = block->grid;
    block->group_gap = group_gap;
    block->widths = arena_allocate(grid->arena, grid->column_count, sizeof *block->widths);
    for (size_t column = 0; column < grid->column_count; column++) {
        block->widths[column] = display_width(grid->columns[column].heading);
        for (size_t row = 0; row < grid->row_count; row++) {
            int width = display_width(grid_cell(grid, row, column).text);
            if (width > block->widths[column])
                block->widths[column] = width;
        }
    }
    for (size_t at = 0; at < grid->column_count; at = grid_group_end(grid, at)) {
        int name = grid->columns[at].group ? display_width(grid->columns[at].group) : 0;
        int lacking = (name < WIDEST_GROUP_NAME ? name : WIDEST_GROUP_NAME) +
                      gap_before(block, at) - span_width(block, at, grid_group_end(grid, at));
        block->widths[at] += lacking > 0 ? lacking : 0;
    }
    return span_width(block, 0, grid->column_count);
}

int grid_width(const struct grid *grid)
{
    return measure(&(struct block){.grid = grid}, GAP);
}

/* Closes up the groups, or else narrows the names, if that saves splitting the table. */
static void fit(struct block *block, int width)
{
    const struct grid *grid = block->grid;
    if (measure(block, GAP + 1) <= width)
        return;
    int excess = measure(block, GAP) - width;
    if (excess <= 0)
        return;
    size_t key = grid->key_count - 1;
    int narrowed = block->widths[key] - excess;
    if (block->widths[key] > width / 3 && narrowed >= NARROWEST_KEY)
        block->widths[key] = narrowed;
    else if (block->widths[key] > width * 2 / 5 && width > 3 * NARROWEST_KEY)
        block->widths[key] = width * 2 / 5;
}

void grid_print(FILE *out, const struct grid *grid, int width, bool colour)
{
    struct block block = {.out = out, .grid = grid, .colour = colour, .end = grid->key_count};
    fit(&block, width);
    if (grid->title) {
        print_toned(out, grid->title, TONE_STRONG, colour);
        end_line(&block);
    }
    int room = width - span_width(&block, 0, grid->key_count);
    while (block.end < grid->column_count) {
        if (block.end > grid->key_count)
            end_line(&block);
        block.first = block.end;
        do
            block.end = grid_group_end(grid, block.end);
        while (block.end < grid->column_count &&
               span_width(&block, block.first, grid_group_end(grid, block.end)) <= room);
        print_group_names(&block);
        for (size_t line = 0; line <= grid->row_count; line++) {
            if (line == 1 || (line == grid->row_count && line > 1 && grid->has_total))
                print_rule(&block);
            print_line(&block, line);
        }
    }
}

void grid_fit_names(const struct grid *grid, struct cell *column, int width)
{
    const char **names = arena_allocate(grid->arena, grid->row_count, sizeof *names);
    for (size_t i = 0; i < grid->row_count; i++)
        names[i] = column[i].text;
    display_names(grid->arena, names, grid->row_count, width);
    for (size_t i = 0; i < grid->row_count; i++)
        column[i].text = names[i];
}
