/* glibc's mtrace. It logs calloc and the aligned family as malloc. */
#include <string.h>

#include "driver/convert/lines.h"

/* A realloc takes two lines: `< OLD`, then `> NEW SIZE`. */
struct pending_realloc {
    unsigned long line; /* of the first, or 0 */
    uint64_t old_address;
};

/* "@ ./my program:(main+1a)[0x401136] " */
static void skip_caller(struct log_line *line)
{
    if (!log_take(line, "@"))
        return;
    const char *bracket = strrchr(line->at, ']');
    line->at = bracket ? bracket + 1 : line->at + strcspn(line->at, " \t");
    line->at += strspn(line->at, " \t");
}

static bool take_block(struct log_line *line, struct call *call)
{
    return log_address(line, &call->address) && log_number(line, 16, "a size in hex", &call->size);
}

static bool parse_line(struct log_line *line, void *state)
{
    struct pending_realloc *pending = state;
    struct call call = {.kind = CALL_MALLOC};
    skip_caller(line);
    if (pending->line) {
        pending->line = 0;
        call = (struct call){.kind = CALL_REALLOC, .detail = pending->old_address};
        return (log_take(line, ">") || log_expected(line, "the > that completes a realloc")) &&
               take_block(line, &call) && log_add_call(line, &call);
    }
    if (log_take(line, "+"))
        return take_block(line, &call) && log_add_call(line, &call);
    if (log_take(line, "-")) {
        call.kind = CALL_FREE;
        return log_address(line, &call.address) && log_add_call(line, &call);
    }
    if (log_take(line, "<")) {
        pending->line = line->number;
        return log_address(line, &pending->old_address) &&
               (!*line->at || log_expected(line, "the end of the line"));
    }
    if (log_take(line, "!")) /* a realloc that failed */
        return take_block(line, &call);
    return log_take(line, "=") || log_expected(line, "an mtrace record (+, -, <, ! or =)");
}

bool import_mtrace(struct import *import, struct error *error)
{
    struct pending_realloc pending = {0};
    bool read = log_read(import, parse_line, &pending, error);
    if (pending.line) {
        import->unfinished_line = pending.line;
        import->skipped_unfinished_line = true;
    }
    return read;
}
