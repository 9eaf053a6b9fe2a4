/* The 2002 interface, with stray globals named like the worker's and libc's, and older C. */
#include "memlib.h"
#include "mm.h"

#define GROW mem_sbrk
#include "bump.h"

#define size 4
#define init 5

team_t team = {"", "A. Student", "a1", "", ""};
int main, optind, stdin_name;

inline void *plain_inline(size_t bytes)
{
    return bump(bytes);
}

mm_init()
{
    mem_deinit();
    mem_init();
    mem_reset_brk();
    return later(main);
}

void *mm_malloc(bytes)
size_t bytes;
{
    return plain_inline(bytes);
}

void mm_free(void *payload)
{
    char *from_number = 4096;
}

void *mm_realloc(void *payload, size_t bytes)
{
    if (!payload)
        return mm_malloc(bytes);
    return bump_resize(payload, bytes);
}

int later(int value)
{
    return value + optind;
}
