/* A textbook allocator in several styles, with a choice of bugs. mm_check knows the truth. */
#include <stdint.h>
#include <string.h>

#include "memlib.h"

enum bug {
    NONE,
    MERGE_OMITS_NEXT_SIZE,
    MERGE_WRITES_MIDDLE_FOOTER,
    MERGE_WRITES_OLD_FOOTER,
    MERGE_WRITES_FAR_FOOTER,
    MERGE_FORGETS_FOOTER,
    MERGE_WRITES_OWN_HEADER,
    MERGE_RETURNS_OWN_BLOCK,
    NEXT_STAYS_LISTED,
    PREVIOUS_STAYS_LISTED,
    NEXT_STAYS_LISTED_IF_BOTH,
    ROVER_NEVER_MOVED,
    ROVER_MOVED_ONLY_BACKWARDS,
    NO_EPILOGUE,
    ROVER_NOT_RESET,
    LINK_NOT_CLEARED,
    NO_BACK_LINK,
    BACK_LINK_NOT_UPDATED,
    FREE_FORGETS_BIT,
    SPLITS_TOO_SMALL,
    REST_IS_LOST,
    EXACT_FIT_STAYS_LISTED,
    EXACT_FIT_FORGETS_BIT,
    FREE_FORGETS_FOOTER,
    FAILS_LATE,
    NO_ROOM_FOR_FOOTER,
};

#ifndef BUG
#define BUG NONE
#endif
#ifndef WORD
#define WORD 4 /* bytes in a tag */
#endif
#ifndef LISTS
#define LISTS 0 /* 0: implicit; 1: explicit; more: segregated */
#endif
#ifndef ROVER
#define ROVER 0 /* next fit, for the implicit list */
#endif
#ifndef FOOTERLESS
#define FOOTERLESS 0 /* only free blocks have footers */
#endif

#define ALIGNMENT (2 * WORD)
enum { USED = 1, AFTER_USED = 2, CHUNK = 4096, SMALLEST = 2 * WORD + (LISTS ? 16 : ALIGNMENT) };
struct links {
    char *next, *previous;
};

static char *first, *rover, *lists[LISTS + 1];
static char *volatile last_freed; /* often stale, and never used */

static size_t get(const char *at)
{
    return WORD == 4 ? *(uint32_t *)at : *(uint64_t *)at;
}
static void put(char *at, size_t tag)
{
    memcpy(at, &tag, WORD);
}
static size_t size_of(char *block)
{
    return get(block - WORD) & ~(size_t)7;
}
static int is_used(char *block)
{
    return get(block - WORD) & USED;
}
static char *footer(char *block)
{
    return block + size_of(block) - 2 * WORD;
}
static char *after(char *block)
{
    return block + size_of(block);
}
static char *before(char *block)
{
    return block - (get(block - 2 * WORD) & ~(size_t)7);
}
static struct links *links(char *block)
{
    return (struct links *)block;
}

static int follows_used(char *block)
{
    return FOOTERLESS ? get(block - WORD) & AFTER_USED : is_used(before(block));
}

static void set_header(char *block, size_t tag)
{
    put(block - WORD, tag | (FOOTERLESS ? get(block - WORD) & AFTER_USED : 0));
}

static void tell_next(char *block)
{
    char *header = after(block) - WORD;
    if (FOOTERLESS)
        put(header, (get(header) & ~(size_t)AFTER_USED) | (is_used(block) ? AFTER_USED : 0));
}

static void set_tags(char *block, size_t tag)
{
    set_header(block, tag);
    if (!FOOTERLESS || !(tag & USED))
        put(footer(block), tag);
}

static char **list_for(size_t size)
{
    int list = 0;
    while (list < LISTS - 1 && size > (size_t)32 << list)
        list++;
    return &lists[list];
}

static void list_add(char *block)
{
    char **head = list_for(size_of(block));
    if (!LISTS)
        return;
    links(block)->next = *head;
    if (BUG != LINK_NOT_CLEARED)
        links(block)->previous = NULL;
    if (*head && BUG != NO_BACK_LINK)
        links(*head)->previous = block;
    *head = block;
}

static void list_remove(char *block)
{
    if (!LISTS)
        return;
    struct links old = *links(block);
    *(old.previous ? &links(old.previous)->next : list_for(size_of(block))) = old.next;
    if (old.next && BUG != BACK_LINK_NOT_UPDATED)
        links(old.next)->previous = old.previous;
}

