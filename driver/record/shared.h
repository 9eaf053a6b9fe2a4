/*
 * What mdriver shares with the libraries that it preloads: a folder of files that both sides map
 * or read, so that nothing is lost however a process ends.
 *
 * An "image" is a program running in a process, from a fork or exec to the next exec or the end.
 * Each image keeps a "journal" file. There is also one "board" for all of them.
 */
#ifndef RECORD_SHARED_H
#define RECORD_SHARED_H

#include <stdint.h>
#include <sys/types.h>

/* Each library has a variable of its own, so that `record` and `exec` can be nested. */
#define RECORD_FOLDER_VARIABLE "MDRIVER_RECORD_FOLDER"
#define EXEC_FOLDER_VARIABLE "MDRIVER_EXEC_FOLDER"
/* The paths of guest.so and of the allocator, and the heap limit in bytes. */
#define EXEC_GUEST_VARIABLE "MDRIVER_EXEC_GUEST"
#define EXEC_ALLOCATOR_VARIABLE "MDRIVER_EXEC_ALLOCATOR"
#define EXEC_LIMIT_VARIABLE "MDRIVER_EXEC_HEAP_LIMIT"

#define BOARD_NAME "board"
/* Start time and pid of the process, serial number of the image, program. It sorts by process. */
#define JOURNAL_NAME "%020llu-%010d-%010u-%.64s"
enum { JOURNAL_PID_AT = 21, JOURNAL_SERIAL_AT = 32, JOURNAL_PROGRAM_AT = 43 };

struct board {
    _Atomic uint32_t images;
    _Atomic int journal_errno; /* why some journal is missing or cut short, or 0 */
};

/*
 * The recorder's journal is a sequence of 64-bit words. A call takes one word for its kind and the
 * block's address, and then the words listed here.
 */
enum event_kind {
    EVENT_FREE,     /* none */
    EVENT_MALLOC,   /* size */
    EVENT_CALLOC,   /* size, count */
    EVENT_MEMALIGN, /* size, alignment */
    EVENT_REALLOC,  /* size, old address */
};

enum { EVENT_KIND_BITS = 3, EVENT_MOST_WORDS = 3, EVENT_BUFFER_WORDS = 8189 };

static inline unsigned event_words(enum event_kind kind)
{
    return kind == EVENT_FREE ? 1 : kind == EVENT_MALLOC ? 2 : EVENT_MOST_WORDS;
}

/*
 * The first `spilled` words follow this struct in the file; the rest, up to `total`, are in the
 * buffer. Each count changes in one store, after the words are in place.
 */
struct event_journal {
    _Atomic uint64_t spilled, total;
    uint64_t cut_short; /* 1 if later calls are missing */
    uint64_t buffer[EVENT_BUFFER_WORDS];
};

static inline off_t spilled_offset(uint64_t word)
{
    return (off_t)(sizeof(struct event_journal) + word * sizeof(uint64_t));
}

/* Bytes are as the program asked for them. A forked child starts with its parent's blocks. */
struct heap_tally {
    uint64_t allocations, refusals;
    uint64_t live_blocks, live_bytes, peak_bytes;
    uint64_t peak_heap; /* 0 if the allocator has a static buffer for its heap */
    uint64_t padding;   /* added to each request, to align its block for a real program */
};

/* The journal of an image under `exec`. */
struct heap_journal {
    struct heap_tally tally;
    int in_allocator;  /* a call has begun and not returned */
    int has_threads;   /* so another may have ended the process */
    int exits;         /* the program has called exit */
    char problem[512]; /* why the library ended the process, or empty */
};

#endif
