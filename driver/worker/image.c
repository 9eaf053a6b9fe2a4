#include "driver/worker/image.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static int read_segments(struct dl_phdr_info *library, size_t info_size, void *context)
{
    struct image *image = context;
    (void)info_size;
    if ((char *)library->dlpi_addr != image->base)
        return 0;

    size_t sealed_start = 0, sealed_end = 0;
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_GNU_RELRO) {
            sealed_start = library->dlpi_phdr[i].p_vaddr;
            sealed_end = sealed_start + library->dlpi_phdr[i].p_memsz;
        }
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        size_t start = segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_TLS)
            image->writable_bytes += segment->p_memsz;
        if (segment->p_type != PT_LOAD)
            continue;
        image->size = end > image->size ? end : image->size;
        if (start >= sealed_start && start < sealed_end)
            start = sealed_end;
        if ((segment->p_flags & PF_W) && end > start) {
            image->statics = image->base + start;
            image->statics_size = end - start;
            image->writable_bytes += end - start;
        }
    }
    return 1;
}

void image_find(struct image *image, void *library)
{
    struct link_map *map;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    *image = (struct image){.base = (char *)map->l_addr};
    dl_iterate_phdr(read_segments, image);
}

/* Skips pages that are equal already, so that a large untouched array takes no memory. */
static void copy_changes(char *to, const char *from, size_t size)
{
    enum { STEP = 4096 };
    for (size_t at = 0; at < size; at += STEP) {
        size_t length = size - at < STEP ? size - at : STEP;
        if (memcmp(to + at, from + at, length) != 0)
            memcpy(to + at, from + at, length);
    }
}

void image_save(const struct image *image, char *copy)
{
    copy_changes(copy, image->statics, image->statics_size);
}

void image_restore(const struct image *image)
{
    copy_changes(image->statics, image->at_load, image->statics_size);
}

size_t image_changed_words(const struct image *image, uint64_t *offsets, size_t most)
{
    size_t count = 0;
    for (size_t at = 0; at < image->statics_size && count < most; at++)
        if (image->statics[at] != image->after_first_init[at]) {
            offsets[count++] = (uint64_t)(image->statics + at - image->base);
            at |= sizeof(void *) - 1;
        }
    return count;
}
