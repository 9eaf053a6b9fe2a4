#include "driver/cli/settings.h"

#include <ctype.h>
#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/text.h"

/* A profile may hold all but the first. */
static const char *const keys[] = {
    "profile",   "allocators",       "traces",          "trace_folder",
    "alignment", "heap_limit",       "timeout",         "check_level",
    "cflags",    "sources",          "headers",         "m32",
    "weight",    "utilization_ramp", "throughput_ramp", "mean",
    "basis",     "reference",        "checkpoint",      "points",
    "lines",     "min_score",        "min_utilization", "min_ops_per_sec",
    "min_speed", "submission",       "problems",        NULL,
};

static bool load_layer(struct settings *settings, enum layer layer, const char *path,
                       struct error *error)
{
    settings->files[layer] = document_load(path, settings->arena, error);
    return settings->files[layer] &&
           node_expect_keys(settings->files[layer], keys + (layer == LAYER_PROFILE), error);
}

static bool fail_for_profile(const struct node *node, struct arena *arena, struct error *error)
{
    glob_t found = {0};
    glob(arena_adopt(arena, home_path("profiles/*.yaml")), 0, NULL, &found);
    const char *names = "";
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = basename(found.gl_pathv[i]);
        names = arena_format(arena, "%s%.*s, ", names, (int)(strrchr(name, '.') - name), name);
    }
    globfree(&found);
    return node_fail(node, error, "unknown profile `%s`; expected %sor the path of a YAML file",
                     node->text, names);
}

