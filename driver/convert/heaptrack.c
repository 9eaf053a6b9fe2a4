/*
 * heaptrack logs every allocation as a malloc, and a realloc as a free and a malloc.
 *
 * A raw log has addresses. The usual, interpreted one has only each block's "sort": its size and
 * backtrace. A free there is taken to be of the newest live block of its sort.
 */
#include <string.h>

#include "driver/convert/lines.h"

struct sort {
    uint64_t size;
    uint32_t live;
};

struct heaptrack_log {
    struct sort *sorts;
    size_t sort_count;
    bool in_command; /* the command's arguments may hold line breaks */
};

static bool define_sort(struct log_line *line, struct heaptrack_log *log)
{
    uint64_t size, backtrace;
    if (!log_number(line, 16, "a size in hex", &size) ||
        !log_number(line, 16, "a backtrace's index in hex", &backtrace))
        return false;
    APPEND(log->sorts, log->sort_count, (struct sort){.size = size});
    return true;
}

static bool parse_interpreted(struct log_line *line, struct heaptrack_log *log, struct call *call)
{
    const struct log_line before = *line;
    uint64_t index;
    if (!log_number(line, 16, "an index in hex", &index))
        return false;
    if (index >= log->sort_count)
        return log_expected(&before, "an index that an earlier `a` line defined");
    struct sort *sort = &log->sorts[index];
    /* The made-up address counts a sort's live blocks from 1, so a surplus free finds none. */
    sort->live += call->kind == CALL_MALLOC;
    call->address = (index + 1) << 32 | sort->live;
    call->size = sort->size;
    sort->live -= call->kind == CALL_FREE && sort->live > 0;
    return true;
}

static bool parse_raw(struct log_line *line, struct call *call)
{
    uint64_t backtrace;
    if (call->kind == CALL_MALLOC &&
        !(log_number(line, 16, "a size in hex", &call->size) &&
          log_number(line, 16, "a backtrace's index in hex", &backtrace)))
        return false;
    return log_address(line, &call->address);
}

/* Is the line this record, with so many numbers and nothing else? */
static bool is_exactly(struct log_line line, const char *record, int numbers)
{
    uint64_t ignored;
    bool matches = log_take(&line, record);
    while (matches && numbers-- > 0)
        matches = log_number(&line, 16, "a number", &ignored);
    return matches && !*line.at;
}

/* The record that follows the command, or the first that matters in a log that lacks it. */
static bool ends_command(const struct log_line *line)
{
    return is_exactly(*line, "i", 2) || is_exactly(*line, "a", 2) || is_exactly(*line, "+", 3);
}

static bool parse_line(struct log_line *line, void *state)
{
    /* Version, program, system, modules, backtraces, strings, time, memory use and suppressions. */
    static const char other_records[] = "vxXImtiscRSA";
    struct heaptrack_log *log = state;
    char record = line->at[0];
    bool is_other = (!line->at[1] || strchr(" \t", line->at[1])) && strchr(other_records, record);
    if (log->in_command && !ends_command(line))
        return true;
    log->in_command = is_other && record == 'X';
    if (is_other)
        return true;
    if (log_take(line, "a"))
        return define_sort(line, log);
    if (!log_take(line, "+") && !log_take(line, "-"))
        return log_expected(line, "a heaptrack record");
    struct call call = {.kind = record == '+' ? CALL_MALLOC : CALL_FREE};
    return (log->sorts ? parse_interpreted(line, log, &call) : parse_raw(line, &call)) &&
           log_add_call(line, &call);
}

bool import_heaptrack(struct import *import, struct error *error)
{
    struct heaptrack_log log = {0};
    bool read = log_read(import, parse_line, &log, error);
    free(log.sorts);
    return read;
}
