#ifndef REPORTS_FINDINGS_H
#define REPORTS_FINDINGS_H

#include <stdio.h>

#include "driver/result/result.h"

/* Every allocator's findings, each after a blank line. What they all share is said once. */
void print_all_findings(FILE *out, const struct result *result, bool colour);

#endif
