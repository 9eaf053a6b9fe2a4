/* Where a loaded library lies in memory, and its writable static data. */
#ifndef WORKER_IMAGE_H
#define WORKER_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image {
    char *base; /* what the file's addresses are offsets from */
    size_t size;
    char *statics;
    size_t statics_size;
    size_t writable_bytes;            /* in every segment, thread-local ones too */
    char *at_load, *after_first_init; /* copies of the statics, or NULL */
};

/* Takes a dlopen handle. */
void image_find(struct image *image, void *library);

static inline bool image_holds(const struct image *image, uintptr_t address)
{
    return address - (uintptr_t)image->base < image->size;
}

/* Copies the statics into `copy`, which must be zeroed. */
void image_save(const struct image *image, char *copy);
/* Puts at_load back. */
void image_restore(const struct image *image);
/* Lists the offsets of up to `most` words that differ from after_first_init. Returns how many. */
size_t image_changed_words(const struct image *image, uint64_t *offsets, size_t most);

#endif
