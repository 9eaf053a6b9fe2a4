/* Marking: linear in the blocks and slots reached, in a fixed amount of stack. */
#ifndef GC_MARK_H
#define GC_MARK_H

#include "map.h"
#include "object.h"

enum {
    MARK_STACK_DEPTH = 1024,
    LOOK_AHEAD = 16, /* slots; in a table, the block that far on is fetched before it is needed */
};

/* What marking has reached so far. */
struct tally {
    struct map map;
    size_t bytes, blocks, slots;
};

/* Marks what a slot refers to. Returns how many slots that adds to the work: 0 if it is not new. */
static inline size_t mark_block(void *payload, struct tally *tally)
{
    if (!payload)
        return 0;
    struct block *block = payload_block(payload);
    if (object_is_marked(block))
        return 0;
    size_t slots = object_slots(block);
    tally->bytes += block_size(block);
    tally->blocks++;
    tally->slots += slots;
    *block_header(block) |= TAG_MARKED;
    map_set(tally->map, block);
    return slots;
}

/*
 * Marks all that a marked block leads to, with no stack (Deutsch, Schorr and Waite). A slot that is
 * being followed holds the way back, which is the address of the slot followed before it. Slots are
 * visited from the last down, and FIRST_SLOT flags the one to stop at. All is restored on return.
 */
static __attribute__((noinline)) struct tally mark_by_reversal(slot_t *payload, size_t slots,
                                                               struct tally tally)
{
    enum { FIRST_SLOT = 1 };
    slot_t *way_back = NULL;
    for (;;) {
        *payload = (void *)((uintptr_t)*payload | FIRST_SLOT);
        slot_t *slot = payload + slots - 1;
        uintptr_t flag;
        for (;; slot--) {
            flag = (uintptr_t)*slot & FIRST_SLOT;
            payload = (slot_t *)((uintptr_t)*slot - flag);
            slots = mark_block(payload, &tally);
            if (slots)
                break;
            while (flag) { /* this block is finished, and `slot` is its payload */
                *slot = payload;
                if (!way_back)
                    return tally;
                payload = slot;
                slot = way_back;
                flag = (uintptr_t)*slot & FIRST_SLOT;
                way_back = (slot_t *)((uintptr_t)*slot - flag);
            }
            *slot = payload;
        }
        *slot = (void *)((uintptr_t)way_back | flag);
        way_back = slot;
    }
}

/*
 * Fetches the header of a block far ahead in a table, and of the first child of one that has
 * arrived by now. Junk in place of a child does no harm. Unless this is inlined, gcc drops it.
 */
static inline __attribute__((always_inline)) void fetch_ahead(slot_t *next)
{
    slot_t *nearer = next[LOOK_AHEAD / 2];
    __builtin_prefetch((void *)((uintptr_t)next[LOOK_AHEAD] - sizeof(tag_t)));
    if (nearer)
        __builtin_prefetch((void *)((uintptr_t)nearer[0] - sizeof(tag_t)));
}

/* Marks all that the roots lead to, depth first. There is at least one. */
static inline struct tally mark_from(slot_t *roots, size_t count, struct tally tally)
{
    struct range {
        slot_t *next, *end;
    } stack[MARK_STACK_DEPTH], *top = stack;
    slot_t *next = roots, *end = roots + count;
    for (;;) {
        slot_t *payload = *next++;
        size_t slots = mark_block(payload, &tally);
        if (slots) {
            if (next != end) {
                if (__builtin_expect(top == stack + MARK_STACK_DEPTH, false)) {
                    tally = mark_by_reversal(payload, slots, tally);
                    continue;
                }
                *top++ = (struct range){next, end};
            }
            next = payload;
            end = payload + slots;
        } else if (next == end) {
            if (top == stack)
                return tally;
            top--;
            next = top->next;
            end = top->end;
            if (end - next > LOOK_AHEAD)
                fetch_ahead(next);
        }
    }
}

#endif
