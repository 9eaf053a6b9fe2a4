#include "reports/page.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"

static const char style[] =
    "body{margin:0 auto;padding:1rem;max-width:1120px;color:#1c1c1c;background:#fff;"
    "font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1{font-size:1.6rem;margin:.5rem 0}\n"
    "h2{font-size:1.2rem;margin:2rem 0 .6rem;border-bottom:1px solid #ccc}\n"
    "a{color:#005a8e}\n"
    "small,figcaption{color:#555;font-size:.85rem}\n"
    "small{display:block;white-space:pre-line}\n"
    "pre{background:#f6f6f6;padding:.7rem;font-size:.82rem;white-space:pre-wrap}\n"
    ".scroll{overflow-x:auto;margin:.8rem 0}\n"
    "table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}\n"
    "caption{text-align:left;font-weight:600;white-space:nowrap}\n"
    "th,td{padding:.2rem .6rem;text-align:right;white-space:nowrap}\n"
    "th[colspan]{white-space:normal;overflow-wrap:normal;min-width:6rem;vertical-align:bottom}\n"
    "thead{border-bottom:1px solid #888}\n"
    "tbody tr:nth-child(even){background:#f6f6f6}\n"
    "tr.total{border-top:1px solid #888}\n"
    ".l{text-align:left}.strong{font-weight:600}.faint{color:#707070}\n"
    ".good{color:#00684b;font-weight:600}.bad{color:#b03a00;font-weight:600}\n"
    ".figures{columns:440px;column-gap:2rem;margin:1rem 0}\n"
    "figure{margin:0;padding-bottom:1rem;break-inside:avoid;max-width:640px}\n"
    "img{display:block;width:100%;height:auto}\n"
    "figcaption{padding:0 12px}\n"
    "details{border-bottom:1px solid #ddd}summary{cursor:pointer;padding:.5rem 0;font-weight:600}\n"
    "dl{display:grid;grid-template-columns:fit-content(40%) 1fr;gap:.15rem 1rem}"
    "dt{color:#555}dd{margin:0}dd small{display:inline;margin-left:.5rem;font-style:italic}\n"
    "@media(max-width:500px){body{padding:.5rem}table{font-size:.8rem}pre{font-size:.7rem}"
    "th,td{padding:.2rem .35rem}}\n";

void page_begin(FILE *out, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n",
          out);
    page_element(out, "title", title);
    fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", style);
    page_element(out, "h1", title);
}

void page_end(FILE *out)
{
    fputs("</body>\n</html>\n", out);
}

static void write_escaped(FILE *out, const char *printable)
{
    for (const char *at = printable; *at; at++)
        if (strchr("<>&\"'", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
}

void page_text(FILE *out, const char *text)
{
    struct bytes lines;
    FILE *stream = memory_stream(&lines.start, &lines.length);
    text_print_lines(stream, "", text);
    fclose(stream);
    if (lines.length > 0)
        lines.start[lines.length - 1] = '\0';
    write_escaped(out, lines.start);
    free(lines.start);
}

void page_element(FILE *out, const char *tag, const char *text)
{
    if (!*text)
        return;
    fprintf(out, "<%s>", tag);
    page_text(out, text);
    fprintf(out, "</%s>\n", tag);
}

static void write_cell(FILE *out, const char *tag, struct cell cell, bool left)
{
    static const char *const classes[] = {"", "strong", "faint", "good", "bad"};
    fprintf(out, "<%s", tag);
    if (left || cell.tone != TONE_PLAIN)
        fprintf(out, " class=\"%s%s%s\"", left ? "l" : "", left && cell.tone ? " " : "",
                classes[cell.tone]);
    fputc('>', out);
    write_escaped(out, cell.text);
    fprintf(out, "</%s>", tag);
}

/* A long name wraps at its punctuation, and not inside a word. */
static void write_breakable(FILE *out, const char *printable)
{
    for (const char *at = printable; *at; at++) {
        write_escaped(out, (char[]){*at, '\0'});
        fputs(strchr(":,/", *at) ? "<wbr>" : "", out);
    }
}

static void write_headings(FILE *out, const struct grid *grid)
{
    bool grouped = false;
    for (size_t at = 0; at < grid->column_count; at++)
        grouped = grouped || grid->columns[at].group;
    fputs(grouped ? "<thead><tr>" : "<thead>", out);
    for (size_t at = 0; grouped && at < grid->column_count; at = grid_group_end(grid, at)) {
        fprintf(out, "<th colspan=\"%zu\">", grid_group_end(grid, at) - at);
        write_breakable(out, grid->columns[at].group ? grid->columns[at].group : "");
        fputs("</th>", out);
    }
    fputs(grouped ? "</tr><tr>" : "<tr>", out);
    for (size_t at = 0; at < grid->column_count; at++)
        write_cell(out, "th", (struct cell){grid->columns[at].heading, TONE_PLAIN},
                   grid->columns[at].left);
    fputs("</tr></thead>\n", out);
}

void page_table(FILE *out, const struct grid *grid)
{
    if (!grid)
        return;
    fputs("<div class=\"scroll\"><table>\n", out);
    page_element(out, "caption", grid->title ? grid->title : "");
    write_headings(out, grid);
    fputs("<tbody>\n", out);
    for (size_t row = 0; row < grid->row_count; row++) {
        fputs(grid->has_total && row + 1 == grid->row_count ? "<tr class=\"total\">" : "<tr>", out);
        for (size_t at = 0; at < grid->column_count; at++)
            write_cell(out, "td", grid_cell(grid, row, at), grid->columns[at].left);
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

/* As an image, and not inline: gnuplot gives every SVG the same ids. */
static void write_figure(FILE *out, const struct plot *plot)
{
    fprintf(out, "<figure><img width=\"%d\" height=\"%d\" alt=\"", PLOT_WIDTH, plot->height);
    write_escaped(out, plot->title);
    fputs("\" src='data:image/svg+xml,", out);
    for (size_t i = 0; i < plot->svg.length; i++) {
        unsigned char byte = (unsigned char)plot->svg.start[i];
        if (byte == '\n' || byte == '\t')
            fputc_unlocked(' ', out);
        else if (byte == '\'' || byte == '%' || byte == '#' || byte == '&' || byte >= 128)
            fprintf(out, "%%%02X", byte);
        else
            fputc_unlocked(byte, out);
    }
    fputs("'>", out);
    page_element(out, "figcaption", plot->caption ? plot->caption : "");
    fputs("</figure>\n", out);
}

void page_figures(FILE *out, struct plot *const *plots, size_t count)
{
    fputs("<div class=\"figures\">\n", out);
    for (size_t i = 0; i < count; i++)
        if (plots[i] && plots[i]->svg.start)
            write_figure(out, plots[i]);
    fputs("</div>\n", out);
}

void page_facts(FILE *out, const char *heading, const struct fact *facts, size_t count)
{
    if (count == 0)
        return;
    page_element(out, "h2", heading);
    fputs("<dl>\n", out);
    for (size_t i = 0; i < count; i++) {
        fputs("<dt>", out);
        page_text(out, facts[i].name);
        fputs("</dt><dd>", out);
        page_text(out, facts[i].value);
        fputc(' ', out);
        page_element(out, "small", facts[i].origin ? facts[i].origin : "");
        fputs("</dd>\n", out);
    }
    fputs("</dl>\n", out);
}
