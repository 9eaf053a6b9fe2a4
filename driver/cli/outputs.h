/* The output flags, and sending a result where they say. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "driver/base/output.h"
#include "driver/cli/arguments.h"
#include "reports/reports.h"

struct outputs {
    struct output json, csv;
    const char *folder;            /* --report, or NULL */
    const struct result *baseline; /* for the page to compare with, or NULL */
    bool plot, png;
    FILE *text; /* where words for people go; NULL if a format has standard output to itself */
    struct table_style style;
};

extern const struct flag_group output_flags;

/* Opens every file, so that a bad path fails before any measuring. Close them either way. */
bool outputs_open(struct outputs *outputs, const struct arguments *arguments, struct error *error);
/* Fails if writing to `output` would replace an input, or a .c or .h file. Any may be NULL. */
bool output_spares(const char *output, const char *const *inputs, size_t count,
                   struct error *error);
/* The files, the table, then the plots: without gnuplot, all the rest has been written. */
bool outputs_write(struct outputs *outputs, const struct result *result, struct error *error);
/* Only --json and --csv. */
bool outputs_write_files(struct outputs *outputs, const struct result *result,
                         void (*write_csv)(FILE *, const struct result *), struct error *error);
/* Earlier files stay as they were, unless outputs_write has replaced them. */
void outputs_close(struct outputs *outputs);

/* Its columns, else $COLUMNS, else 100. */
int terminal_width(int descriptor);
bool terminal_takes_escapes(int descriptor);
/* For standard output: its width, and colour if it is a terminal and NO_COLOR is not set. */
struct table_style terminal_style(void);

#endif
