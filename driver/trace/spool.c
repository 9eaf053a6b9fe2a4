#include "driver/trace/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "driver/base/memory.h"

/* Each loaded trace keeps two files open, so the usual soft limit would stop at 500 traces. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void spool_open(struct spool *spool)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allow_many_files);
    *spool = (struct spool){.buffer = must(malloc(SPOOL_BUFFER_BYTES))};
    spool->file = memfd_create("trace", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    spool->failure = spool->file < 0 ? errno : 0;
}

void spool_flush(struct spool *spool)
{
    for (size_t done = 0; !spool->failure && done < spool->buffered;) {
        ssize_t written = write(spool->file, spool->buffer + done, spool->buffered - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            spool->failure = errno;
    }
    spool->bytes += spool->buffered;
    spool->buffered = 0;
}

const void *spool_seal(struct spool *spool, int *file, const char *path, struct error *error)
{
    enum { SEALS = F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL };
    spool_flush(spool);
    void *array = MAP_FAILED;
    /* Before Linux 6.7 a sealed file refuses MAP_SHARED. Unwritten private pages are shared too. */
    if (!spool->failure && fcntl(spool->file, F_ADD_SEALS, SEALS) == 0)
        array = mmap(NULL, spool->bytes, PROT_READ, MAP_PRIVATE, spool->file, 0);
    if (array == MAP_FAILED) {
        fail(error, STATUS_LACKING, "cannot hold %s in memory: %s", path,
             strerror(spool->failure ? spool->failure : errno));
        array = NULL;
    } else {
        *file = spool->file;
        spool->file = -1;
    }
    spool_discard(spool);
    return array;
}

void spool_unmap(const void *array, size_t bytes, int file)
{
    if (array) {
        munmap((void *)array, bytes);
        close(file);
    }
}

void spool_discard(struct spool *spool)
{
    if (spool->buffer && spool->file >= 0)
        close(spool->file);
    free(spool->buffer);
    spool->buffer = NULL;
}
