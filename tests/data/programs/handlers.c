/* A timer's handler does what the argument says, nearly always in the middle of a call. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *deed;
static volatile int forks;
static void *kept;
static sigjmp_buf escape;

static void tidy_up(void)
{
    free(kept);
    puts("done");
}

static void on_alarm(int number)
{
    if (strcmp(deed, "exit") == 0)
        exit(0);
    if (strcmp(deed, "jump") == 0)
        siglongjmp(escape, number);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    forks++;
    ualarm(1000, 0);
}

int main(int argc, char **argv)
{
    deed = argv[argc - 1];
    kept = malloc(40);
    atexit(tidy_up);
    signal(SIGALRM, on_alarm);
    if (sigsetjmp(escape, 1) == 0)
        for (ualarm(1000, 0); forks < 20;)
            free(malloc(100));
    signal(SIGALRM, SIG_IGN);
    return 0;
}
