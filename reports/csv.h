#ifndef REPORTS_CSV_H
#define REPORTS_CSV_H

#include <stdio.h>

#include "driver/result/result.h"

/* One field, on one line, that a spreadsheet will not take for a formula. */
void csv_text(FILE *out, const char *text, char separator);
/* Headings, then a row for each allocator and trace. */
void csv_rows(FILE *out, const struct result *result, char separator);

#endif
