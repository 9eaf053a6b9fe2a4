/* An array that is streamed into a memory file, which is then sealed and mapped read-only. */
#ifndef TRACE_SPOOL_H
#define TRACE_SPOOL_H

#include <stddef.h>
#include <string.h>

#include "driver/base/error.h"

enum { SPOOL_BUFFER_BYTES = 64 << 10 };

struct spool {
    int file;
    int failure; /* the first errno; later calls then do nothing */
    size_t bytes, buffered;
    char *buffer;
};

void spool_open(struct spool *spool);
void spool_flush(struct spool *spool);

/* `bytes` is the same in every call, and divides SPOOL_BUFFER_BYTES. */
static inline void spool_append(struct spool *spool, const void *element, size_t bytes)
{
    if (spool->buffered == SPOOL_BUFFER_BYTES)
        spool_flush(spool);
    memcpy(spool->buffer + spool->buffered, element, bytes);
    spool->buffered += bytes;
}

/*
 * Ends a spool that is not empty, and hands over its mapping and *file. On failure returns NULL and
 * leaves nothing to release; the message names `path`.
 */
const void *spool_seal(struct spool *spool, int *file, const char *path, struct error *error);
/* Releases what spool_seal handed over. Does nothing if `array` is NULL. */
void spool_unmap(const void *array, size_t bytes, int file);
/* Ends a spool and keeps nothing. Does nothing to one that has ended. */
void spool_discard(struct spool *spool);

#endif
