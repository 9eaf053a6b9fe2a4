/* Loads saved results. Unknown keys are ignored, so that a schema can gain fields. */
#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"
#include "reports/reports.h"
#include "reports/schema.h"

enum { MOST_BYTES = 256 << 20 };
/* As many as real results have in MOST_BYTES. jansson takes up to 250 bytes for one. */
enum { MOST_VALUES = 12000000 };

struct reader {
    const char *file;
    struct arena *arena;
    struct error *error;
};

/* A step of the path from the root: a key, or else an index. */
struct place {
    const struct place *parent;
    const char *key;
    size_t index;
};

static char *path_text(const struct reader *reader, const struct place *place)
{
    if (!place)
        return arena_format(reader->arena, "%s", "$");
    const char *before = path_text(reader, place->parent);
    return place->key ? arena_format(reader->arena, "%s.%s", before, place->key)
                      : arena_format(reader->arena, "%s[%zu]", before, place->index);
}

static bool expected(const struct reader *reader, const struct place *place, const char *what)
{
    return fail(reader->error, STATUS_BAD_INPUT, "%s: %s: expected %s", reader->file,
                path_text(reader, place), what);
}

static bool read_count(const json_t *json, uint64_t *count)
{
    if (json_is_string(json)) {
        const char *digits = json_string_value(json);
        char *end;
        errno = 0;
        *count = strtoull(digits, &end, 10);
        return isdigit((unsigned char)*digits) && !*end && errno == 0;
    }
    double number = json_number_value(json);
    if (!json_is_number(json) || number < 0 || number >= 0x1p64 || number != floor(number))
        return false;
    *count = json_is_integer(json) ? (uint64_t)json_integer_value(json) : (uint64_t)number;
    return true;
}

static bool read_bytes(const json_t *json, uint8_t *bytes, size_t size)
{
    const char *digits = json_string_value(json);
    size_t length = json_string_length(json);
    if (!digits || length % 2 || length > 2 * size || digits[strspn(digits, "0123456789abcdef")])
        return false;
    for (size_t i = 0; i < length; i += 2)
        bytes[i / 2] = (uint8_t)strtoul((char[]){digits[i], digits[i + 1], '\0'}, NULL, 16);
    return true;
}

static bool read_choice(const struct reader *reader, const struct place *place, const json_t *json,
                        const struct type *type, int *choice)
{
    for (*choice = 0; json_is_string(json) && *choice < type->choices; ++*choice)
        if (strcmp(json_string_value(json), type->name(*choice)) == 0)
            return true;
    const char *names = "one of";
    for (int i = 0; i < type->choices; i++)
        names = arena_format(reader->arena, "%s%s %s", names, i ? "," : "", type->name(i));
    return expected(reader, place, names);
}

static bool read_fields(const struct reader *reader, const struct place *place, const json_t *json,
                        const struct type *type, char *record);

/* `json` is NULL for a value that is missing or null. `value` starts zeroed. */
static bool read_value(const struct reader *reader, const struct place *place, const json_t *json,
                       const struct type *type, void *value)
{
    if (!json && type->kind != VALUE_RECORD) {
        if (type->kind == VALUE_NUMBER)
            *(double *)value = NAN;
        return true;
    }
    switch (type->kind) {
    case VALUE_FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json) || expected(reader, place, "true or false");
    case VALUE_COUNT:
    case VALUE_TALLY:
        return read_count(json, value) ||
               expected(reader, place, "a whole number from 0 to 2^64 - 1");
    case VALUE_NUMBER:
        *(double *)value = json_number_value(json);
        return (json_is_number(json) && *(double *)value >= 0 && *(double *)value < 1e30) ||
               expected(reader, place, "a number from 0 to 1e30");
    case VALUE_TEXT:
        if (!json_is_string(json))
            return expected(reader, place, "a string");
        *(const char **)value = arena_format(reader->arena, "%s", json_string_value(json));
        return true;
    case VALUE_CHOICE:
        return read_choice(reader, place, json, type, value);
    case VALUE_BYTES:
        return read_bytes(json, value, type->size) ||
               expected(reader, place, "two hexadecimal digits for each band");
    case VALUE_RECORD:
        break;
    }
    if (json && !json_is_object(json))
        return expected(reader, place, "an object");
    return read_fields(reader, place, json, type, value);
}

