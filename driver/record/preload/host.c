/*
 * The program's malloc under `mdriver exec`: one lock around the guest. The few blocks that the
 * dynamic loader needs to load the guest come from the next malloc, and go back to it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "driver/convert/alignment.h"
#include "driver/record/preload/guest.h"
#include "driver/record/preload/journal.h"
#include "driver/record/preload/next.h"

static const struct guest *guest; /* NULL until it has started */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* A call from inside is the loader making room for thread-local data, or a signal handler's. */
static PER_THREAD bool inside;
static PER_THREAD bool holds_lock_for_fork, holds_streams_for_fork;

/* All zero in a forked child, which so gets a journal of its own. */
static struct image {
    struct heap_journal *journal, unread; /* the latter serves if the disk is full */
} * image;

static struct heap_journal *own_journal(void)
{
    if (!image->journal && !(image->journal = journal_create(sizeof *image->journal)))
        image->journal = &image->unread;
    return image->journal;
}

static _Noreturn void end_with_problem(enum exit_status status, const char *problem)
{
    snprintf(own_journal()->problem, sizeof image->journal->problem, "%s", problem);
    _exit((int)status);
}

/* False if the call is for the next malloc. */
static bool enter(void)
{
    if (!guest || inside)
        return false;
    inside = true;
    if (!holds_lock_for_fork)
        pthread_mutex_lock(&lock);
    own_journal()->in_allocator = true;
    image->journal->has_threads = !__libc_single_threaded;
    return true;
}

static void leave(void)
{
    own_journal()->tally = *guest->tally;
    image->journal->in_allocator = false;
    if (!holds_lock_for_fork)
        pthread_mutex_unlock(&lock);
    inside = false;
}

static void *leave_with(void *block)
{
    leave();
    if (!block)
        errno = ENOMEM;
    return block;
}

static bool have_next(void)
{
    return next.free || next_find();
}

/* A block of the guest's is left as it is by a signal handler that interrupted the guest. */
static bool is_for_next(void *block)
{
    return !(inside && guest->is_in_heap(block)) && have_next();
}

EXPORTED void *malloc(size_t size)
{
    if (enter())
        return leave_with(guest->allocate(1, size, false));
    return have_next() ? next.malloc(size) : NULL;
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    size_t total;
    if (enter())
        return leave_with(guest->allocate(
            1, __builtin_mul_overflow(nmemb, size, &total) ? SIZE_MAX : total, true));
    return have_next() ? next.calloc(nmemb, size) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    if (enter())
        return leave_with(guest->allocate(power_of_two_from(alignment), size, false));
    return have_next() ? next.memalign(alignment, size) : NULL;
}

EXPORTED void free(void *ptr)
{
    bool released = !ptr;
    if (ptr && enter()) {
        released = guest->release(ptr);
        leave();
    }
    if (!released && is_for_next(ptr))
        next.free(ptr);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    size_t old_size;
    if (!ptr)
        return malloc(size);
    if (size == 0) {
        free(ptr);
        return NULL;
    }
    if (enter()) {
        if (guest->find_size(ptr, &old_size))
            return leave_with(guest->resize(ptr, size));
        leave();
    }
    return is_for_next(ptr) ? next.realloc(ptr, size) : NULL;
}

EXPORTED size_t malloc_usable_size(void *ptr)
{
    size_t size = 0;
    bool found = !ptr;
    if (ptr && enter()) {
        found = guest->find_size(ptr, &size);
        leave();
    }
    return !found && is_for_next(ptr) ? next.usable_size(ptr) : size;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): glibc exports them, but has no header for them. */
void _IO_list_lock(void), _IO_list_unlock(void), _IO_list_resetlock(void);

/* Among threads, fork locks the streams next. Their holder may wait for one that allocates. */
static void before_fork(void)
{
    holds_streams_for_fork = !__libc_single_threaded;
    if (holds_streams_for_fork)
        _IO_list_lock();
    /* A signal handler may fork in the middle of a call, which has the lock. */
    if (!inside)
        pthread_mutex_lock(&lock);
    holds_lock_for_fork = !inside;
}

static void after_fork(void)
{
    if (holds_lock_for_fork)
        pthread_mutex_unlock(&lock);
    holds_lock_for_fork = false;
}

static void after_fork_in_parent(void)
{
    after_fork();
    if (holds_streams_for_fork)
        _IO_list_unlock();
}

static void after_fork_in_child(void)
{
    after_fork();
    if (holds_streams_for_fork)
        _IO_list_resetlock();
}

__attribute__((destructor)) static void note_exit(void)
{
    if (image && image->journal)
        image->journal->exits = true;
}

/*
 * The library is linked with -z initfirst. So other constructors allocate from the guest, and their
 * fork handlers run outside the lock; but the C library has not yet set `environ`.
 */
__attribute__((constructor)) static void load_guest(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    environ = environ ? environ : environment;
    const char *guest_path = getenv(EXEC_GUEST_VARIABLE), *limit = getenv(EXEC_LIMIT_VARIABLE);
    const char *allocator_path = getenv(EXEC_ALLOCATOR_VARIABLE);
    int caller_errno = errno;
    if (guest_path && limit && allocator_path && journal_attach(EXEC_FOLDER_VARIABLE) &&
        (image = journal_unforked_memory(sizeof *image))) {
        own_journal()->in_allocator = true;
        void *library = dlmopen(LM_ID_NEWLM, guest_path, RTLD_NOW);
        const struct guest *loaded = library ? dlsym(library, GUEST_SYMBOL) : NULL;
        if (!loaded)
            end_with_problem(STATUS_LACKING, dlerror());
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
        loaded->start(allocator_path, strtoull(limit, NULL, 10), end_with_problem);
        guest = loaded;
        enter();
        leave();
    }
    errno = caller_errno;
}
