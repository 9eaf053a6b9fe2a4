/* Names and source lines for offsets in a library. Strings live in the arena. */
#ifndef SESSION_SYMBOLS_H
#define SESSION_SYMBOLS_H

#include <stdint.h>

#include "driver/subject/subject.h"

struct source_position {
    const char *function, *file; /* the file without its folder, or NULL if it is not known */
    unsigned long line;
};

/* Innermost first, inlined calls included, the adapter's left out. Returns how many. */
size_t symbols_positions(const struct subject *subject, const uint64_t *offsets, size_t count,
                         struct arena *arena, struct source_position *positions, size_t most);

struct variable {
    const char *name; /* NULL if there is none */
    uint64_t offset, size;
};

struct variable symbols_variable_at(const char *library, uint64_t offset, struct arena *arena);
struct variable symbols_largest_variable(const char *library, struct arena *arena);

#endif
