/*
 * Passes each call on to the next malloc in the process, and notes it in the journal.
 *
 * An address is noted as freed before another thread can be given it, and as allocated before
 * another thread can free it. So the journal's order is one in which a single thread could have
 * made the calls.
 */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/record/preload/journal.h"
#include "driver/record/preload/next.h"
#include "driver/record/shared.h"

enum { TRIES_BEFORE_SLEEPING = 16 };

/* All zero in a forked child, which so gets an open lock and a journal of its own. */
static struct image {
    pthread_mutex_t lock;
    bool begun;
    struct event_journal *journal; /* NULL once it has failed */
} * image;

/* Calls from inside a call, by the next allocator or a signal handler, are not noted. */
static PER_THREAD volatile unsigned depth;

static void attach(void)
{
    int caller_errno = errno;
    if (journal_attach(RECORD_FOLDER_VARIABLE))
        image = journal_unforked_memory(sizeof *image);
    errno = caller_errno;
}

/* Runs in the first call or in the constructor, whichever comes first. */
static bool start(void)
{
    int caller_errno = errno;
    if (!next_find())
        return false;
    errno = caller_errno;
    attach();
    return true;
}

static bool enter(void)
{
    if (!next.free && !start())
        return false;
    depth++;
    return true;
}

static void *leave(void *block)
{
    depth--;
    return block;
}

static bool lock_journal(void)
{
    if (depth > 1 || !image)
        return false;
    /* The lock is held for nanoseconds, so stepping aside costs less than sleeping and waking. */
    int tries = TRIES_BEFORE_SLEEPING;
    while (pthread_mutex_trylock(&image->lock) != 0 && --tries > 0)
        sched_yield();
    if (tries == 0)
        pthread_mutex_lock(&image->lock);
    if (!image->begun) {
        image->begun = true;
        image->journal = journal_create(sizeof *image->journal);
    }
    return true;
}

static bool spill(struct event_journal *journal)
{
    uint64_t spilled = journal->spilled, total = journal->total;
    if (!journal_write(journal->buffer, (total - spilled) * sizeof(uint64_t),
                       spilled_offset(spilled)))
        return false;
    journal->spilled = total;
    return true;
}

static inline void append(enum event_kind kind, void *block, size_t size, uintptr_t detail)
{
    struct event_journal *journal = image->journal;
    if (!journal)
        return;
    uint64_t total = journal->total;
    if (total - journal->spilled > EVENT_BUFFER_WORDS - EVENT_MOST_WORDS && !spill(journal)) {
        journal->cut_short = 1;
        image->journal = NULL;
        return;
    }
    uint64_t *words = &journal->buffer[total - journal->spilled];
    words[0] = (uint64_t)(uintptr_t)block << EVENT_KIND_BITS | kind;
    words[1] = size;
    words[2] = detail;
    atomic_store_explicit(&journal->total, total + event_words(kind), memory_order_release);
}

/* A failed allocation is left out. */
static inline void *note(enum event_kind kind, void *block, size_t size, size_t detail)
{
    if ((block || kind == EVENT_FREE) && lock_journal()) {
        append(kind, block, size, detail);
        pthread_mutex_unlock(&image->lock);
    }
    return block;
}

EXPORTED void *malloc(size_t size)
{
    return enter() ? leave(note(EVENT_MALLOC, next.malloc(size), size, 0)) : NULL;
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return enter() ? leave(note(EVENT_CALLOC, next.calloc(nmemb, size), size, nmemb)) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    if (!enter())
        return NULL;
    return leave(note(EVENT_MEMALIGN, next.memalign(alignment, size), size, alignment));
}

EXPORTED void free(void *ptr)
{
    if (!enter())
        return;
    next.free(note(EVENT_FREE, ptr, 0, 0));
    leave(NULL);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    if (!enter())
        return NULL;
    /* It both frees and allocates, so only the lock can keep it in order. */
    bool locked = lock_journal();
    void *block = next.realloc(ptr, size);
    if (locked) {
        if (block || size == 0)
            append(EVENT_REALLOC, block, size, (uintptr_t)ptr);
        pthread_mutex_unlock(&image->lock);
    }
    return leave(block);
}

/* An empty journal shows that the library was loaded into a program that never allocates. */
__attribute__((constructor)) static void begin_journal(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    enter();
    /* The first call may have come before `environ` was set, or after a library cleared it. */
    if (!image) {
        char **present = environ;
        environ = environment;
        attach();
        environ = present;
    }
    if (lock_journal())
        pthread_mutex_unlock(&image->lock);
    leave(NULL);
}

/* A signal handler left a call by longjmp or exit, so this thread's later calls were not noted. */
__attribute__((destructor)) static void note_abandoned_call(void)
{
    if (depth > 0 && image && image->journal)
        image->journal->cut_short = 1;
}
