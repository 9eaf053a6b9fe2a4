/* Strings. Every char * returned here is malloc'd. Numbers ignore the user's locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "driver/base/error.h"

char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
bool text_ends_with(const char *text, const char *suffix);
/* The greatest length up to `most` that splits no character of `text`, which is longer. */
int text_cut_at(const char *text, int most);
/* "s", unless the count is 1. */
const char *plural(uint64_t count);
/* The command that unpacks a file which starts with these bytes, or NULL if it is not packed. */
const char *unpacker_for(const char *start, size_t length);
/* Does a file that starts with these bytes get UTF16_ADVICE? */
bool is_utf16(const char *start, size_t length);
#define UTF16_ADVICE "the file is in UTF-16: save it as UTF-8"
/* How many of its first bytes are UTF-8's byte order mark. */
size_t byte_order_mark_length(const char *start, size_t length);

/* Valid UTF-8 on one line: control characters and stray bytes become \xNN. */
char *text_printable(const char *text);
/* Prints each line of `text`, made printable, behind `prefix`. Tabs are kept. */
void text_print_lines(FILE *out, const char *prefix, const char *text);
/* One shell word, quoted only if it has to be. */
char *text_shell_word(const char *text);

/* Reads "4096", "20M", "4GiB" or "1.5 GB". Every unit is a power of 1024. */
bool text_to_size(const char *text, uint64_t *bytes);

/* Returned by value, so it can stand in a printf call: size_text(n).text */
struct short_text {
    char text[32];
};
/* "512 B", "1.9 MiB" */
struct short_text size_text(uint64_t bytes);

#endif
