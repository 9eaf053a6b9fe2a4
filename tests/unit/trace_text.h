/* Traces to and from strings. */
#ifndef TESTS_TRACE_TEXT_H
#define TESTS_TRACE_TEXT_H

#include "driver/trace/trace.h"

/* Reads `text` as the file "t". NULL if it is refused. */
struct trace *trace_try_text(const char *text, struct error *error);
/* Fails the test if it is refused. */
struct trace *trace_from_text(const char *text);
/* Malloc'd lines. With `implied`, those frees are shown too, behind a ~. */
char *trace_to_text(const struct trace *trace, bool implied);

#endif
