/* The getters of document.h. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/document.h"
#include "driver/base/text.h"

static int fold(char character)
{
    return character == '-' ? '_' : tolower((unsigned char)character);
}

int document_compare_names(const char *a, const char *b)
{
    for (; *a && fold(*a) == fold(*b); a++)
        b++;
    return fold(*a) - fold(*b);
}

bool node_fail(const struct node *node, struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    if (node->file && node->line)
        fail_at(error, node->file, node->line, "%s", message);
    else if (node->file)
        fail(error, STATUS_BAD_INPUT, "%s: %s", node->file, message);
    else
        fail(error, STATUS_BAD_INPUT, "%s", message);
    free(message);
    return false;
}

/* Frees `expected`. */
static bool mismatch(const struct node *node, char *expected, struct error *error)
{
    char *found = node->kind == NODE_LIST  ? text_format("a list")
                  : node->kind == NODE_MAP ? text_format("a map")
                  : *node->text            ? text_format("`%.80s`", node->text)
                                           : text_format("nothing");
    node_fail(node, error, "%.80s%sexpected %s, found %s", node->key ? node->key : "",
              node->key ? ": " : "", expected, found);
    free(found);
    free(expected);
    return false;
}

/* "a, b or c" */
static char *alternatives(const char *const *names)
{
    char *text;
    size_t length;
    FILE *out = memory_stream(&text, &length);
    for (size_t i = 0; names[i]; i++)
        fprintf(out, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    fclose(out);
    return text;
}

static int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (document_compare_names(names[i], name) == 0)
            return i;
    return -1;
}

static const char *scalar(const struct node *node)
{
    return node->kind == NODE_SCALAR ? node->text : "";
}

bool node_expect_keys(const struct node *node, const char *const *known, struct error *error)
{
    if (node->kind != NODE_MAP)
        return mismatch(node, text_format("`key: value` pairs"), error);
    for (size_t i = 0; i < node->child_count; i++)
        if (find_name(known, node->children[i].key) < 0) {
            const struct node *child = &node->children[i];
            char *valid = alternatives(known);
            node_fail(child, error, "unknown key `%.80s`; expected %s", child->key, valid);
            free(valid);
            return false;
        }
    return true;
}

bool node_expect_list(const struct node *node, struct error *error)
{
    return node->kind == NODE_LIST || mismatch(node, text_format("a list"), error);
}

const struct node *node_get(const struct node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->child_count; i++)
        if (document_compare_names(map->children[i].key, key) == 0)
            return &map->children[i];
    return NULL;
}

bool node_text(const struct node *node, const char **value, struct error *error)
{
    if (node && !*scalar(node))
        return mismatch(node, text_format("text"), error);
    if (node)
        *value = node->text;
    return true;
}

bool node_flag(const struct node *node, bool *value, struct error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    if (!node)
        return true;
    int index = find_name(words, scalar(node));
    if (index < 0)
        return mismatch(node, text_format("true or false"), error);
    *value = index % 2;
    return true;
}

bool node_number(const struct node *node, double least, double most, double *value,
                 struct error *error)
{
    if (!node)
        return true;
    char *end;
    double number = strtod(scalar(node), &end);
    if (!*scalar(node) || *end || !(number >= least && number <= most))
        return mismatch(node, text_format("a number from %g to %g", least, most), error);
    *value = number;
    return true;
}

bool node_integer(const struct node *node, uint64_t least, uint64_t most, uint64_t *value,
                  struct error *error)
{
    if (!node)
        return true;
    char *end;
    errno = 0;
    uint64_t number = strtoull(scalar(node), &end, 10);
    if (!isdigit((unsigned char)*scalar(node)) || *end || errno || number < least || number > most)
        return mismatch(
            node, text_format("a whole number from %" PRIu64 " to %" PRIu64, least, most), error);
    *value = number;
    return true;
}

bool node_size(const struct node *node, uint64_t *value, struct error *error)
{
    uint64_t bytes;
    if (node && !text_to_size(scalar(node), &bytes))
        return mismatch(node, text_format("a size such as 4096, 20M or 4GiB"), error);
    if (node)
        *value = bytes;
    return true;
}

bool node_choice(const struct node *node, const char *const *choices, int *value,
                 struct error *error)
{
    if (!node)
        return true;
    int index = find_name(choices, scalar(node));
    if (index < 0)
        return mismatch(node, alternatives(choices), error);
    *value = index;
    return true;
}
