#include "driver/worker/resident.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The number that follows `label` in a file of /proc, which stays open in *file. */
static uint64_t read_number(int *file, const char *path, const char *label)
{
    char text[2048] = "";
    if (*file < 0)
        *file = open(path, O_RDONLY);
    const char *found = pread(*file, text, sizeof text - 1, 0) > 0 ? strstr(text, label) : NULL;
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

uint64_t resident_bytes(void)
{
    static int file = -1;
    return read_number(&file, "/proc/self/smaps_rollup", "Anonymous:") * 1024;
}

uint64_t mapped_bytes(void)
{
    static int file = -1;
    return read_number(&file, "/proc/self/statm", "") * (uint64_t)getpagesize();
}
