/* A graded class. Every allocator of these results is a submission, and has its marks. */
#ifndef REPORTS_CLASS_H
#define REPORTS_CLASS_H

#include <stdio.h>

#include "driver/result/result.h"
#include "reports/grid.h"
#include "reports/plot.h"

/* How the build error of a submission with no source starts. */
#define CLASS_MISSING "The submission has no file named "

/* "ok", "missing", "build-error", or the status of the first trace that it failed. */
const char *class_status(const struct allocator_result *submission);
/* The gradebook: headings, then a row for each submission. */
void class_csv(FILE *out, const struct result *result);
/* Highest grade first. */
struct grid *class_leaderboard(struct arena *arena, const struct result *result);
/* How many were valid, and the quartiles of the grades. */
const char *class_summary(struct arena *arena, const struct result *result);
struct plot *class_histogram(struct arena *arena, const struct result *result);

/* A submission's name, cut if a file's name could not hold it. */
const char *class_file_stem(const char *name, struct arena *arena);
/* Has class_report written here? */
bool class_is_in(const char *folder);
/*
 * Writes grades.csv, results.json, index.html and feedback/. Without gnuplot it says so, and draws
 * nothing.
 */
bool class_report(const char *folder, const struct result *result, struct error *error);

/* For a result that holds one submission: its grade, traces and diagnoses, in at most 64 KiB. */
void class_feedback(FILE *out, const struct result *one);

/* What Autolab calls each part of the grade; NULL for a part that it is not told. */
struct problems {
    const char *total, *correctness, *performance;
};

/* With `one` NULL, each gives no points, and `excuse` as the reason. */
void class_gradescope(FILE *out, const struct result *one, const char *excuse);
void class_autolab(FILE *out, const struct result *one, const char *excuse,
                   const struct problems *problems);

#endif
