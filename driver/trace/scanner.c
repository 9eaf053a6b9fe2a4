/* Every line in the buffer ends in a line break, so no loop here needs another bound. */
#include "driver/trace/scanner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/base/text.h"
#include "driver/trace/bounds.h"

enum { BUFFER_BYTES = 2 * TRACE_MAX_LINE_BYTES, SHOWN_BYTES = 40, SAFE_DIGITS = 18 };

static const char *const forms[CALL_KINDS] = {
    "a ID SIZE [SLOTS]", "f ID",   "r ID SIZE",        "c ID COUNT SIZE",
    "m ID ALIGN SIZE",   "w ID N", "p ID SLOT TARGET", "g"};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_break(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool ends_fields(char c)
{
    return is_break(c) || c == '#';
}

static inline bool ends_word(char c)
{
    return is_blank(c) || ends_fields(c);
}

static const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static bool looks_binary(const char *at, const char *end)
{
    for (; at < end && !is_break(*at); at++)
        if ((unsigned char)*at < ' ' && !strchr("\t\f\v\x1a\x1b", *at ? *at : 1))
            return true;
    return false;
}

/* Fails with "WHAT 'WORD' PROBLEM" about the word at `at`. */
static bool refuse_word(struct scanner *s, const char *what, const char *at, const char *problem)
{
    if (looks_binary(at, s->end))
        return fail_at(s->error, s->name, s->line, "this is binary data, not a trace");
    /* Bytes beyond ASCII are spelled out: a no-break space would look like a correct line. */
    char word[4 * SHOWN_BYTES + 1] = "", *out = word;
    int length = 0;
    for (; length < SHOWN_BYTES && !ends_word(at[length]); length++) {
        unsigned char byte = (unsigned char)at[length];
        out += sprintf(out, byte < ' ' || byte > '~' ? "\\x%02x" : "%c", byte);
    }
    return fail_at(s->error, s->name, s->line, "%s'%s%s' %s", what, word,
                   ends_word(at[length]) ? "" : "...", problem);
}

static bool refuse_long_line(struct scanner *s, const char *start)
{
    if (looks_binary(start, s->end))
        return refuse_word(s, "", start, "");
    return fail_at(s->error, s->name, s->line, "the line is longer than the limit of %s",
                   size_text(TRACE_MAX_LINE_BYTES).text);
}

/* All that the fast path leaves: long numbers, and words that are not numbers. */
static bool scan_unusual_number(struct scanner *s, const char *what, uint64_t most, uint64_t *value)
{
    const char *at = s->at;
    bool overflows = false;
    for (*value = 0; is_digit(*at); at++)
        overflows = overflows || __builtin_mul_overflow(*value, 10, value) ||
                    __builtin_add_overflow(*value, (uint64_t)(*at - '0'), value);
    if (at == s->at && *at == '-' && is_digit(at[1]))
        return refuse_word(s, what, s->at, "is negative");
    if (!ends_word(*at))
        return refuse_word(s, what, s->at, "is not a whole number in decimal");
    if (overflows || *value > most)
        return refuse_word(s, what, s->at,
                           most == INT64_MAX ? "does not fit in 63 bits"
                                             : "does not fit in 64 bits");
    s->at = skip_blanks(at);
    return true;
}

static bool refuse_short_line(struct scanner *s, enum call_kind kind, const char *what)
{
    bool cut = s->unterminated && s->at + 1 == s->end;
    return fail_at(s->error, s->name, s->line, "%sthe %sis missing (expected `%s`)",
                   cut ? "the file ends in the middle of an op: " : "", what, forms[kind]);
}

/* `what` names the field, and ends in a space. */
static inline bool scan_field(struct scanner *s, enum call_kind kind, const char *what,
                              uint64_t most, uint64_t *value)
{
    const char *start = s->at, *at = start;
    uint64_t number = 0;
    for (; is_digit(*at); at++)
        number = number * 10 + (uint64_t)(*at - '0');
    if (at > start && at - start <= SAFE_DIGITS && ends_word(*at)) {
        *value = number;
        s->at = skip_blanks(at);
        return true;
    }
    return ends_fields(*start) ? refuse_short_line(s, kind, what)
                               : scan_unusual_number(s, what, most, value);
}

static inline bool scan_id(struct scanner *s, enum call_kind kind, const char *what, bool nullable,
                           int64_t *id)
{
    if (s->at[0] == '-' && nullable && s->at[1] == '1' && ends_word(s->at[2])) {
        s->at = skip_blanks(s->at + 2);
        *id = NO_ID;
        return true;
    }
    return scan_field(s, kind, what, INT64_MAX, (uint64_t *)id);
}

static bool scan_fields(struct scanner *s, struct scanned *scanned)
{
    struct request *request = &scanned->request;
    enum call_kind kind = request->kind;
    if (kind == CALL_COLLECT)
        return true;
    if (!scan_id(s, kind, "id ", kind == CALL_FREE, &request->id))
        return false;
    if (kind == CALL_FREE)
        return true;
    if (kind == CALL_STORE)
        return scan_field(s, kind, "slot ", UINT64_MAX, &request->detail) &&
               scan_id(s, kind, "target ", true, &request->target);
    if (kind == CALL_CALLOC || kind == CALL_MEMALIGN) {
        const char *what = kind == CALL_CALLOC ? "count " : "alignment ";
        if (!scan_field(s, kind, what, UINT64_MAX, &request->detail))
            return false;
    } else if (ends_fields(*s->at) && kind != CALL_WRITE && !s->unterminated) {
        scanned->lacks_size = true;
        return true;
    }
    return scan_field(s, kind, "size ", UINT64_MAX, &request->size) &&
           (kind != CALL_MALLOC || ends_fields(*s->at) ||
            scan_field(s, kind, "slot count ", UINT64_MAX, &request->detail));
}

static bool expect_whole_header(struct scanner *s)
{
    return s->header.count == 0 || s->header.count == HEADER_NUMBERS ||
           fail_at(s->error, s->name, s->line, "the header has only %d of its %d numbers",
                   s->header.count, HEADER_NUMBERS);
}

static bool scan_op(struct scanner *s, struct scanned *scanned)
{
    enum { LOWER_CASE = 'a' - 'A' };
    /* Holds each kind plus 1, so that other bytes are 0. */
    static const unsigned char kinds[256] = {
        ['a'] = 1 + CALL_MALLOC, ['f'] = 1 + CALL_FREE,     ['r'] = 1 + CALL_REALLOC,
        ['c'] = 1 + CALL_CALLOC, ['m'] = 1 + CALL_MEMALIGN, ['w'] = 1 + CALL_WRITE,
        ['p'] = 1 + CALL_STORE,  ['g'] = 1 + CALL_COLLECT};
    unsigned kind = kinds[(unsigned char)*s->at | LOWER_CASE];
    if (!kind || !ends_word(s->at[1]))
        return refuse_word(s, "", s->at, "is not an op (expected a, r, f, c, m, w, p or g)");
    if (!s->in_body && !expect_whole_header(s))
        return false;
    s->in_body = true;
    s->at = skip_blanks(s->at + 1);
    *scanned = (struct scanned){.request.kind = (enum call_kind)(kind - 1), .line = s->line};
    if (!scan_fields(s, scanned))
        return false;
    if (ends_fields(*s->at))
        return true;
    char problem[80];
    snprintf(problem, sizeof problem, "is one field too many (expected `%s`)", forms[kind - 1]);
    return refuse_word(s, "", s->at, problem);
}

static bool scan_header_numbers(struct scanner *s)
{
    struct trace_header *header = &s->header;
    for (; !ends_fields(*s->at); header->count++) {
        if (header->count == HEADER_NUMBERS)
            return refuse_word(s, "", s->at, "follows the header's four numbers");
        header->lines[header->count] = s->line;
        if (!scan_unusual_number(s, "header number ", UINT64_MAX, &header->numbers[header->count]))
            return false;
    }
    return true;
}

static bool check_encoding(struct scanner *s)
{
    size_t length = (size_t)(s->end - s->at);
    const char *unpacker = unpacker_for(s->at, length);
    if (unpacker)
        return fail_at(s->error, s->name, 1, "the file is compressed: unpack it with %s", unpacker);
    if (is_utf16(s->at, length))
        return fail_at(s->error, s->name, 1, UTF16_ADVICE);
    s->at += byte_order_mark_length(s->at, length);
    return true;
}

/* Afterwards there are whole lines to scan, unless the file has ended. */
static bool refill(struct scanner *s)
{
    size_t length = (size_t)(s->end - s->at);
    memmove(s->buffer, s->at, length);
    length += fread(s->buffer + length, 1, BUFFER_BYTES - length, s->in);
    if (ferror(s->in))
        return fail(s->error, STATUS_BAD_INPUT, "cannot read %s: %s", s->name, strerror(errno));
    s->at = s->buffer;
    s->end = s->buffer + length;
    s->buffer[length] = '\n';
    if (s->line == 0 && !check_encoding(s))
        return false;

    /* A CR at the edge of the buffer may be half of a CRLF. */
    s->whole = s->end - (length == BUFFER_BYTES && s->end[-1] == '\r');
    while (s->whole > s->at && !is_break(s->whole[-1]))
        s->whole--;
    if (s->whole == s->at && s->end > s->at) {
        if (length == BUFFER_BYTES) {
            s->line++;
            return refuse_long_line(s, s->at);
        }
        s->unterminated = true;
        s->whole = ++s->end;
    }
    return true;
}

/* Sets *is_op if the line holds one. */
static bool scan_line(struct scanner *s, struct scanned *scanned, bool *is_op)
{
    const char *start = s->at;
    if (++s->line > TRACE_MAX_LINES)
        return fail_at(s->error, s->name, s->line, "the file is beyond the limit of %d lines",
                       TRACE_MAX_LINES);
    s->at = skip_blanks(start);
    bool in_header = !s->in_body && (is_digit(*s->at) || *s->at == '-');
    *is_op = !in_header && !ends_fields(*s->at);
    if (*is_op ? !scan_op(s, scanned) : !scan_header_numbers(s))
        return false;

    const char *at = s->at;
    while (!is_break(*at))
        at++;
    if (at - start > TRACE_MAX_LINE_BYTES)
        return refuse_long_line(s, start);
    s->at = at + 1 + (at[0] == '\r' && at + 1 < s->whole && at[1] == '\n');
    s->idle_bytes = *is_op ? 0 : s->idle_bytes + (size_t)(s->at - start);
    return s->idle_bytes <= TRACE_MAX_IDLE_BYTES ||
           fail_at(s->error, s->name, s->line, "more than the limit of %s of text holds no op",
                   size_text(TRACE_MAX_IDLE_BYTES).text);
}

void scanner_open(struct scanner *scanner, FILE *in, const char *name, struct error *error)
{
    char *buffer = must(malloc(BUFFER_BYTES + 1));
    *scanner = (struct scanner){.in = in, .name = name, .error = error, .buffer = buffer};
    scanner->at = scanner->whole = scanner->end = buffer;
}

size_t scanner_read(struct scanner *scanner, struct scanned *batch, size_t room)
{
    size_t count = 0;
    while (count < room) {
        if (scanner->at == scanner->whole) {
            scanner->failed = !refill(scanner);
            if (scanner->failed)
                break;
            if (scanner->at == scanner->whole) {
                scanner->failed = !expect_whole_header(scanner);
                break;
            }
        }
        bool is_op = false;
        if (!scan_line(scanner, &batch[count], &is_op)) {
            scanner->failed = true;
            break;
        }
        count += is_op;
    }
    return count;
}

void scanner_close(struct scanner *scanner)
{
    free(scanner->buffer);
}
