/* Writes its pid to the file `ready`, and counts two signals until SIGRTMAX comes. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGINT);
    sigaddset(&wanted, SIGRTMIN);
    sigaddset(&wanted, SIGRTMAX);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    FILE *ready = fopen("ready", "w");
    fprintf(ready, "%d\n", getpid());
    fclose(ready);

    /* Real-time signals are queued, so one that is sent twice counts twice. */
    int interrupts = 0, queued = 0;
    for (int number; (number = sigwaitinfo(&wanted, NULL)) != SIGRTMAX;) {
        interrupts += number == SIGINT;
        queued += number == SIGRTMIN;
        if (number == SIGINT)
            fclose(fopen("interrupted", "w"));
    }
    printf("%d interrupts, %d queued\n", interrupts, queued);
    return 0;
}
