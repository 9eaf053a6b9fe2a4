/*
 * Built from libyaml's events, because its own loader has no limit on nesting, accepts cycles and
 * duplicate keys, and ignores a second document.
 */
#include "driver/base/document.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "driver/base/text.h"

enum { MOST_BYTES = 4 << 20, MOST_DEPTH = 32, MOST_NODES = 500000, MOST_ANCHORS = 1000 };

/* An anchor is listed only once its node is complete, so no alias can make a cycle. */
struct anchor {
    const char *name;
    struct node node;
    size_t nodes, height;
};

struct loader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *name, *bytes;
    size_t length;
    struct arena *arena;
    struct error *error;
    size_t nodes;   /* as if every alias were written out */
    size_t deepest; /* likewise */
    struct anchor *anchors;
    size_t anchor_count;
};

static bool refuse(struct loader *loader, const char *why)
{
    return fail_at(loader->error, loader->name, loader->event.start_mark.line + 1, "%s", why);
}

static bool fail_to_parse(struct loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        must(NULL);
    unsigned long line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) /* It has an offset in place of a mark. */
        for (size_t i = 0; i < parser->problem_offset && i < loader->length; i++)
            line += loader->bytes[i] == '\n';
    bool tab = parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer[0] == '\t';
    return fail_at(loader->error, loader->name, line, "not valid YAML: %s",
                   tab ? "indent with spaces, not tabs" : parser->problem);
}

static bool advance(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) || fail_to_parse(loader);
}

static const char *keep(struct loader *loader, const yaml_char_t *text)
{
    return text ? arena_adopt(loader->arena, must(strdup((const char *)text))) : NULL;
}

static bool count_nodes(struct loader *loader, size_t nodes, size_t depth)
{
    loader->nodes += nodes;
    loader->deepest = depth > loader->deepest ? depth : loader->deepest;
    if (depth > MOST_DEPTH)
        return refuse(loader, "nested more than 32 deep");
    return loader->nodes <= MOST_NODES ||
           refuse(loader, "more than 500,000 values, with aliases written out");
}

