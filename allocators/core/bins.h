/*
 * A free list for each class of sizes, and a bit for each that says whether it holds any block. A
 * *bin* is the number of a class.
 *
 *    bin     sizes       occupied   list
 *     2      32             1       head <-> 32 <-> 32
 *     3      48             0       head
 *    ...
 *    64      1024-1279      1       head <-> 1200 <-> 1040
 *
 * Finding, inserting and removing a block are O(1) in LIFO order.
 */
#ifndef CORE_BINS_H
#define CORE_BINS_H

#include <string.h>

#include "free_list.h"
#include "search.h"

#define CLASSES_FINE 1     /* one for each size below 1 KiB, then four for each doubling */
#define CLASSES_DOUBLING 2 /* one for each power of two */
#ifndef CLASSES
#define CLASSES CLASSES_FINE
#endif

/* The most blocks of one list that a search looks at. It may miss a fit, but it is never slow. */
#ifndef PROBES
#define PROBES 8
#endif

enum {
    EXACT_BITS = 10,  /* sizes below 2^10 have a class each */
    QUARTER_BITS = 2, /* larger ones have 2^2 for each doubling */
    EXACT_CLASSES = (1 << EXACT_BITS) / BLOCK_ALIGNMENT,
    CLASS_COUNT = 128, /* the last takes all that are too large for the others */
    WORD_BITS = 64,
    WORD_COUNT = CLASS_COUNT / WORD_BITS,
};

static struct link heads[CLASS_COUNT];
static uint64_t occupied[WORD_COUNT];

static inline size_t class_of(size_t size)
{
    size_t top_bit = (size_t)(63 - __builtin_clzll(size));
    if (CLASSES == CLASSES_DOUBLING)
        return top_bit;
    if (size < 1 << EXACT_BITS)
        return size / BLOCK_ALIGNMENT;
    /* The bits just below the top one say which quarter of its doubling the size is in. */
    size_t quarter = (size >> (top_bit - QUARTER_BITS)) % (1 << QUARTER_BITS);
    size_t bin = EXACT_CLASSES + ((top_bit - EXACT_BITS) << QUARTER_BITS) + quarter;
    return bin < CLASS_COUNT ? bin : CLASS_COUNT - 1;
}

static inline uint64_t class_bit(size_t bin)
{
    return UINT64_C(1) << bin % WORD_BITS;
}

/* The first class from this one up that holds a block, or CLASS_COUNT. */
static inline size_t first_occupied(size_t bin)
{
    uint64_t wanted = UINT64_MAX << bin % WORD_BITS;
    for (size_t word = bin / WORD_BITS; word < WORD_COUNT; word++, wanted = UINT64_MAX)
        if (occupied[word] & wanted)
            return word * WORD_BITS + (size_t)__builtin_ctzll(occupied[word] & wanted);
    return CLASS_COUNT;
}

static inline void bins_reset(void)
{
    for (size_t bin = 0; bin < CLASS_COUNT; bin++)
        list_reset(&heads[bin]);
    memset(occupied, 0, sizeof occupied);
}

static inline struct block *search_class(size_t bin, size_t size)
{
    struct link *head = &heads[bin], *link = head->next;
    if (CLASSES == CLASSES_FINE && bin < EXACT_CLASSES)
        return payload_block(link); /* they are all alike */
    struct search search = {.wanted = size};
    for (long probes = PROBES; probes > 0 && link != head; probes--, link = link->next)
        if (search_offer(&search, payload_block(link)))
            break;
    return search.found;
}

/* Only the request's own class can fail it: every block of a later class is large enough. */
static inline struct block *bins_find(size_t size)
{
    for (size_t bin = first_occupied(class_of(size)); bin < CLASS_COUNT;
         bin = first_occupied(bin + 1)) {
        struct block *block = search_class(bin, size);
        if (block)
            return block;
    }
    return NULL;
}

static inline void bins_insert(struct block *block)
{
    size_t bin = class_of(block_size(block));
    list_insert(&heads[bin], block);
    occupied[bin / WORD_BITS] |= class_bit(bin);
}

static inline void bins_remove(struct block *block)
{
    struct link *prev = list_remove(block);
    if (list_is_empty(prev)) { /* a ring of one link is a head */
        size_t bin = (size_t)(prev - heads);
        occupied[bin / WORD_BITS] &= ~class_bit(bin);
    }
}

static inline bool bins_check(const struct heap *heap, struct census free_blocks)
{
    struct census listed = {0};
    for (size_t bin = 0; bin < CLASS_COUNT; bin++) {
        struct link *head = &heads[bin];
        if (!list_check(head, heap, &listed) || list_is_empty(head) != (first_occupied(bin) != bin))
            return false;
        for (struct link *link = head->next; link != head; link = link->next)
            if (class_of(block_size(payload_block(link))) != bin)
                return false;
    }
    return census_equal(listed, free_blocks);
}

#endif
