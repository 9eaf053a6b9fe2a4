/*
 * First fit in a doubly linked free list that is sorted by address and ends in NULL. Every block,
 * free or not, has a record in front of it:
 *
 *   | next | prev | size | buffer | size bytes ... | the next block's record
 *                            '----^
 *
 * There is no footer and no flag: a block is free if it is in the list, and the sorting puts its
 * free neighbours beside it there. Allocating and freeing are O(free blocks). -DNO_COALESCE turns
 * merging off.
 */
#ifndef CS170_RECORDS_H
#define CS170_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef NO_COALESCE
#define COALESCES false
#else
#define COALESCES true
#endif

#define RECORD_ALIGNMENT ((size_t)8)

struct record {
    struct record *next, *prev; /* only while the block is free */
    size_t size;                /* of the buffer */
    unsigned char *buffer;
};

_Static_assert(sizeof(struct record) % RECORD_ALIGNMENT == 0, "a record keeps its buffer aligned");

static struct record *free_list;

static inline struct record *record_of(void *buffer)
{
    return (struct record *)buffer - 1;
}

static inline struct record *record_after(const struct record *record)
{
    return (struct record *)(record->buffer + record->size);
}

/* `bytes` includes the record. The block is not yet in the list. */
static inline struct record *record_make(void *start, size_t bytes)
{
    struct record *record = start;
    *record = (struct record){.size = bytes - sizeof *record, .buffer = (void *)(record + 1)};
    return record;
}

/* Cuts a block down to `size` bytes, and returns the block that the rest becomes. */
static inline struct record *record_split(struct record *record, size_t size)
{
    struct record *rest = record_make(record->buffer + size, record->size - size);
    record->size = size;
    return rest;
}

/* Makes two blocks neighbours in the list. Either may be NULL, for an end of it. */
static inline void join(struct record *prev, struct record *next)
{
    *(prev ? &prev->next : &free_list) = next;
    if (next)
        next->prev = prev;
}

static inline void merge_with_next(struct record *record)
{
    struct record *next = record->next;
    if (COALESCES && next && next == record_after(record)) {
        record->size += sizeof *next + next->size;
        join(record, next->next);
    }
}

static inline size_t rounded_size(size_t size)
{
    return (size + RECORD_ALIGNMENT - 1) & ~(RECORD_ALIGNMENT - 1);
}

/* `size` is rounded. Returns the buffer, or NULL if no free block is large enough. */
static inline void *records_take(size_t size)
{
    struct record *record = free_list;
    while (record && record->size < size)
        record = record->next;
    if (!record)
        return NULL;

    struct record *successor = record->next;
    if (record->size - size >= sizeof *record) {
        successor = record_split(record, size);
        join(successor, record->next);
    }
    join(record->prev, successor);
    return record->buffer;
}

static inline void records_give(struct record *record)
{
    struct record *prev = NULL, *next = free_list;
    for (; next && next < record; next = next->next)
        prev = next;
    join(prev, record);
    join(record, next);
    merge_with_next(record);
    if (prev)
        merge_with_next(prev);
}

#endif
