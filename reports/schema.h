/* The result's structs, described field by field, for both writing and reading JSON. */
#ifndef REPORTS_SCHEMA_H
#define REPORTS_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCHEMA_VERSION = 1, RESULT_MOST_ALLOCATORS = 10000, RESULT_MOST_TRACES = 10000 };

enum value_kind {
    VALUE_FLAG,
    VALUE_COUNT,  /* uint64_t, or its equals size_t and unsigned long */
    VALUE_TALLY,  /* a count of which 0 means "none", and is saved as null */
    VALUE_NUMBER, /* a double, not negative; NAN is null */
    VALUE_TEXT,   /* NULL is null */
    VALUE_CHOICE, /* an enum, saved by name */
    VALUE_BYTES,  /* uint8_t[size], saved in hexadecimal without trailing zeros */
    VALUE_RECORD,
};

struct type {
    enum value_kind kind;
    size_t size;
    const struct field *fields;   /* VALUE_RECORD: ends in one without a name */
    bool one_line;                /* VALUE_RECORD: small enough to write on one line */
    const char *(*name)(int);     /* VALUE_CHOICE */
    int choices;                  /* VALUE_CHOICE */
    bool (*absent)(const void *); /* VALUE_RECORD: is this one saved as null? May be NULL */
};

enum field_shape {
    SHAPE_INLINE,
    SHAPE_POINTER, /* NULL is null */
    SHAPE_LIST,    /* a pointer, and a count at count_offset */
    SHAPE_ARRAY,   /* `length` elements in place, and a count at count_offset */
    SHAPE_PADDED,  /* `length` elements in place, of which the unused ones are absent */
    SHAPE_KEYED,   /* `length` elements in place, saved as an object: key(i) for each present */
};

struct field {
    const char *name;
    const struct type *type;
    size_t offset;
    enum field_shape shape;
    size_t count_offset, length;
    const char *(*key)(int);
    bool required;
};

/* struct result; and the part of struct trace_result that is saved once for all allocators. */
extern const struct type result_type, shared_trace_type;

/* The name of an enum trace_weight. */
const char *weight_name(int weight);

#endif
