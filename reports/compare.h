/* A result against a baseline. Speed is relative to libc's, which cancels much of the machine. */
#ifndef REPORTS_COMPARE_H
#define REPORTS_COMPARE_H

#include "reports/reports.h"

/*
 * An allocator is compared with its namesake, or with the baseline's only allocator if that has no
 * namesake. Fails if that leaves no allocator with a trace to compare.
 */
bool compare_check(const struct result *result, const struct result *baseline, struct error *error);
void compare_print(FILE *out, const struct result *result, const struct result *baseline,
                   const struct table_style *style);
/*
 * Says on standard error what is worse by more than `allowed`, a share of the baseline's figure,
 * and returns how many such things there are. Failed runs are left to the caller.
 */
size_t compare_regressions(const struct result *result, const struct result *baseline,
                           double allowed);

#endif
