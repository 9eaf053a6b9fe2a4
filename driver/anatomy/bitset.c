#include "driver/anatomy/bitset.h"

#include <stdlib.h>

#include "driver/base/memory.h"

struct bitset bitset_make(uint64_t most)
{
    struct bitset set = {0};
    do {
        most /= 64;
        set.levels[set.level_count++] = allocate(most + 1, sizeof(uint64_t));
    } while (most > 0);
    return set;
}

void bitset_release(struct bitset *set)
{
    while (set->level_count > 0)
        free(set->levels[--set->level_count]);
}
