/*
 * A library that allocates in its constructor and in its fork handlers, and has a function with the
 * same name as one of memlib's.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void *mem_sbrk(int unrelated)
{
    printf("own mem_sbrk %d\n", unrelated);
    return NULL;
}

static void around_fork(void)
{
    free(malloc(4321));
}

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(around_fork, around_fork, around_fork);
    if (malloc(12345))
        mem_sbrk(1);
}
