/* Failures that travel up to main, which prints them and picks the exit status. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum exit_status {
    STATUS_OK,
    STATUS_FAILED,    /* an allocator failed or missed a threshold */
    STATUS_BAD_INPUT, /* bad usage or input */
    STATUS_LACKING,   /* the machine lacks something */
};

struct error {
    enum exit_status status;
    char message[4096];
};

/* Each fills in `error` and returns false, so a caller can write `return fail(...)`. */
bool fail(struct error *error, enum exit_status status, const char *format, ...) PRINTF_LIKE(3);
/* Bad input: "FILE:LINE: message". */
bool fail_at(struct error *error, const char *file, unsigned long line, const char *format, ...)
    PRINTF_LIKE(4);

/* Prints the message on standard error and returns its exit status. */
int error_report(const struct error *error);

/* One line on standard error, safe for a terminal whatever the arguments hold. */
void notice(const char *format, ...) PRINTF_LIKE(1);

#endif
