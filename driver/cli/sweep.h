/* The allocators that the settings ask for, with each sweep written out. */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "driver/cli/settings.h"

enum { MOST_ALLOCATORS = 1024 };

struct wanted_allocator {
    const char *spec;        /* as -m takes it */
    const struct node *node; /* what asked for it, or NULL */
};

struct sweep {
    struct wanted_allocator *allocators; /* room for one more */
    size_t count;
};

/* With none asked for: ./mm.c if it exists, and otherwise the main built-ins. */
bool sweep_read(struct sweep *sweep, const struct settings *settings, struct error *error);

/* Part `number` of `count`, from 1. */
struct shard {
    size_t number, count;
};

/* A getter for "K/N". Without a node, the shard is the whole. */
bool shard_read(const struct node *node, struct shard *shard, struct error *error);

static inline bool shard_holds(struct shard shard, size_t index)
{
    return index % shard.count == shard.number - 1;
}

#endif
