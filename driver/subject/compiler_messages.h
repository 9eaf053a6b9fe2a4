/* What the compiler said of a user's source, cut down to what helps. Neither ends in a newline. */
#ifndef SUBJECT_COMPILER_MESSAGES_H
#define SUBJECT_COMPILER_MESSAGES_H

#include "driver/base/memory.h"

/* The first errors with their source lines. `source` is named where the linker names no line. */
const char *messages_errors(const char *messages, const char *source, struct arena *arena);
/* The first warnings, a line each; NULL if there are none. */
const char *messages_warnings(const char *messages, struct arena *arena);

#endif
