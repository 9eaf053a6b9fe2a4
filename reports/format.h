/* Numbers and names as people read them. What was not measured is "n/a". */
#ifndef REPORTS_FORMAT_H
#define REPORTS_FORMAT_H

#include "driver/base/memory.h"
#include "driver/base/text.h"

enum format {
    AS_TEXT,   /* const char * */
    AS_COUNT,  /* uint64_t: "5,694" */
    AS_TALLY,  /* the same, where 0 is n/a */
    AS_SIZE,   /* uint64_t: "1.9 MiB" */
    AS_HEAP,   /* the same, where 0 is n/a */
    AS_SHARE,  /* from here on, double: "81.0%" */
    AS_POINTS, /* a share, out of 100: "63.9" */
    AS_SPREAD, /* "±1.2%" */
    AS_RATE,   /* in millions: "24.1" */
    AS_RATIO,  /* "1.25x" */
    AS_STEPS,  /* "1.20M" */
    AS_TIME,   /* seconds: "1.20 ms" */
};

struct short_text format_number(enum format format, double value);
struct short_text format_count(uint64_t count);

/* The columns that printable text takes in a terminal. */
int display_width(const char *text);
/* The bytes at the start of printable text that fit in `width` columns. */
size_t display_prefix(const char *text, int width);
/* Printable, and with its middle left out if it is wider than `width`. */
char *display_name(struct arena *arena, const char *name, int width);
/* The same in place for names that stand together, cut where that keeps the most of them apart. */
void display_names(struct arena *arena, const char **names, size_t count, int width);
/* Prints printable text in lines of `width`. Later ones are indented as far as `lead` reaches. */
void print_wrapped(FILE *out, const char *lead, const char *text, int width);

#endif
