/* The logs that Android's malloc debug writes (record_allocs) and its memory_replay reads. */
#include <string.h>

#include "driver/convert/lines.h"

static bool skip_thread(struct log_line *line)
{
    size_t digits = strspn(line->at, "0123456789");
    if (digits == 0 || line->at[digits] != ':')
        return log_expected(line, "a thread's id and a colon");
    line->at += digits + 1;
    line->at += strspn(line->at, " \t");
    return true;
}

/* Start and end times, and in newer logs the bytes that were resident. */
static bool skip_measurements(struct log_line *line)
{
    enum { MOST = 3 };
    uint64_t ignored;
    for (int i = 0; i < MOST && *line->at; i++)
        if (!log_number(line, 10, "a time in decimal", &ignored))
            return false;
    return true;
}

static bool parse_arguments(struct log_line *line, struct call *call)
{
    if (!log_address(line, &call->address) ||
        (call->kind == CALL_REALLOC && !log_address(line, &call->detail)) ||
        (call->kind == CALL_CALLOC && !log_number(line, 10, "a count in decimal", &call->detail)) ||
        (call->kind == CALL_MEMALIGN &&
         !log_number(line, 10, "an alignment in decimal", &call->detail)))
        return false;
    return call->kind == CALL_FREE || log_number(line, 10, "a size in decimal", &call->size);
}

static bool parse_line(struct log_line *line, void *state)
{
    (void)state;
    if (!skip_thread(line))
        return false;
    for (struct call call = {.kind = CALL_MALLOC}; call.kind <= CALL_MEMALIGN; call.kind++)
        if (log_take(line, call_name(call.kind)))
            return parse_arguments(line, &call) && skip_measurements(line) &&
                   log_add_call(line, &call);
    return log_take(line, "thread_done") ||
           log_expected(line, "malloc, calloc, memalign, realloc, free or thread_done");
}

bool import_android(struct import *import, struct error *error)
{
    return log_read(import, parse_line, NULL, error);
}