static char *coalesce(char *block)
{
    size_t size = size_of(block);
    char *next = after(block), *previous = follows_used(block) ? NULL : before(block);
    int next_is_free = !is_used(next);
    if (next_is_free && BUG != NEXT_STAYS_LISTED && (BUG != NEXT_STAYS_LISTED_IF_BOTH || !previous))
        list_remove(next);
    if (previous && BUG != PREVIOUS_STAYS_LISTED)
        list_remove(previous);
    if (next_is_free && previous) {
        size += size_of(previous) + (BUG == MERGE_OMITS_NEXT_SIZE ? 0 : size_of(next));
        put(BUG == MERGE_WRITES_MIDDLE_FOOTER ? footer(block) : footer(next), size);
        set_header(block = previous, size);
    } else if (next_is_free) {
        size += size_of(next);
        if (BUG == MERGE_WRITES_OLD_FOOTER) /* the footer's place is found from the old size */
            put(footer(block), size);
        set_header(block, size);
        if (BUG == MERGE_WRITES_FAR_FOOTER &&
            size_of(after(block))) /* found from the new size, and one block on */
            put(footer(after(block)), size);
        else if (BUG != MERGE_WRITES_OLD_FOOTER)
            put(footer(block), size);
    } else if (previous) {
        size += size_of(previous);
        if (BUG != MERGE_FORGETS_FOOTER)
            put(footer(block), size);
        set_header(BUG == MERGE_WRITES_OWN_HEADER ? block : previous, size);
        block = BUG == MERGE_RETURNS_OWN_BLOCK ? block : previous;
    }
    if (ROVER && BUG != ROVER_NEVER_MOVED && rover > block && rover < after(block) &&
        (BUG != ROVER_MOVED_ONLY_BACKWARDS || previous))
        rover = block;
    if (BUG != FREE_FORGETS_BIT)
        tell_next(block);
    list_add(block);
    return block;
}

static char *extend(size_t size)
{
    char *block = mem_sbrk(size);
    if (block == (void *)-1)
        return NULL;
    set_tags(block, size);
    if (BUG != NO_EPILOGUE)
        put(after(block) - WORD, USED);
    return coalesce(block);
}

int mm_init(void)
{
    char *heap = mem_sbrk(4 * WORD);
    put(heap + WORD, ALIGNMENT | USED);
    put(heap + 2 * WORD, ALIGNMENT | USED);
    put(heap + 3 * WORD, USED | (FOOTERLESS ? AFTER_USED : 0));
    first = heap + 4 * WORD;
    if (BUG != ROVER_NOT_RESET || !rover)
        rover = first;
    memset(lists, 0, sizeof lists);
    return extend(CHUNK) ? 0 : -1;
}

static char *find_fit(size_t size)
{
    for (char **list = list_for(size); list < lists + LISTS; list++)
        for (char *block = *list; block; block = links(block)->next)
            if (size_of(block) >= size)
                return block;
    if (LISTS)
        return NULL;
    char *start = ROVER ? rover : first;
    for (rover = start; size_of(rover); rover = after(rover))
        if (!is_used(rover) && size_of(rover) >= size)
            return rover;
    for (rover = first; rover < start; rover = after(rover))
        if (!is_used(rover) && size_of(rover) >= size)
            return rover;
    return NULL;
}

void *mm_malloc(size_t request)
{
    if (request == 0 || request > INT32_MAX)
        return NULL;
    if (BUG == FAILS_LATE && request == 77777)
        return *(void *volatile *)NULL;
    size_t tags = FOOTERLESS || BUG == NO_ROOM_FOR_FOOTER ? 1 : 2;
    size_t size = (request + tags * WORD + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    size = size < SMALLEST ? SMALLEST : size;
    char *block = find_fit(size);
    if (!block && !(block = extend(size > CHUNK ? size : CHUNK)))
        return NULL;
    size_t rest = size_of(block) - size;
    int splits = rest >= (BUG == SPLITS_TOO_SMALL ? ALIGNMENT : SMALLEST);
    if (splits || BUG != EXACT_FIT_STAYS_LISTED)
        list_remove(block);
    set_tags(block, (splits || BUG == REST_IS_LOST ? size : size + rest) | USED);
    if (splits) {
        set_tags(after(block), rest);
        list_add(after(block));
    }
    if (splits || BUG != EXACT_FIT_FORGETS_BIT)
        tell_next(block);
    return block;
}

void mm_free(void *block)
{
    if (!block)
        return;
    if (BUG == FREE_FORGETS_FOOTER)
        set_header(block, size_of(block));
    else
        set_tags(block, size_of(block));
    last_freed = coalesce(block);
}

int mm_check(void)
{
    char *block = first, *end = (char *)mem_heap_hi() + 1;
    int free_blocks = 0, last_used = 1, meets_rover = !ROVER || rover == end;
    for (; block < end; last_used = is_used(block), block = after(block)) {
        if (size_of(block) < SMALLEST || size_of(block) > (size_t)(end - block) ||
            ((!FOOTERLESS || !is_used(block)) && (get(footer(block)) ^ get(block - WORD)) & ~2) ||
            !follows_used(block) != !last_used || (!last_used && !is_used(block)))
            return 0;
        free_blocks += LISTS && !is_used(block);
        meets_rover |= block == rover;
    }
    for (int list = 0; list < LISTS; list++)
        for (char *at = lists[list], *last = NULL; at; last = at, at = links(at)->next)
            if (at < first || at >= end || is_used(at) || links(at)->previous != last ||
                free_blocks-- == 0)
                return 0;
    return meets_rover && free_blocks == 0 && get(end - WORD) >> 2 == 0 && is_used(end) &&
           !follows_used(end) == !last_used;
}
