/*
 * A doubly linked list of free blocks. The links lie where the payload was, so they cost nothing
 * while a block is in use.
 *
 *   | header | next | prev | unused ... | footer |
 *
 * The list is a ring through a head that is no block, so no link is ever NULL.
 */
#ifndef CORE_FREE_LIST_H
#define CORE_FREE_LIST_H

#include "heap.h"
#include "policy.h"

struct link {
    struct link *next, *prev;
};

#define MIN_LINKED_BLOCK (2 * BLOCK_ALIGNMENT)
_Static_assert(BOTH_TAGS + sizeof(struct link) <= MIN_LINKED_BLOCK, "a free block holds its links");

static inline void list_reset(struct link *head)
{
    head->next = head->prev = head;
}

static inline bool list_is_empty(const struct link *head)
{
    return head->next == head;
}

static inline void list_insert(struct link *head, struct block *block)
{
    struct link *link = block_payload(block), *prev = head;
    if (ORDER == ORDER_ADDRESS)
        while (prev->next != head && prev->next < link)
            prev = prev->next;
    struct link *next = prev->next;
    link->next = next;
    prev->next = link;
    link->prev = prev;
    next->prev = link;
}

/* Returns the link that came before the block, which may be the head. */
static inline struct link *list_remove(struct block *block)
{
    struct link *link = block_payload(block), *next = link->next, *prev = link->prev;
    prev->next = next;
    next->prev = prev;
    return prev;
}

/*
 * Is this a ring of free blocks, in order? Adds them to `listed`. A damaged list cannot keep the
 * walk going: a link that is reached a second time has the wrong `prev`.
 */
static inline bool list_check(struct link *head, const struct heap *heap, struct census *listed)
{
    struct link *prev = head;
    for (struct link *link = head->next; link != head; prev = link, link = link->next) {
        struct block *block = (struct block *)((uintptr_t)link - sizeof(tag_t));
        if (!heap_holds(heap, block, MIN_LINKED_BLOCK) || !block_is_free(block) ||
            link->prev != prev || (ORDER == ORDER_ADDRESS && prev != head && link < prev))
            return false;
        census_add(listed, block);
    }
    return head->prev == prev;
}

#endif
