/*
 * Eight threads pass blocks to each other through shared slots, and check their contents and
 * alignment. Arguments: the rounds for each thread, and how often to fork meanwhile; with a third,
 * each thread keeps to slots of its own. Every block is freed, and each has 1000 to 1099 bytes, so
 * a test can tell them from libc's.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, SLOTS = 64, LEAST = 1000, SPREAD = 100, MARKED = 64 };

static _Atomic(unsigned char *) slots[SLOTS];
static long rounds;
static int sharing;

static void require(int holds)
{
    if (!holds)
        abort();
}

static unsigned char *checked(unsigned char *block)
{
    require(!block || memcmp(block, block + 1, MARKED - 1) == 0);
    return block;
}

static unsigned char *replace(unsigned char *old, unsigned choice)
{
    size_t size = LEAST + choice / 4 % SPREAD, alignment = choice % 4 == 3 ? 256 : 16;
    unsigned char *block;
    if (choice % 4 == 0) {
        block = realloc(checked(old), size);
        if (old)
            checked(block);
    } else {
        free(checked(old));
        block = choice % 4 == 1   ? malloc(size)
                : choice % 4 == 2 ? calloc(1, size)
                                  : memalign(alignment, size);
        require(choice % 4 != 2 || (block && block[0] == 0 && block[size - 1] == 0));
    }
    require(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= size);
    block[malloc_usable_size(block) - 1] = 0xff;
    return memset(block, (int)choice, MARKED);
}

static void *work(void *argument)
{
    unsigned seed = (unsigned)(uintptr_t)argument;
    unsigned first = sharing ? 0 : seed * (SLOTS / THREADS),
             count = sharing ? SLOTS : SLOTS / THREADS;
    unsigned char *held = NULL;
    for (long i = 0; i < rounds; i++) {
        held = replace(held, (unsigned)rand_r(&seed));
        held = atomic_exchange(&slots[first + rand_r(&seed) % count], held);
    }
    free(checked(held));
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    require(argc >= 3);
    sharing = argc == 3;
    rounds = atol(argv[1]);
    for (uintptr_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (int forks = atoi(argv[2]), status; forks > 0; forks--) {
        if (fork() == 0) {
            rounds = 100;
            _exit(work(NULL) != NULL);
        }
        require(wait(&status) > 0 && status == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < SLOTS; i++)
        free(checked(slots[i]));
    return 0;
}
