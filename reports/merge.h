#ifndef REPORTS_MERGE_H
#define REPORTS_MERGE_H

#include "driver/base/error.h"
#include "driver/result/result.h"

/* Traces are the same if their names, op counts and peak payloads are. */
bool same_trace(const struct trace_result *a, const struct trace_result *b);

/*
 * Fills a zeroed result with every allocator of `parts`, which must outlive it. A name that is in
 * several parts gains that of its file. An allocator that lacks some of the traces loses its
 * overall figures, which would not compare. Fails if the parts were scored in different ways.
 */
bool merge_results(const struct result *parts, const char *const *files, size_t count,
                   struct result *merged, struct error *error);

#endif
