/* A YAML file as a tree that remembers its lines, with getters that say what was expected. */
#ifndef BASE_DOCUMENT_H
#define BASE_DOCUMENT_H

#include <stddef.h>
#include <stdint.h>

#include "driver/base/error.h"
#include "driver/base/memory.h"

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    const char *file;   /* NULL for a value that was made from a flag */
    unsigned long line; /* 0 if it is not known */
    const char *key;    /* its key, if the parent is a map */
    const char *text;   /* NODE_SCALAR only */
    const struct node *children;
    size_t child_count;
};

/*
 * The root, which lives in `arena`, or NULL. An empty file is an empty map. The limits are 4 MiB,
 * 32 levels, 1,000 anchors and 500,000 values with aliases written out.
 */
const struct node *document_load(const char *path, struct arena *arena, struct error *error);
const struct node *document_parse(const char *name, const char *bytes, size_t length,
                                  struct arena *arena, struct error *error);

/* Like strcmp. Keys and choices match whatever their case, and with - and _ alike. */
int document_compare_names(const char *a, const char *b);

/* Bad input, at the node's line. Returns false. */
bool node_fail(const struct node *node, struct error *error, const char *format, ...)
    PRINTF_LIKE(3);
/* Fails unless `node` is a map whose keys are all among `known`, which ends in NULL. */
bool node_expect_keys(const struct node *node, const char *const *known, struct error *error);
bool node_expect_list(const struct node *node, struct error *error);
/* NULL if `map` is NULL or has no such key. */
const struct node *node_get(const struct node *map, const char *key);

/* Given a NULL node, each getter succeeds and leaves *value as it was: the default stands. */
bool node_text(const struct node *node, const char **value, struct error *error);
bool node_flag(const struct node *node, bool *value, struct error *error);
bool node_number(const struct node *node, double least, double most, double *value,
                 struct error *error);
bool node_integer(const struct node *node, uint64_t least, uint64_t most, uint64_t *value,
                  struct error *error);
bool node_size(const struct node *node, uint64_t *value, struct error *error);
/* The index of the node's text among `choices`, which ends in NULL. */
bool node_choice(const struct node *node, const char *const *choices, int *value,
                 struct error *error);

#endif
