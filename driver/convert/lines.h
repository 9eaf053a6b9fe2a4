/* What the importers share: the loop over a log's lines, and their fields. */
#ifndef CONVERT_LINES_H
#define CONVERT_LINES_H

#include "driver/convert/import.h"

struct log_line {
    struct import *import;
    struct error *error;
    unsigned long number;
    const char *at; /* the next field, or the NUL that ends the line */
};

/* Calls `parse` for each line that is not blank or a # comment, until one fails. */
bool log_read(struct import *import, bool (*parse)(struct log_line *line, void *state), void *state,
              struct error *error);

/* Takes the next field if it is `word`, in any letter case. */
bool log_take(struct log_line *line, const char *word);
/* Each takes a field or fails, naming `what` it expected. Hex may start with 0x. */
bool log_number(struct log_line *line, unsigned base, const char *what, uint64_t *value);
bool log_address(struct log_line *line, uint64_t *address);
/* Fails with "expected WHAT, found FIELD". */
bool log_expected(const struct log_line *line, const char *what);
/* Fails if the line has more fields, or the trace would be beyond its limits. */
bool log_add_call(const struct log_line *line, const struct call *call);

#endif
