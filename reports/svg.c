/* gnuplot escapes '<' in text, so each one starts a tag. Only tags are changed here. */
#include "reports/svg.h"

#include <string.h>

struct cursor {
    const char *at, *end;
    char *kept;
};

static bool skip(struct cursor *cursor, const char *text)
{
    size_t length = strlen(text);
    bool found = *cursor->at == *text && (size_t)(cursor->end - cursor->at) >= length &&
                 memcmp(cursor->at, text, length) == 0;
    cursor->at += found ? length : 0;
    return found;
}

static bool skip_past(struct cursor *cursor, const char *text)
{
    const char *found = memmem(cursor->at, (size_t)(cursor->end - cursor->at), text, strlen(text));
    cursor->at = found ? found + strlen(text) : cursor->at;
    return found;
}

static bool skip_element(struct cursor *cursor, const char *start, const char *end)
{
    return skip(cursor, start) && skip_past(cursor, end);
}

static bool skip_empty_group(struct cursor *cursor)
{
    struct cursor ahead = *cursor;
    if (!skip_element(&ahead, "<g ", ">"))
        return false;
    while (skip(&ahead, "\n") || skip(&ahead, "\t") || skip(&ahead, "<text></text>"))
        continue;
    bool empty = skip(&ahead, "</g>");
    *cursor = empty ? ahead : *cursor;
    return empty;
}

/* Attributes that restate what is inherited, or name things that nothing refers to. */
static bool skip_attribute(struct cursor *cursor)
{
    return skip(cursor, " stroke-linecap=\"butt\"") || skip(cursor, " stroke-linejoin=\"miter\"") ||
           skip(cursor, " stroke-width=\"1.00\"") || skip(cursor, " color=\"black\"") ||
           skip(cursor, " text-anchor=\"start\"") || skip(cursor, " class=\"gridline\"") ||
           skip(cursor, " font-family=\"sans-serif\"") || skip(cursor, " font-size=\"13.00\"") ||
           skip_element(cursor, " id=\"gnuplot_plot_", "\"");
}

/* Quotes become double, which a page need not escape. After a point of a path, L is implied. */
static void copy_tag(struct cursor *cursor)
{
    bool is_path = skip(&(struct cursor){cursor->at, cursor->end, NULL}, "<path ");
    for (char last = '\0'; cursor->at < cursor->end && last != '>';) {
        if (skip_attribute(cursor) || (is_path && last == ' ' && skip(cursor, "L")))
            continue;
        char next = *cursor->at++;
        if (next == '\n' || next == '\t')
            next = ' ';
        else if (next == '\'')
            next = '"';
        if (next != ' ' || !strchr(" ,(=", last))
            last = *cursor->kept++ = next;
    }
}

struct bytes svg_tidy(struct arena *arena, struct bytes svg)
{
    static const char mark[] = "' transform='translate(", root_end[] = "</svg>";
    static const char sharp[] = "<style>image{image-rendering:pixelated}</style></svg>\n";
    static const char root[] = "<svg font-family=\"sans-serif\" font-size=\"13\" ";
    bool has_marks = memmem(svg.start, svg.length, mark, strlen(mark));
    char *tidy = arena_allocate(arena, svg.length + sizeof root + sizeof sharp, 1);
    struct cursor cursor = {svg.start, svg.start + svg.length, tidy};
    if (skip_past(&cursor, "<svg")) {
        cursor.kept = stpcpy(cursor.kept, root);
        copy_tag(&cursor);
    }
    while (cursor.at < cursor.end && !skip(&cursor, root_end)) {
        if (*cursor.at == '\n' || *cursor.at == '\t')
            cursor.at++;
        else if (*cursor.at != '<')
            *cursor.kept++ = *cursor.at++;
        else if (!skip_empty_group(&cursor) && !skip_element(&cursor, "<title>", "</title>") &&
                 !skip_element(&cursor, "<filter ", "</filter>") &&
                 (has_marks || !skip_element(&cursor, "<defs>", "</defs>")))
            copy_tag(&cursor);
    }
    return (struct bytes){tidy, (size_t)(stpcpy(cursor.kept, sharp) - tidy)};
}
