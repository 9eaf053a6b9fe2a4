/* Uses STACK_MIB of stack, tells where its caller lies, and refuses a call from afar. */
#include <stdint.h>
#include <stdio.h>

#include "memlib.h"

#ifndef STACK_MIB
#define STACK_MIB 1
#endif

int mm_init(void)
{
    volatile char stack[STACK_MIB << 20];
    for (size_t at = sizeof stack; at > 0; at -= 4096)
        stack[at - 1] = 0;
    return 0;
}

void *mm_malloc(size_t size)
{
    static int told;
    uintptr_t caller = (uintptr_t)__builtin_return_address(0), gibibyte = 1 << 30;
    if (!told++)
        printf("called from %lx\n", (unsigned long)caller);
    return caller - (uintptr_t)mm_init + gibibyte < 2 * gibibyte ? mem_sbrk((size + 7) & -8) : NULL;
}

void mm_free(void *payload)
{
}
