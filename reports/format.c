#include "reports/format.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Three significant digits, and no exponent. */
static struct short_text rounded(double value, const char *unit)
{
    struct short_text result;
    int decimals = 0;
    for (double scaled = value; decimals < 6 && scaled > 0 && scaled < 99.95; decimals++)
        scaled *= 10;
    snprintf(result.text, sizeof result.text, "%.*f%s", decimals, value, unit);
    return result;
}

static struct short_text scaled_by_thousands(double value, const char *const units[4])
{
    int unit = 0;
    for (; unit < 3 && value >= 999.5; unit++)
        value /= 1000;
    if (unit > 0)
        return rounded(value, units[unit]);
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.0f%s", value, units[0]);
    return result;
}

struct short_text format_number(enum format format, double value)
{
    struct short_text result = {"n/a"};
    if (!isfinite(value))
        return result;
    if (format == AS_RATE)
        return rounded(value / 1e6, "");
    if (format == AS_STEPS)
        return scaled_by_thousands(value, (const char *[]){"", "k", "M", "G"});
    if (format == AS_TIME)
        return scaled_by_thousands(value * 1e9, (const char *[]){" ns", " µs", " ms", " s"});
    if (format == AS_RATIO)
        snprintf(result.text, sizeof result.text, value < 0.095 ? "%#.2gx" : "%.2fx", value);
    else
        snprintf(result.text, sizeof result.text, "%s%.1f%s", format == AS_SPREAD ? "±" : "",
                 100 * value, format == AS_POINTS ? "" : "%");
    return result;
}

struct short_text format_count(uint64_t count)
{
    struct short_text result = {""};
    char digits[21], *end = result.text;
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return result;
}

/* Steps over one character and returns its width. text_printable has chosen the UTF-8 locale. */
static int next_width(const char **text)
{
    wchar_t character = L'?';
    size_t bytes = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    *text += bytes <= 4 ? bytes : 1;
    return wcwidth(character) < 0 ? 1 : wcwidth(character);
}

int display_width(const char *text)
{
    int width = 0;
    while (*text)
        width += next_width(&text);
    return width;
}

size_t display_prefix(const char *text, int width)
{
    const char *end = text;
    for (const char *next = text; *next && (width -= next_width(&next)) >= 0;)
        end = next;
    return (size_t)(end - text);
}

/* Keeps `head` columns of its start. */
static char *shortened(struct arena *arena, char *text, int width, int head)
{
    int excess = display_width(text) - width;
    if (excess <= 0)
        return text;
    return arena_format(arena, "%.*s…%s", (int)display_prefix(text, head), text,
                        text + display_prefix(text, head + excess + 1));
}

char *display_name(struct arena *arena, const char *name, int width)
{
    return shortened(arena, arena_adopt(arena, text_printable(name)), width, width / 3);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static size_t count_distinct(char *const *texts, size_t count, int width, int head)
{
    struct arena arena = {0};
    char **sorted = arena_allocate(&arena, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = shortened(&arena, texts[i], width, head);
    qsort(sorted, count, sizeof *sorted, by_text);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || strcmp(sorted[i - 1], sorted[i]) != 0;
    arena_release(&arena);
    return distinct;
}

void display_names(struct arena *arena, const char **names, size_t count, int width)
{
    enum { CUTS_TRIED = 12 };
    char **texts = arena_allocate(arena, count, sizeof *texts);
    /* No cut would keep more of either end than this. */
    for (size_t i = 0; i < count; i++)
        texts[i] =
            shortened(arena, arena_adopt(arena, text_printable(names[i])), 2 * width + 1, width);
    int best = width / 3;
    size_t all = count_distinct(texts, count, INT_MAX, 0),
           most = count_distinct(texts, count, width, best);
    for (int head = width - 1; head >= 0 && most < all; head -= width / CUTS_TRIED + 1) {
        size_t distinct = count_distinct(texts, count, width, head);
        best = distinct > most ? head : best;
        most = distinct > most ? distinct : most;
    }
    for (size_t i = 0; i < count; i++)
        names[i] = shortened(arena, texts[i], width, best);
}

void print_wrapped(FILE *out, const char *lead, const char *text, int width)
{
    enum { LEAST_ROOM = 20 };
    int indent = display_width(lead), room = width - indent;
    do {
        size_t length = display_prefix(text, room > LEAST_ROOM ? room : LEAST_ROOM);
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        if (space)
            length = (size_t)(space - text);
        fprintf(out, "%-*s%.*s\n", indent, lead, (int)length, text);
        text += length + (space != NULL);
        lead = "";
    } while (*text);
}
