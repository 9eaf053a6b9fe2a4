/*
 * The explicit free list: the free blocks are linked to each other, so a search skips those in use.
 *
 *       head <-----------------------------.
 *        ^                                 v
 *        |    | used | free |   used   |  free  | used |
 *        '--------------^ ^----------------^
 *
 * malloc is O(free blocks), and free is O(1) in LIFO order. core/free_list.h draws a free block.
 */
#include "core/free_list.h"
#include "core/search.h"

#define MIN_BLOCK MIN_LINKED_BLOCK
#include "core/allocator.h"

static struct link head;
/* A search starts just after this link. Only next fit moves it from the head. */
static struct link *rover;

static inline void index_reset(void)
{
    list_reset(&head);
    rover = &head;
}

static inline struct block *index_find(size_t size)
{
    struct search search = {.wanted = size};
    struct link *link = rover;
    do {
        link = link->next;
        if (link != &head && search_offer(&search, payload_block(link)))
            break;
    } while (link != rover);
    if (FIT == FIT_NEXT)
        rover = link;
    return search.found;
}

static inline void index_insert(struct block *block)
{
    list_insert(&head, block);
}

static inline void index_remove(struct block *block)
{
    if (FIT == FIT_NEXT && rover == block_payload(block))
        rover = rover->prev;
    list_remove(block);
}

/* Free blocks leave the list before they merge, so there is nothing left to do. */
static inline void index_note_merge(struct block *start, size_t size)
{
    (void)start, (void)size;
}

static inline bool index_check(struct census free_blocks)
{
    struct census listed = {0};
    if (!list_check(&head, &heap, &listed) || !census_equal(listed, free_blocks))
        return false;
    struct link *link = head.next;
    while (link != rover && link != &head)
        link = link->next;
    return link == rover;
}
