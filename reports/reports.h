/* The renderers. Each sees a result alone. Write errors are left in the stream for its owner. */
#ifndef REPORTS_REPORTS_H
#define REPORTS_REPORTS_H

#include <stdio.h>

#include "driver/base/error.h"
#include "driver/result/result.h"

struct table_style {
    int verbosity; /* 0: the ranking; 1: and each trace; 2: and spread, latency, collections */
    bool tabs;     /* tab-separated, for scripts */
    bool colour;
    int width; /* columns to fit */
};

/* The tables, then each failure's diagnosis, edge cases and notes. No `Perf index` line. */
void report_table(FILE *out, const struct result *result, const struct table_style *style);
/* Only the diagnoses, edge cases and notes of one allocator. */
void report_findings(FILE *out, const struct allocator_result *allocator, bool colour);
void report_summary(FILE *out, const struct trace_result *trace);
void report_json(FILE *out, const struct result *result);
void report_csv(FILE *out, const struct result *result);

/* Fills a zeroed result from saved JSON. Release its arena whether or not this succeeds. */
bool report_json_load(const char *path, struct result *result, struct error *error);
bool report_json_parse(const char *name, const char *bytes, size_t length, struct result *result,
                       struct error *error);

/* Without gnuplot these fail with STATUS_LACKING, once all that needs no plot is written. */
bool report_terminal_plots(FILE *out, const struct result *result, int width, struct error *error);
#define REPORT_RESULTS_NAME "results.json"
/* `baseline` may be NULL. */
bool report_folder(const char *path, const struct result *result, const struct result *baseline,
                   bool png, struct error *error);

#endif
