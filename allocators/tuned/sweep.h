/*
 * The sweep: merging all the small blocks that wait. Each flips the bits at its start and its end
 * in a table of edges. Where two blocks meet, the flips cancel, and the bits that remain are the
 * starts and ends of unbroken runs, in the order of their addresses.
 *
 *   heap    | used | waits | waits | waits | used | waits | used |
 *   edges          1       0       0       1      1       1
 *
 * The table is on the stack, and covers a window of the heap. Blocks beyond the first window are
 * dealt into piles by their addresses, and each pile then has its turn.
 */
#ifndef TUNED_SWEEP_H
#define TUNED_SWEEP_H

#include "stock.h"

#define WINDOW_BITS 14 /* small enough for the stack of any thread */
#define WINDOW_WORDS (BIT(WINDOW_BITS) / WORD_BITS + 8) /* its last block may reach beyond it */
#define PILE_BITS 8
#define PILES BIT(PILE_BITS)
#define FRAGMENT_SHARE 2 /* a look at all fragments is worth this share of the bins */

static granules sweep_credit; /* what the sweeps were worth since the fragments last took part */

struct window {
    uint64_t edges[WINDOW_WORDS];
    uint8_t touched[WINDOW_WORDS]; /* 1 for each word of edges that may not be 0 */
    size_t words;                  /* how many the heap needs */
};

struct piles {
    short_granules first[PILES]; /* linked by next, with their sizes */
    unsigned bits;               /* each covers 2^bits granules */
};

ALWAYS_INLINE void flip(struct window *window, granules offset)
{
    window->edges[offset / WORD_BITS] ^= BIT(offset % WORD_BITS);
    window->touched[offset / WORD_BITS] = 1;
}

ALWAYS_INLINE void flip_ends(struct window *window, granules block, granules size)
{
    flip(window, block % BIT(WINDOW_BITS));
    flip(window, block % BIT(WINDOW_BITS) + size);
}

ALWAYS_INLINE void deal(struct piles *piles, granules block, granules size)
{
    short_granules *first = &piles->first[(block >> piles->bits) % PILES];
    free_block(block)->next = *first;
    free_block(block)->size = (short_granules)size;
    *first = (short_granules)block;
}

/* Releases the runs in the window that starts at `base`, and leaves it clear. */
OUT_OF_LINE void release_runs(struct window *window, granules base)
{
    granules start = NONE;
    for (size_t group = 0; group < window->words; group += sizeof(uint64_t)) {
        for (uint64_t touched = load_word(&window->touched[group]); touched;
             touched &= touched - 1) {
            size_t word = group + lowest_bit(touched) / CHAR_BIT;
            for (uint64_t edges = window->edges[word]; edges; edges &= edges - 1) {
                granules edge = base + word * WORD_BITS + lowest_bit(edges);
                if (start)
                    release(start, edge);
                start = start ? NONE : edge;
            }
            window->edges[word] = 0;
        }
        store_word(&window->touched[group], 0);
    }
}

/* From the bottom up, so that each run finds what is free below it in the bins. Empties them. */
static void release_piles(struct window *window, struct piles *piles, granules base)
{
    for (size_t pile = 0; pile < PILES && base < heap.top; pile++, base += BIT(piles->bits)) {
        granules block = piles->first[pile];
        piles->first[pile] = NONE;
        if (block && piles->bits == WINDOW_BITS) {
            for (; block; block = free_block(block)->next)
                flip_ends(window, block, free_block(block)->size);
            release_runs(window, base);
        } else if (block) {
            struct piles finer = {.bits = piles->bits - PILE_BITS};
            for (granules next; block; block = next) {
                next = free_block(block)->next;
                deal(&finer, block, free_block(block)->size);
            }
            release_piles(window, &finer, base);
        }
    }
}

ALWAYS_INLINE void enter(struct window *window, struct piles *piles, granules block, granules size)
{
    if (block < BIT(WINDOW_BITS))
        flip_ends(window, block, size);
    else
        deal(piles, block, size);
}

/* Returns the next in its list. */
ALWAYS_INLINE struct waiting_block *enter_waiting(struct window *window, struct piles *piles,
                                                  struct waiting_block *block, granules size)
{
    struct waiting_block *next = block->next;
    enter(window, piles, place_of(block), size);
    return next;
}

/* Two lists are walked at once, so that their cache misses overlap. */
OUT_OF_LINE void enter_quick_lists(struct window *window, struct piles *piles)
{
    for (granules size = 1; size <= SMALL_MAX; size += 2) {
        struct waiting_block *one = quick.first[size], *other = quick.first[size + 1];
        if (!((uintptr_t)one | (uintptr_t)other))
            continue;
        while (one && other) {
            one = enter_waiting(window, piles, one, size);
            other = enter_waiting(window, piles, other, size + 1);
        }
        while (one)
            one = enter_waiting(window, piles, one, size);
        while (other)
            other = enter_waiting(window, piles, other, size + 1);
        quick.first[size] = quick.first[size + 1] = NULL;
    }
    quick.unused = -quick.freed;
}

/* A block that was released could not see a fragment above it, but the fragment can see it. */
OUT_OF_LINE void enter_overlooked_fragments(struct window *window, struct piles *piles)
{
    for (granules size = 0; (size = filled_from(size + 1)) <= FRAGMENT_MAX;) {
        for (granules block = bins.first[size], next; block; block = next) {
            next = free_block(block)->next;
            if (follows_free(block))
                enter(window, piles, block, bin_remove(block));
        }
    }
}

ALWAYS_INLINE void clear_tables(struct window *window, struct piles *piles)
{
    window->words = lesser(heap.top / WORD_BITS / 8 * 8 + 8, WINDOW_WORDS);
    memset(window->edges, 0, window->words * sizeof *window->edges);
    memset(window->touched, 0, window->words);
    piles->bits = WINDOW_BITS;
    while (heap.top > PILES << piles->bits)
        piles->bits += PILE_BITS;
    memset(piles->first, 0, (((heap.top - 1) >> piles->bits) + 1) * sizeof *piles->first);
}

OUT_OF_LINE void merge_all(void (*enter_all)(struct window *, struct piles *))
{
    struct window window;
    struct piles piles;
    clear_tables(&window, &piles);
    enter_all(&window, &piles);
    release_runs(&window, 0);
    release_piles(&window, &piles, 0);
}

/* Looks at all fragments once the `worth` of the calls, in granules, pays for it. True if so. */
static bool sweep_fragments(granules worth)
{
    if ((sweep_credit += worth) < bins.total / FRAGMENT_SHARE)
        return false;
    sweep_credit = 0;
    merge_all(enter_overlooked_fragments);
    return true;
}

/* Merges the stock and the quick lists into the free space, and forgets half of past demand. */
OUT_OF_LINE void sweep(granules worth)
{
    give_up(&heap.stock);
    quick_hold(&quick.dummy, 0);
    merge_all(enter_quick_lists);
    sweep_fragments(worth);
    heap.chipped = 0;
    demand_halve();
}

#endif
