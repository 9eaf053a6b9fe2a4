#include "driver/worker/work_counter.h"

#include <string.h>

/* About what libc copies in the time that an allocator takes for a basic block. */
enum { BYTES_PER_STEP = 32 };

static uint64_t steps;

uint64_t work_done(void)
{
    return steps;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler and the linker choose these names. */
void __sanitizer_cov_trace_pc(void);
void *__wrap_memmove(void *to, const void *from, size_t size);
void *__wrap_memset(void *to, int byte, size_t size);

void __sanitizer_cov_trace_pc(void)
{
    steps++;
}

void *__wrap_memmove(void *to, const void *from, size_t size)
{
    steps += 1 + size / BYTES_PER_STEP;
    return memmove(to, from, size);
}

void *__wrap_memset(void *to, int byte, size_t size)
{
    steps += 1 + size / BYTES_PER_STEP;
    return memset(to, byte, size);
}

void *__wrap_memcpy(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__wrap_mem_memcpy(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__wrap_mem_memset(void *, int, size_t) __attribute__((alias("__wrap_memset")));
/* NOLINTEND(bugprone-reserved-identifier) */
