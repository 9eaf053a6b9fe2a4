#include "driver/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/base/text.h"

bool fail(struct error *error, enum exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    error->status = status;
    snprintf(error->message, sizeof error->message, "mdriver: %s", message);
    free(message);
    return false;
}

bool fail_at(struct error *error, const char *file, unsigned long line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    error->status = STATUS_BAD_INPUT;
    snprintf(error->message, sizeof error->message, "%s:%lu: %s", file, line, message);
    free(message);
    return false;
}

int error_report(const struct error *error)
{
    text_print_lines(stderr, "", error->message);
    return (int)error->status;
}

void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    char *safe = text_printable(message);
    fprintf(stderr, "%s\n", safe);
    free(safe);
    free(message);
}