static const json_t *member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool read_keyed(const struct reader *reader, const struct place *place, const json_t *json,
                       const struct field *field, char *first)
{
    bool read = !json || json_is_object(json) || expected(reader, place, "an object");
    for (size_t i = 0; read && i < field->length; i++) {
        struct place step = {place, field->key((int)i), 0};
        read = read_value(reader, &step, member(json, step.key), field->type,
                          first + i * field->type->size);
    }
    return read;
}

static bool read_sequence(const struct reader *reader, const struct place *place,
                          const json_t *json, const struct field *field, char *record)
{
    size_t count = json_array_size(json);
    char *first = record + field->offset;
    if (json && !json_is_array(json))
        return expected(reader, place, "an array");
    if (field->shape != SHAPE_LIST && count > field->length)
        return expected(reader, place,
                        arena_format(reader->arena, "at most %zu items", field->length));
    if (field->shape == SHAPE_LIST && count > 0)
        first = *(char **)first = arena_allocate(reader->arena, count, field->type->size);
    if (field->shape != SHAPE_PADDED)
        *(size_t *)(record + field->count_offset) = count;
    bool read = true;
    for (size_t i = 0; read && i < count; i++) {
        const json_t *element = json_array_get(json, i);
        bool unmeasured = json_is_null(element) && field->type->kind == VALUE_NUMBER;
        read = read_value(reader, &(struct place){place, NULL, i}, unmeasured ? NULL : element,
                          field->type, first + i * field->type->size);
    }
    return read;
}

static bool read_fields(const struct reader *reader, const struct place *place, const json_t *json,
                        const struct type *type, char *record)
{
    bool read = true;
    for (const struct field *field = type->fields; read && field->name; field++) {
        struct place step = {place, field->name, 0};
        const json_t *given = member(json, field->name);
        char *value = record + field->offset;
        if (json && !given && field->required) {
            read = expected(reader, &step, "a value");
        } else if (field->shape == SHAPE_INLINE) {
            read = read_value(reader, &step, given, field->type, value);
        } else if (field->shape == SHAPE_KEYED) {
            read = read_keyed(reader, &step, given, field, value);
        } else if (field->shape != SHAPE_POINTER) {
            read = read_sequence(reader, &step, given, field, record);
        } else if (given) {
            *(void **)value = arena_allocate(reader->arena, 1, field->type->size);
            read = read_value(reader, &step, given, field->type, *(void **)value);
        }
    }
    return read;
}

/* Gives trace `index` of every allocator the facts that are saved once, or their defaults. */
static bool share_trace(const struct reader *reader, const json_t *traces, size_t index,
                        struct result *result)
{
    const char *name = result->allocators->traces[index].name;
    struct trace_result shared = {.name = name, .weight = WEIGHT_BOTH};
    struct place list = {NULL, "traces", 0}, place = {&list, NULL, index};
    if (traces &&
        !read_value(reader, &place, json_array_get(traces, index), &shared_trace_type, &shared))
        return false;
    for (size_t i = 0; i < result->allocator_count; i++) {
        struct trace_result *trace = &result->allocators[i].traces[index];
        if (strcmp(trace->name, shared.name) != 0)
            return fail(reader->error, STATUS_BAD_INPUT,
                        "%s: $.allocators[%zu].traces[%zu].name: expected \"%s\", as every "
                        "allocator has the same traces",
                        reader->file, i, index, shared.name);
        trace->path = shared.path ? shared.path : name;
        trace->weight = shared.weight;
        trace->summary = shared.summary;
        if (trace->status == RUN_OK)
            trace->error = (struct diagnosis){0};
        else if (!trace->error.message)
            trace->error.message = run_status_name(trace->status);
    }
    return true;
}

