/* A search for a free block: the allocator offers candidates, and the fit policy judges them. */
#ifndef CORE_SEARCH_H
#define CORE_SEARCH_H

#include "block.h"
#include "policy.h"

struct search {
    size_t wanted;
    struct block *found; /* NULL until a candidate is large enough */
};

/* Offers a free block. True once no later one could be preferred. */
static inline bool search_offer(struct search *search, struct block *block)
{
    size_t size = block_size(block);
    if (size < search->wanted)
        return false;
    if (!search->found || size < block_size(search->found))
        search->found = block;
    return FIT != FIT_BEST || size == search->wanted;
}

#endif
