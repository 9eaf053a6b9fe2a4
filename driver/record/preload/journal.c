#include "driver/record/preload/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/record/shared.h"

static struct board *board;
/* Copies, since the program may overwrite its environment and arguments. */
static char path[PATH_MAX], program[NAME_MAX];
static size_t folder_length;

/* Maps the file and closes it. */
static void *map_file(int file, size_t size)
{
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

static void post_failure(void)
{
    if (board)
        board->journal_errno = errno;
}

bool journal_attach(const char *variable)
{
    const char *folder = getenv(variable);
    if (!folder || strlen(folder) >= sizeof path - NAME_MAX)
        return false;
    snprintf(program, sizeof program, "%s", basename((const char *)getauxval(AT_EXECFN)));
    snprintf(path, sizeof path, "%s/%s", folder, BOARD_NAME);
    folder_length = strlen(folder) + 1;
    board = map_file(open(path, O_RDWR | O_CLOEXEC), sizeof *board);
    return board != NULL;
}

void *journal_unforked_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED && madvise(memory, size, MADV_WIPEONFORK) == 0)
        return memory;
    post_failure();
    return NULL;
}

/* It survives exec, and tells apart two processes that had the same pid. 0 without /proc. */
static unsigned long long process_start_time(void)
{
    enum { FIELDS_AFTER_NAME = 20 };
    char line[512] = "";
    int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    (void)!read(file, line, sizeof line - 1);
    close(file);
    const char *field = strrchr(line, ')');
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

/* Growing a file past the limit would kill the program with SIGXFSZ. */
static bool within_file_limit(size_t size)
{
    struct rlimit limit;
    errno = EFBIG;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

/* To the program, malloc is no cancellation point and changes errno only when it fails. */
struct caller_state {
    int error, cancel;
};

static struct caller_state save_caller(void)
{
    struct caller_state caller = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel);
    return caller;
}

static void restore_caller(struct caller_state caller)
{
    pthread_setcancelstate(caller.cancel, NULL);
    errno = caller.error;
}

static void *create_and_map(size_t size)
{
    snprintf(path + folder_length, sizeof path - folder_length, JOURNAL_NAME, process_start_time(),
             getpid(), atomic_fetch_add(&board->images, 1), program);
    int file = within_file_limit(size) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0)
        return NULL;
    fchmod(file, 0600); /* whatever the program's umask is */
    /* With its disk blocks in place, a store into the mapping cannot raise SIGBUS. */
    errno = posix_fallocate(file, 0, (off_t)size);
    if (errno == 0)
        return map_file(file, size);
    close(file);
    return NULL;
}

void *journal_create(size_t size)
{
    if (!board)
        return NULL;
    struct caller_state caller = save_caller();
    void *journal = create_and_map(size);
    if (!journal)
        post_failure();
    restore_caller(caller);
    return journal;
}

bool journal_write(const void *bytes, size_t size, off_t offset)
{
    struct caller_state caller = save_caller();
    int file = within_file_limit((size_t)offset + size) ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    bool written = false;
    if (file >= 0) {
        errno = ENOSPC; /* the cause of a short write */
        written = pwrite(file, bytes, size, offset) == (ssize_t)size;
        close(file);
    }
    if (!written)
        post_failure();
    restore_caller(caller);
    return written;
}
