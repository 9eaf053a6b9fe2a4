/* Streams a result as JSON. jansson escapes the strings; it has no numbers beyond 2^63. */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"
#include "reports/reports.h"
#include "reports/schema.h"

/* A longer series of small records is for programs to read, and takes one line. */
enum { LONGEST_LISTING = 24 };

/* An object or array that is being written. */
struct scope {
    FILE *out;
    int depth;
    bool one_line, started;
};

static struct scope open_scope(const struct scope *parent, char bracket, bool one_line)
{
    fputc(bracket, parent->out);
    return (struct scope){parent->out, parent->depth + 1, one_line || parent->one_line, false};
}

static void next_member(struct scope *scope, const char *key)
{
    if (scope->started)
        fputc(',', scope->out);
    if (!scope->one_line)
        fprintf(scope->out, "\n%*s", scope->depth, "");
    if (key)
        fprintf(scope->out, scope->one_line ? "\"%s\":" : "\"%s\": ", key);
    scope->started = true;
}

static void close_scope(const struct scope *scope, char bracket)
{
    if (scope->started && !scope->one_line)
        fprintf(scope->out, "\n%*s", scope->depth - 1, "");
    fputc(bracket, scope->out);
}

/* JSON holds only UTF-8, so other text is saved as every renderer would show it. */
static json_t *printable_string(const char *text)
{
    char *lines;
    size_t length;
    FILE *out = memory_stream(&lines, &length);
    text_print_lines(out, "", text);
    fclose(out);
    json_t *string = must(json_stringn(lines, length - !text_ends_with(text, "\n")));
    free(lines);
    return string;
}

static void write_text(FILE *out, const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (text && !value)
        value = printable_string(text);
    json_dumpf(value, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

static void write_number(FILE *out, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    if (strtod(digits, NULL) != number)
        snprintf(digits, sizeof digits, "%.17g", number);
    fputs(isfinite(number) ? digits : "null", out);
}

static void write_bytes(FILE *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    while (length > 0 && bytes[length - 1] == 0)
        length--;
    fputc('"', out);
    for (size_t i = 0; i < length; i++) {
        fputc(digits[bytes[i] / 16], out);
        fputc(digits[bytes[i] % 16], out);
    }
    fputc('"', out);
}

static bool is_absent(const struct type *type, const void *value)
{
    return !value || (type->absent && type->absent(value)) ||
           (type->kind == VALUE_TALLY && *(const uint64_t *)value == 0);
}

static void write_fields(struct scope *scope, const struct type *type, const char *record);

static void write_value(const struct scope *parent, const struct type *type, const void *value)
{
    FILE *out = parent->out;
    if (is_absent(type, value)) {
        fputs("null", out);
        return;
    }
    switch (type->kind) {
    case VALUE_FLAG:
        fputs(*(const bool *)value ? "true" : "false", out);
        break;
    case VALUE_COUNT:
    case VALUE_TALLY:
        fprintf(out, "%" PRIu64, *(const uint64_t *)value);
        break;
    case VALUE_NUMBER:
        write_number(out, *(const double *)value);
        break;
    case VALUE_TEXT:
        write_text(out, *(const char *const *)value);
        break;
    case VALUE_CHOICE:
        write_text(out, type->name(*(const int *)value));
        break;
    case VALUE_BYTES:
        write_bytes(out, value, type->size);
        break;
    case VALUE_RECORD: {
        struct scope scope = open_scope(parent, '{', type->one_line);
        write_fields(&scope, type, value);
        close_scope(&scope, '}');
    }
    }
}

static void write_elements(const struct scope *parent, const struct type *type, const char *first,
                           size_t count, const char *(*key)(int))
{
    bool short_items = type->kind != VALUE_RECORD && type->kind != VALUE_TEXT;
    bool long_series = type->one_line && count > LONGEST_LISTING;
    struct scope scope = open_scope(parent, key ? '{' : '[', short_items || long_series);
    for (size_t i = 0; i < count; i++) {
        const void *element = first + i * type->size;
        if (is_absent(type, element))
            continue;
        next_member(&scope, key ? key((int)i) : NULL);
        write_value(&scope, type, element);
    }
    close_scope(&scope, key ? '}' : ']');
}

static void write_fields(struct scope *scope, const struct type *type, const char *record)
{
    for (const struct field *field = type->fields; field->name; field++) {
        const char *value = record + field->offset;
        size_t count = field->length;
        if (field->shape == SHAPE_POINTER || field->shape == SHAPE_LIST)
            value = *(const char *const *)value;
        if (field->shape == SHAPE_LIST || field->shape == SHAPE_ARRAY)
            count = *(const size_t *)(record + field->count_offset);
        next_member(scope, field->name);
        if (field->shape == SHAPE_INLINE || field->shape == SHAPE_POINTER)
            write_value(scope, field->type, value);
        else
            write_elements(scope, field->type, value, count, field->key);
    }
}

void report_json(FILE *out, const struct result *result)
{
    struct scope top = open_scope(&(struct scope){.out = out}, '{', false);
    next_member(&top, "schema");
    fprintf(out, "%d", SCHEMA_VERSION);
    write_fields(&top, &result_type, (const char *)result);
    if (result->allocator_count > 0) {
        next_member(&top, "traces");
        write_elements(&top, &shared_trace_type, (const char *)result->allocators->traces,
                       result->allocators->trace_count, NULL);
    }
    close_scope(&top, '}');
    fputc('\n', out);
}
