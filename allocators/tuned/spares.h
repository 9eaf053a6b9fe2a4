/*
 * The spares: freed blocks too large for a quick list, which wait unmerged for a request of nearly
 * their size. They too count as in use. They are linked through the map, which is far more likely
 * to be in the cache than they are.
 *
 *   map   | LARGE  size  junk | next  junk ...  LAST |
 *           first word
 */
#ifndef TUNED_SPARES_H
#define TUNED_SPARES_H

#include "quick.h"

#define SPARE_PART_BITS 4
#define SPARE_MAX 8192
#define SPARE_SHARE 8 /* a block above this share of the heap is merged at once */

_Static_assert(QUICK_MAX >= (sizeof(uint64_t) + sizeof(granules)) * BYTE_CODES,
               "a link ends before its LAST");

static struct {
    struct classes lists;
    granules total;                    /* of their sizes */
    granules recent_size, recent_list; /* of the last exact match */
    granules allowance;                /* the slack that may still be given out */
} spares;

ALWAYS_INLINE void spares_clear(void)
{
    classes_clear(&spares.lists);
    spares.total = spares.recent_size = spares.allowance = 0;
}

ALWAYS_INLINE bool may_be_spare(size_t size)
{
    return size <= SPARE_MAX && size <= heap.end / SPARE_SHARE;
}

ALWAYS_INLINE size_t spare_list_of(granules size)
{
    return parts_between(QUICK_MAX, size, SPARE_PART_BITS);
}

ALWAYS_INLINE uint8_t *spare_link(granules block)
{
    return map_byte(block) + sizeof(uint64_t);
}

ALWAYS_INLINE void spare_push(size_t list, granules block, granules size)
{
    memcpy(spare_link(block), &spares.lists.first[list], sizeof(granules));
    list_gained(&spares.lists, list, block);
    spares.total += size;
}

ALWAYS_INLINE granules spare_pop(size_t list)
{
    granules block = spares.lists.first[list];
    spares.total -= large_size(block);
    list_lost(&spares.lists, list, load_granules(spare_link(block)));
    return block;
}

/* Junk for an empty list. */
ALWAYS_INLINE granules first_spare_size(size_t list)
{
    return large_size(spares.lists.first[list]);
}

/* The first list whose head holds `size`, from QUICK_MAX to SPARE_MAX; or NO_LIST. */
ALWAYS_INLINE size_t spare_find(granules size)
{
    size_t list = spare_list_of(size);
    return filled_from(&spares.lists, list + (first_spare_size(list) < size));
}

OUT_OF_LINE void spare_release(size_t list)
{
    granules block = spare_pop(list);
    release(block, large_size(block));
}

/* Merges all the spares into the free space. */
static void spares_flush(void)
{
    struct stretch gathered = {NONE, NONE};
    for (size_t list = 0; (list = filled_from(&spares.lists, list)) != NO_LIST;) {
        granules block = spares.lists.first[list];
        for (granules next; block; block = next) {
            next = load_granules(spare_link(block));
            gather(&gathered, block, large_size(block));
        }
        list_lost(&spares.lists, list, NONE);
    }
    release_gathered(gathered);
    spares.total = 0;
}

#endif
