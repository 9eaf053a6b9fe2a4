/* Settings in layers. For each key, the strongest layer that has it wins. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include <stdio.h>

#include "driver/cli/arguments.h"
#include "driver/result/result.h"
#include "driver/subject/handout.h"

/* Strongest first. */
enum layer { LAYER_FLAGS, LAYER_CONFIG, LAYER_PROFILE, LAYER_HANDOUT, LAYER_DEFAULT };

struct settings {
    struct arena *arena;
    const struct arguments *arguments;
    const struct node *files[LAYER_DEFAULT]; /* NULL if absent, and for the flags */
    const char *origins[LAYER_DEFAULT];
    struct fact *facts; /* what settings_note has recorded */
    size_t fact_count;
};

/* Reads the files that --config and --profile name, if the command has those flags. */
bool settings_open(struct settings *settings, const struct arguments *arguments,
                   struct arena *arena, struct error *error);
void settings_add_handout(struct settings *settings, const struct handout *handout);

/* NULL if the default stands. */
const struct node *settings_get(const struct settings *settings, const char *key);
enum layer settings_layer(const struct settings *settings, const char *key);
/* "--weight", "course.yaml:3", "profile csapp", "config.h" or "default" */
const char *settings_origin(const struct settings *settings, const char *key);

/* A path as the driver can open it: one in a file is relative to that file. */
const char *settings_resolve(struct arena *arena, const struct node *node, const char *path);
/* The same for an allocator, which is a path unless it is a bare name. */
const char *settings_resolve_allocator(struct arena *arena, const struct node *node,
                                       const char *spec);
/* A getter, like those of document.h, for such a path. */
bool settings_path(struct arena *arena, const struct node *node, const char **path,
                   struct error *error);
/* A getter for a power of two up to 4096. */
bool settings_alignment(const struct node *node, uint64_t *alignment, struct error *error);
/* The items of a list; anything else stands for a list of itself, and NULL for an empty one. */
const struct node *settings_items(const struct node *node, size_t *count);

/* Records the value in force, which must outlive the settings. */
void settings_note(struct settings *settings, const char *key, const char *value);
/* Prints those values and their origins, if any file had a say. */
void settings_print(FILE *out, const struct settings *settings);

#endif
