/* Makes a known sequence of calls, and then ends in the way that its argument names. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile size_t too_much = SIZE_MAX / 2;

static void whole_family(void)
{
    void *first = malloc(100), *zeroed = calloc(3, 40), *aligned[5];
    first = realloc(first, 500000);
    free(zeroed);
    free(NULL);
    if (posix_memalign(&aligned[0], 64, 10) != 0 || posix_memalign(&zeroed, 24, 10) != EINVAL)
        abort();
    aligned[1] = aligned_alloc(128, 256);
    aligned[2] = memalign(48, 7);
    aligned[3] = valloc(11);
    aligned[4] = pvalloc(12);
    if (malloc(too_much) || calloc(too_much, 4) || realloc(first, too_much) || errno != ENOMEM)
        abort();
    for (int i = 4; i >= 0; i--)
        free(aligned[i]);
    void *grown = realloc(NULL, 9);
    grown = reallocarray(grown, 6, 7);
    if (realloc(grown, 0))
        abort();
    free(malloc(0));
}

/* Enough calls to fill the recorder's buffer many times. */
static void churn(void)
{
    for (int i = 0; i < 50000; i++) {
        errno = EDOM;
        free(malloc(24));
        if (errno != EDOM)
            abort();
    }
}

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "return";
    whole_family();
    if (strcmp(ending, "_exit") == 0)
        _exit(7);
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "crash") == 0)
        *(volatile int *)(too_much & 0) = 0;
    if (strcmp(ending, "exec") == 0)
        execl(argv[0], argv[0], (char *)NULL);
    if (strcmp(ending, "churn") == 0)
        churn();
    if (strcmp(ending, "close") == 0) {
        closefrom(0);
        churn();
        return dup(3) != -1 || dup(0) != -1;
    }
    if (strcmp(ending, "fork") == 0) {
        void *inherited = malloc(1);
        if (fork() == 0) {
            free(inherited);
            _exit(!malloc(222));
        }
        wait(NULL);
        return !malloc(333);
    }
    if (strcmp(ending, "double-free") == 0) {
        void *volatile twice = malloc(1);
        free(twice);
        free(twice);
    }
    return 0;
}