static int compare_keys(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    int order = document_compare_names(a->key, b->key);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static bool expect_unique_keys(struct loader *loader, const struct node *map)
{
    struct node *sorted = allocate(map->child_count, sizeof *sorted);
    for (size_t i = 0; i < map->child_count; i++)
        sorted[i] = map->children[i];
    qsort(sorted, map->child_count, sizeof *sorted, compare_keys);
    bool unique = true;
    for (size_t i = 1; unique && i < map->child_count; i++)
        if (document_compare_names(sorted[i - 1].key, sorted[i].key) == 0)
            unique =
                fail_at(loader->error, loader->name, sorted[i].line,
                        "`%s` was already given on line %lu", sorted[i].key, sorted[i - 1].line);
    free(sorted);
    return unique;
}

static bool read_node(struct loader *loader, size_t depth, struct node *node);

static bool read_entry(struct loader *loader, size_t depth, struct node *entry)
{
    struct node key;
    if (!read_node(loader, depth, &key))
        return false;
    if (key.kind != NODE_SCALAR)
        return refuse(loader, "a key must be plain text");
    if (!advance(loader) || !read_node(loader, depth, entry))
        return false;
    entry->key = key.text;
    entry->line = key.line;
    return true;
}

static bool read_children(struct loader *loader, size_t depth, struct node *node)
{
    bool map = node->kind == NODE_MAP, read;
    struct node *children = NULL, child;
    while ((read = advance(loader)) &&
           loader->event.type != (map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT) &&
           (read = (map ? read_entry : read_node)(loader, depth + 1, &child)))
        APPEND(children, node->child_count, child);
    node->children = arena_adopt(loader->arena, children);
    return read && (!map || expect_unique_keys(loader, node));
}

static bool read_alias(struct loader *loader, size_t depth, struct node *node)
{
    for (size_t i = loader->anchor_count; i-- > 0;) {
        const struct anchor *anchor = &loader->anchors[i];
        if (strcmp(anchor->name, (const char *)loader->event.data.alias.anchor) == 0) {
            *node = anchor->node;
            return count_nodes(loader, anchor->nodes, depth + anchor->height);
        }
    }
    return refuse(loader, "this alias names no anchor that is complete; quote text that starts *");
}

/* YAML's words for no value, which mean the same as leaving it out. */
static bool is_null(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

/* Reads the node that starts at the current event, and stops at its last one. */
static bool read_node(struct loader *loader, size_t depth, struct node *node)
{
    const yaml_event_t *event = &loader->event;
    *node = (struct node){.file = loader->name, .line = event->start_mark.line + 1};
    const yaml_char_t *anchor, *tag;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(loader, depth, node);
    if (event->type == YAML_SCALAR_EVENT) {
        node->text = is_null(event) ? "" : keep(loader, event->data.scalar.value);
        if (memchr(event->data.scalar.value, '\0', event->data.scalar.length))
            return refuse(loader, "text cannot hold a NUL character");
        anchor = event->data.scalar.anchor;
        tag = event->data.scalar.tag;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_LIST;
        anchor = event->data.sequence_start.anchor;
        tag = event->data.sequence_start.tag;
    } else {
        node->kind = NODE_MAP;
        anchor = event->data.mapping_start.anchor;
        tag = event->data.mapping_start.tag;
    }
    if (tag)
        return refuse(loader, "tags are not supported; quote text that starts with !");

    const char *anchor_name = keep(loader, anchor);
    size_t nodes_before = loader->nodes, deepest_before = loader->deepest;
    loader->deepest = 0;
    if (!count_nodes(loader, 1, depth) ||
        (node->kind != NODE_SCALAR && !read_children(loader, depth, node)))
        return false;
    if (anchor_name && loader->anchor_count == MOST_ANCHORS)
        return refuse(loader, "more than 1,000 anchors");
    if (anchor_name)
        APPEND(loader->anchors, loader->anchor_count,
               (struct anchor){anchor_name, *node, loader->nodes - nodes_before,
                               loader->deepest - depth});
    return count_nodes(loader, 0, deepest_before);
}

static bool read_stream(struct loader *loader, struct node *root)
{
    const struct node empty = {.kind = NODE_MAP, .file = loader->name, .line = 1};
    *root = empty;
    size_t documents = 0;
    while (advance(loader)) {
        if (loader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (documents++)
            return refuse(loader, "a second document starts here; a file holds one");
        if (!advance(loader) || !read_node(loader, 0, root))
            return false;
        if (root->text && !*root->text)
            *root = empty;
    }
    return false;
}

const struct node *document_parse(const char *name, const char *bytes, size_t length,
                                  struct arena *arena, struct error *error)
{
    if (length > MOST_BYTES) {
        fail_at(error, name, 1, "larger than %s", size_text(MOST_BYTES).text);
        return NULL;
    }
    struct loader loader = {.name = arena_format(arena, "%s", name),
                            .bytes = bytes,
                            .length = length,
                            .arena = arena,
                            .error = error};
    if (!yaml_parser_initialize(&loader.parser))
        must(NULL);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)bytes, length);
    struct node *root = arena_allocate(arena, 1, sizeof *root);
    bool read = read_stream(&loader, root);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    free(loader.anchors);
    return read ? root : NULL;
}

const struct node *document_load(const char *path, struct arena *arena, struct error *error)
{
    FILE *in = fopen(path, "re");
    char *bytes = must(malloc(MOST_BYTES + 1));
    size_t length = in ? fread(bytes, 1, MOST_BYTES + 1, in) : 0;
    const struct node *root = NULL;
    if (!in || ferror(in))
        fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    else
        root = document_parse(path, bytes, length, arena, error);
    if (in)
        fclose(in);
    free(bytes);
    return root;
}
