/* A made-up result with every optional part, for testing the renderers. */
#ifndef TESTS_SAMPLE_RESULT_H
#define TESTS_SAMPLE_RESULT_H

#include <stdio.h>

#include "driver/result/result.h"

/* Allocator i is named "ai" and scores more than those after it; trace i is "ti.rep". */
void sample_result(struct result *result, size_t allocators, size_t traces);
/* Makes one run fail, and its allocator invalid. */
void sample_failure(struct allocator_result *allocator, size_t trace, const char *message);

/* What a renderer writes. It lives in the result's arena. */
char *rendered(void (*render)(FILE *, const struct result *), struct result *result);

#endif
