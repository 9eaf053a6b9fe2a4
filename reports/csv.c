#include "reports/csv.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "reports/columns.h"
#include "reports/reports.h"

void csv_text(FILE *out, const char *text, char separator)
{
    char *printable = text_printable(text);
    char first = printable[strspn(printable, " ")];
    /* Spreadsheets in many countries split at semicolons. */
    bool quoted = separator == ',' ? strpbrk(printable, ",;\"") != NULL : first == '"';
    fprintf(out, "%s%s", quoted ? "\"" : "", first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = printable; *at; at++) {
        if (quoted && *at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quoted ? "\"" : "", out);
    free(printable);
}

static void write_field(FILE *out, enum column_name name, const struct row *row, char separator)
{
    const void *value = (const char *)row + columns[name].offset;
    if (!column_measured(name, row))
        fputs(columns[name].format == AS_TEXT ? "" : "n/a", out);
    else if (columns[name].format == AS_TEXT)
        csv_text(out, *(const char *const *)value, separator);
    else if (columns[name].format < AS_SHARE)
        fprintf(out, "%" PRIu64, *(const uint64_t *)value);
    else
        fprintf(out, "%.10g", *(const double *)value);
}

/* A NULL row is the headings. */
static void write_row(FILE *out, const struct row *row, char separator)
{
    for (enum column_name name = 0; name < COLUMNS && columns[name].key; name++) {
        if (name > 0)
            fputc(separator, out);
        if (row)
            write_field(out, name, row, separator);
        else
            fputs(columns[name].key, out);
    }
    fputc('\n', out);
}

void csv_rows(FILE *out, const struct result *result, char separator)
{
    write_row(out, NULL, separator);
    for (size_t i = 0; i < result->allocator_count; i++) {
        for (size_t trace = 0; trace < result->allocators[i].trace_count; trace++) {
            struct row row = trace_row(&result->allocators[i], trace);
            write_row(out, &row, separator);
        }
    }
}

void report_csv(FILE *out, const struct result *result)
{
    csv_rows(out, result, ',');
}
