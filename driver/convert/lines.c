#include "driver/convert/lines.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "driver/base/text.h"
#include "driver/trace/bounds.h"

enum { SHOWN_BYTES = 40 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static bool end_field(struct log_line *line, const char *end)
{
    if (*end && !is_blank(*end))
        return false;
    line->at = skip_blanks(end);
    return true;
}

bool log_take(struct log_line *line, const char *word)
{
    const char *at = line->at;
    while (*word && tolower((unsigned char)*at) == *word)
        at++, word++;
    return !*word && end_field(line, at);
}

bool log_expected(const struct log_line *line, const char *what)
{
    const char *name = line->import->name;
    size_t length = strcspn(line->at, " \t");
    if (length == 0)
        return fail_at(line->error, name, line->number, "expected %s, but the line ends", what);
    char *field = text_format("%.*s", length < SHOWN_BYTES ? (int)length : SHOWN_BYTES, line->at);
    char *shown = text_printable(field);
    fail_at(line->error, name, line->number, "expected %s, found '%s'", what, shown);
    free(shown);
    free(field);
    return false;
}

/* 16 if it is no digit. */
static unsigned digit_value(char c)
{
    unsigned decimal = (unsigned)c - '0', letter = ((unsigned)c | ('a' - 'A')) - 'a';
    return decimal < 10 ? decimal : letter < 6 ? 10 + letter : 16;
}

bool log_number(struct log_line *line, unsigned base, const char *what, uint64_t *value)
{
    const char *digits = line->at;
    if (base == 16 && digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))
        digits += 2;
    const char *at = digits;
    uint64_t number = 0;
    for (unsigned digit; (digit = digit_value(*at)) < base; at++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return log_expected(line, "a number that fits in 64 bits");
    *value = number;
    return (at > digits && end_field(line, at)) || log_expected(line, what);
}

bool log_address(struct log_line *line, uint64_t *address)
{
    static const char what[] = "an address in hex";
    const struct log_line before = *line;
    *address = 0;
    return log_take(line, "(nil)") || (log_number(line, 16, what, address) &&
                                       (*address != MAP_NO_KEY || log_expected(&before, what)));
}

bool log_add_call(const struct log_line *line, const struct call *call)
{
    struct import *import = line->import;
    uint64_t bytes;
    if (*line->at)
        return log_expected(line, "the end of the line");
    if (call->kind == CALL_CALLOC && call->address &&
        __builtin_mul_overflow(call->size, call->detail, &bytes))
        return fail_at(line->error, import->name, line->number,
                       "the count times the size does not fit in 64 bits");
    transcript_add(&import->transcript, call);
    return transcript_fits(&import->transcript) ||
           fail_at(line->error, import->name, line->number,
                   "the log is beyond a trace's limit of %d ops or %d live blocks", TRACE_MAX_OPS,
                   TRACE_MAX_HELD);
}

static bool check_signature(const struct log_line *line, const char *text)
{
    const char *name = line->import->name, *unpacker = unpacker_for(text, strlen(text));
    if (unpacker) {
        char *file = text_shell_word(line->import->in == stdin ? "FILE" : name);
        fail_at(line->error, name, 1,
                "the log is compressed: %s %s | mdriver convert --from %s - -o TRACE", unpacker,
                file, line->import->format);
        free(file);
        return false;
    }
    if (is_utf16(text, strlen(text)))
        return fail_at(line->error, name, 1, UTF16_ADVICE);
    return true;
}

/* Points line->at to the first field of `text`. */
static bool open_line(struct log_line *line, char *text, size_t length)
{
    struct import *import = line->import;
    if (++line->number == 1 && !check_signature(line, text))
        return false;
    bool finished = length > 0 && text[length - 1] == '\n';
    if (!finished && length > IMPORT_MAX_LINE_BYTES)
        return fail_at(line->error, import->name, line->number,
                       "the line is longer than the limit of %s",
                       size_text(IMPORT_MAX_LINE_BYTES).text);
    /* fgets stops only at a line break or the end, so anything else was a NUL. */
    if (!finished && (length == 0 || !feof(import->in)))
        return fail_at(line->error, import->name, line->number, "this is binary data, not a log");
    if (!finished)
        import->unfinished_line = line->number;
    while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r'))
        text[--length] = '\0';
    if (strchr(text, '\r') && line->number == 1)
        return fail_at(line->error, import->name, 1, "lines end in CR alone: save it with LF");
    if (line->number == 1)
        text += byte_order_mark_length(text, length);
    line->at = skip_blanks(text);
    return true;
}

bool log_read(struct import *import, bool (*parse)(struct log_line *line, void *state), void *state,
              struct error *error)
{
    enum { ROOM = IMPORT_MAX_LINE_BYTES + 2 };
    char *text = must(malloc(ROOM));
    struct log_line line = {.import = import, .error = error, .at = text};
    bool good = true;
    size_t idle_bytes = 0;
    while (good && !ferror_unlocked(import->transcript.out) &&
           fgets_unlocked(text, ROOM, import->in)) {
        size_t length = strlen(text);
        uint64_t ops = import->transcript.ops;
        good = open_line(&line, text, length);
        if (good && *line.at && *line.at != '#' && !parse(&line, state))
            good = import->skipped_unfinished_line =
                import->unfinished_line && import->transcript.ops;
        idle_bytes = import->transcript.ops == ops ? idle_bytes + length : 0;
        if (good && idle_bytes > IMPORT_MAX_IDLE_BYTES)
            good = fail_at(error, import->name, line.number,
                           "the log is beyond the limit of %s in a row without a call",
                           size_text(IMPORT_MAX_IDLE_BYTES).text);
    }
    if (good && ferror(import->in))
        good = fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", import->name, strerror(errno));
    free(text);
    return good && (import->transcript.ops > 0 ||
                    fail_at(error, import->name, line.number ? line.number : 1,
                            "the log holds no allocations"));
}
