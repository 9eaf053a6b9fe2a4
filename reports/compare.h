/* A result against a baseline. Speed is relative to libc's, which cancels much of the machine. */
#ifndef REPORTS_COMPARE_H
#define REPORTS_COMPARE_H

#include "reports/grid.h"
#include "reports/reports.h"

/*
 * An allocator is compared with its namesake, or with the baseline's only allocator if that has no
 * namesake. Fails if that leaves no allocator with a trace to compare.
 */
bool compare_check(const struct result *result, const struct result *baseline, struct error *error);

struct compared {
    const struct grid *table; /* NULL if there is nothing to compare */
    const char *remark;       /* a printable line, or "" */
};
/* Allocator `index` of the result, for a terminal or a page. */
struct compared compare_describe(struct arena *arena, const struct result *result, size_t index,
                                 const struct result *baseline);
/* A printable line that names the settings or the processor if they differ, or "". */
const char *compare_caveat(struct arena *arena, const struct result *result,
                           const struct result *baseline);
void compare_print(FILE *out, const struct result *result, const struct result *baseline,
                   const struct table_style *style);
/*
 * Says on standard error what is worse by more than `allowed`, a share of the baseline's figure,
 * and returns how many such things there are. Failed runs are left to the caller.
 */
size_t compare_regressions(const struct result *result, const struct result *baseline,
                           double allowed);

#endif
