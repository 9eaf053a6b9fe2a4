/* Linear probing. A removal closes its gap, so churn leaves no tombstones. */
#include "driver/trace/map.h"

#include <sys/mman.h>
#include <sys/random.h>

#include "driver/base/memory.h"

enum { FIRST_CAPACITY = 256 };

/* The key's entry, or the empty one where it belongs. */
static struct map_entry *probe(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->entries[at].tag && map->entries[at].tag != key + 1)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void grow(struct map *map)
{
    struct map old = *map;
    if (!old.entries)
        (void)!getrandom(&map->seed, sizeof map->seed, 0);
    map->capacity = old.entries ? 2 * old.capacity : FIRST_CAPACITY;

    /* Mapped directly, so that a large table gets huge pages and an outgrown one is given back. */
    size_t bytes = map->capacity * sizeof *map->entries;
    void *table = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    map->entries = must(table == MAP_FAILED ? NULL : table);
    madvise(table, bytes, MADV_HUGEPAGE);

    uint64_t key, value;
    for (size_t cursor = 0; map_next(&old, &cursor, &key, &value);)
        *probe(map, key) = (struct map_entry){key + 1, value};
    map_release(&old);
}

uint64_t *map_find(const struct map *map, uint64_t key)
{
    struct map_entry *entry = map->count ? probe(map, key) : NULL;
    return entry && entry->tag ? &entry->value : NULL;
}

uint64_t *map_add(struct map *map, uint64_t key)
{
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    struct map_entry *entry = probe(map, key);
    if (!entry->tag) {
        *entry = (struct map_entry){key + 1, 0};
        map->count++;
    }
    return &entry->value;
}

bool map_remove(struct map *map, uint64_t key, uint64_t *value)
{
    struct map_entry *entries = map->entries, *entry = map->count ? probe(map, key) : NULL;
    if (!entry || !entry->tag)
        return false;
    if (value)
        *value = entry->value;

    size_t mask = map->capacity - 1, gap = (size_t)(entry - entries);
    for (size_t at = (gap + 1) & mask; entries[at].tag; at = (at + 1) & mask) {
        size_t from_home = (at - map_home(map, entries[at].tag - 1)) & mask;
        entries[gap] = entries[at]; /* harmless if it may not move: the gap is written again */
        gap = from_home >= ((at - gap) & mask) ? at : gap;
    }
    entries[gap].tag = 0;
    map->count--;
    return true;
}

bool map_next(const struct map *map, size_t *cursor, uint64_t *key, uint64_t *value)
{
    while (map->entries && *cursor < map->capacity) {
        const struct map_entry *entry = &map->entries[(*cursor)++];
        if (entry->tag) {
            *key = entry->tag - 1;
            *value = entry->value;
            return true;
        }
    }
    return false;
}

void map_release(struct map *map)
{
    if (map->entries)
        munmap(map->entries, map->capacity * sizeof *map->entries);
    *map = (struct map){0};
}
