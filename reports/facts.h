/* The machines and settings of several results, side by side. */
#ifndef REPORTS_FACTS_H
#define REPORTS_FACTS_H

#include "driver/result/result.h"

#define CAVEAT_START "compare with care, as the runs differ in:"

/* Gives `merged` each fact once. One that a part lacks names the first file with it. */
void facts_merge(const struct result *parts, const char *const *files, size_t count,
                 struct result *merged);
/* For merged facts: a warning that names what else could explain a difference, or NULL. */
const char *facts_caveat(struct arena *arena, const struct result *merged);

#endif