static bool load_profile(struct settings *settings, struct error *error)
{
    struct arena *arena = settings->arena;
    const struct node *node = settings_get(settings, "profile");
    const char *name = NULL;
    if (!node_text(node, &name, error))
        return false;
    if (!name)
        return true;
    if (strpbrk(name, "/."))
        return load_layer(settings, LAYER_PROFILE, settings_resolve(arena, node, name), error);
    char *file = arena_format(arena, "profiles/%s.yaml", name);
    for (char *at = file; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *path = arena_adopt(arena, home_path(file));
    if (access(path, F_OK) != 0)
        return fail_for_profile(node, arena, error);
    settings->origins[LAYER_PROFILE] = arena_format(arena, "profile %s", name);
    return load_layer(settings, LAYER_PROFILE, path, error);
}

bool settings_open(struct settings *settings, const struct arguments *arguments,
                   struct arena *arena, struct error *error)
{
    *settings = (struct settings){
        .arena = arena,
        .arguments = arguments,
        .facts = arena_allocate(arena, COUNT_OF(keys), sizeof *settings->facts),
    };
    const char *config = arguments_text(arguments, "config");
    return (!config || load_layer(settings, LAYER_CONFIG, config, error)) &&
           load_profile(settings, error);
}

/* `parent` has room for it. */
static struct node *add_child(struct node *parent, const char *key, const char *text)
{
    struct node *child = (struct node *)&parent->children[parent->child_count++];
    *child = (struct node){.file = parent->file, .key = key, .text = text};
    return child;
}

static struct node *make_parent(struct arena *arena, struct node *node, enum node_kind kind,
                                size_t room)
{
    node->kind = kind;
    node->children = arena_allocate(arena, room, sizeof *node->children);
    return node;
}

void settings_add_handout(struct settings *settings, const struct handout *handout)
{
    struct arena *arena = settings->arena;
    struct node *root = arena_allocate(arena, 1, sizeof *root);
    make_parent(arena, root, NODE_MAP, COUNT_OF(keys))->file = handout->path;
    if (handout->alignment)
        add_child(root, "alignment", arena_format(arena, "%zu", handout->alignment));
    if (handout->heap_limit)
        add_child(root, "heap_limit", arena_format(arena, "%" PRIu64, handout->heap_limit));
    if (!isnan(handout->weight))
        add_child(root, "weight", arena_format(arena, "%.15g", handout->weight));
    if (handout->full_ops_per_sec > 0) {
        struct node *ramp =
            make_parent(arena, add_child(root, "throughput_ramp", NULL), NODE_MAP, 2);
        add_child(ramp, "full", arena_format(arena, "%.15g", handout->full_ops_per_sec));
        add_child(ramp, "unit", "ops_per_sec");
    }
    if (handout->trace_folder)
        add_child(root, "trace_folder", *handout->trace_folder ? handout->trace_folder : ".");
    if (handout->trace_count) {
        struct node *list =
            make_parent(arena, add_child(root, "traces", NULL), NODE_LIST, handout->trace_count);
        for (size_t i = 0; i < handout->trace_count; i++)
            add_child(list, NULL, handout->traces[i]);
    }
    settings->files[LAYER_HANDOUT] = root;
    settings->origins[LAYER_HANDOUT] = handout->path;
}

enum layer settings_layer(const struct settings *settings, const char *key)
{
    if (arguments_get(settings->arguments, key))
        return LAYER_FLAGS;
    enum layer layer = LAYER_CONFIG;
    while (layer < LAYER_DEFAULT && !node_get(settings->files[layer], key))
        layer++;
    return layer;
}

const struct node *settings_get(const struct settings *settings, const char *key)
{
    enum layer layer = settings_layer(settings, key);
    return layer == LAYER_FLAGS     ? arguments_get(settings->arguments, key)
           : layer == LAYER_DEFAULT ? NULL
                                    : node_get(settings->files[layer], key);
}

const char *settings_origin(const struct settings *settings, const char *key)
{
    const struct node *node = settings_get(settings, key);
    if (!node)
        return "default";
    if (!node->file)
        return node->key;
    const char *name = settings->origins[settings_layer(settings, key)];
    return name ? name : arena_format(settings->arena, "%s:%lu", node->file, node->line);
}

const char *settings_resolve(struct arena *arena, const struct node *node, const char *path)
{
    const char *slash = node->file ? strrchr(node->file, '/') : NULL;
    if (!slash || *path == '/')
        return path;
    return arena_format(arena, "%.*s/%s", (int)(slash - node->file), node->file, path);
}

const char *settings_resolve_allocator(struct arena *arena, const struct node *node,
                                       const char *spec)
{
    bool is_file = strcspn(spec, "./") < strcspn(spec, ":");
    return is_file ? settings_resolve(arena, node, spec) : spec;
}

bool settings_path(struct arena *arena, const struct node *node, const char **path,
                   struct error *error)
{
    if (!node_text(node, path, error))
        return false;
    if (node)
        *path = settings_resolve(arena, node, *path);
    return true;
}

bool settings_alignment(const struct node *node, uint64_t *alignment, struct error *error)
{
    enum { MOST_ALIGNMENT = 4096 };
    return !node || (node_integer(node, 1, MOST_ALIGNMENT, alignment, error) &&
                     ((*alignment & (*alignment - 1)) == 0 ||
                      node_fail(node, error, "%s: expected a power of two, found `%s`", node->key,
                                node->text)));
}

const struct node *settings_items(const struct node *node, size_t *count)
{
    bool list = node && node->kind == NODE_LIST;
    *count = list ? node->child_count : node != NULL;
    return list ? node->children : node;
}

void settings_note(struct settings *settings, const char *key, const char *value)
{
    settings->facts[settings->fact_count++] =
        (struct fact){key, value, settings_origin(settings, key)};
}

void settings_print(FILE *out, const struct settings *settings)
{
    if (!settings->files[LAYER_CONFIG] && !settings->files[LAYER_PROFILE] &&
        !settings->files[LAYER_HANDOUT])
        return;
    fputs("Settings in force\n", out);
    for (size_t i = 0; i < settings->fact_count; i++) {
        const struct fact *fact = &settings->facts[i];
        char *line = text_format("%-17s %-33s (%s)", fact->name, fact->value, fact->origin);
        fprintf(out, "  %s\n", (char *)arena_adopt(settings->arena, text_printable(line)));
        free(line);
    }
    fputc('\n', out);
}
