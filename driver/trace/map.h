/*
 * A hash map from 64-bit keys to 64-bit values. Zero-initialise it. Each call takes expected
 * constant time whatever the keys are, because the hash is seeded at random. It takes 21 to 43
 * bytes for each of the most entries that it has held.
 */
#ifndef TRACE_MAP_H
#define TRACE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "driver/trace/random.h"

/* The one key that cannot be added. Looking for it finds nothing. */
#define MAP_NO_KEY UINT64_MAX

struct map {
    struct map_entry {
        uint64_t tag; /* the key plus 1; 0 in an empty entry */
        uint64_t value;
    } * entries;
    size_t count, capacity;
    uint64_t seed;
};

/* Pointers to values last until the next map_add or map_remove. NULL if the key is absent. */
uint64_t *map_find(const struct map *map, uint64_t key);
/* The key's value, which starts as 0 if the key is new. */
uint64_t *map_add(struct map *map, uint64_t key);
/* False if the key is absent. `value` may be NULL. */
bool map_remove(struct map *map, uint64_t key, uint64_t *value);
/* Visits the entries in an order that differs from run to run. Start *cursor at 0. */
bool map_next(const struct map *map, size_t *cursor, uint64_t *key, uint64_t *value);
/* Leaves the map empty. */
void map_release(struct map *map);

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return random_mix(key ^ map->seed) & (map->capacity - 1);
}

/*
 * Hides the cache miss of a call that will soon be made with this key. Unless it is inlined early,
 * gcc takes it for a function without effects and drops it.
 */
static inline __attribute__((always_inline)) void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->entries) {
        size_t home = map_home(map, key);
        __builtin_prefetch(&map->entries[home]);
        __builtin_prefetch(&map->entries[(home + 3) & (map->capacity - 1)]);
    }
}

#endif