static bool read_result(const struct reader *reader, const json_t *root, struct result *result)
{
    const json_t *schema = member(root, "schema"), *traces = member(root, "traces");
    struct place allocators = {NULL, "allocators", 0};
    if (json_number_value(schema) < 1)
        return expected(reader, &(struct place){NULL, "schema", 0},
                        "a schema number: is this a result that mdriver --json saved?");
    if (json_number_value(schema) > SCHEMA_VERSION)
        return fail(reader->error, STATUS_BAD_INPUT,
                    "%s has schema %g, but this mdriver reads up to %d: use a newer one",
                    reader->file, json_number_value(schema), SCHEMA_VERSION);
    if (!read_value(reader, NULL, root, &result_type, result))
        return false;
    if (result->weight > 1)
        return expected(reader, &(struct place){NULL, "weight", 0}, "a number from 0 to 1");
    if (result->allocator_count == 0 || result->allocator_count > RESULT_MOST_ALLOCATORS)
        return expected(reader, &allocators, "1 to 10000 allocators");

    size_t count = result->allocators->trace_count;
    for (size_t i = 0; i < result->allocator_count; i++)
        if (result->allocators[i].trace_count != count || count > RESULT_MOST_TRACES)
            return expected(reader, &(struct place){&allocators, NULL, i},
                            "as many traces as every other allocator, and at most 10000");
    if (traces && json_array_size(traces) != count)
        return expected(reader, &(struct place){NULL, "traces", 0}, "an item for each trace");
    for (size_t i = 0; i < count; i++)
        if (!share_trace(reader, traces, i, result))
            return false;
    return true;
}

/* jansson refuses integers of 2^63 and more, so the long ones reach it as strings. */
static char *quote_long_integers(const char *bytes, size_t length, size_t *quoted_length)
{
    enum { DIGITS_OF_2_TO_63 = 19 };
    char *quoted;
    FILE *out = memory_stream(&quoted, quoted_length);
    size_t copied = 0;
    bool in_string = false;
    for (size_t at = 0; at < length; at++) {
        if (in_string && bytes[at] == '\\') {
            at++;
        } else if (bytes[at] == '"') {
            in_string = !in_string;
        } else if (!in_string && (isdigit((unsigned char)bytes[at]) || bytes[at] == '-')) {
            size_t end = at;
            bool whole = true;
            for (; end < length && bytes[end] && strchr("0123456789+-.eE", bytes[end]); end++)
                whole = whole && isdigit((unsigned char)bytes[end]);
            if (whole && end - at >= DIGITS_OF_2_TO_63) {
                fwrite(bytes + copied, 1, at - copied, out);
                fprintf(out, "\"%.*s\"", (int)(end - at), bytes + at);
                copied = end;
            }
            at = end - 1;
        }
    }
    fwrite(bytes + copied, 1, length - copied, out);
    fclose(out);
    return quoted;
}

/* An upper bound, as text can hold these characters too. */
static size_t count_values(const char *bytes, size_t length)
{
    size_t count = 0;
    for (size_t at = 0; at < length; at++)
        count += bytes[at] == ',' || bytes[at] == '[' || bytes[at] == '{';
    return count;
}

/* jansson would report a lack of memory as a mistake in the file. */
static void *must_malloc(size_t size)
{
    return must(malloc(size));
}

bool report_json_parse(const char *name, const char *bytes, size_t length, struct result *result,
                       struct error *error)
{
    if (length > MOST_BYTES)
        return fail(error, STATUS_BAD_INPUT, "%s: a result may have at most %s", name,
                    size_text(MOST_BYTES).text);
    if (is_utf16(bytes, length))
        return fail_at(error, name, 1, UTF16_ADVICE);
    if (count_values(bytes, length) > MOST_VALUES)
        return fail(error, STATUS_BAD_INPUT, "%s: a result may have at most %d values", name,
                    MOST_VALUES);
    json_set_alloc_funcs(must_malloc, free);
    size_t mark = byte_order_mark_length(bytes, length);
    char *text = quote_long_integers(bytes + mark, length - mark, &length);
    json_error_t problem;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &problem);
    free(text);
    if (!root)
        return fail_at(error, name, problem.line > 0 ? (unsigned long)problem.line : 1,
                       "not valid JSON: %s", problem.text);
    bool read = read_result(&(struct reader){name, &result->arena, error}, root, result);
    json_decref(root);
    return read;
}

bool report_json_load(const char *path, struct result *result, struct error *error)
{
    FILE *in = fopen(strcmp(path, "-") == 0 ? "/dev/stdin" : path, "re");
    if (!in)
        return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    char *bytes = NULL;
    size_t length = 0;
    for (size_t room = 1 << 20; !bytes || (length <= MOST_BYTES && !feof(in) && !ferror(in));
         room *= 2) {
        room = room > MOST_BYTES ? MOST_BYTES + 1 : room;
        bytes = must(realloc(bytes, room));
        length += fread(bytes + length, 1, room - length, in);
    }
    bool loaded = ferror(in)
                      ? fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno))
                      : report_json_parse(path, bytes, length, result, error);
    fclose(in);
    free(bytes);
    return loaded;
}
