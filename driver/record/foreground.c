#include "driver/record/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int fatal_signal;

/* Takes the signal if it is pending. */
static bool take_signal(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    return sigtimedwait(&one, NULL, &(struct timespec){0}) == number;
}

static void suffer_signal(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

/*
 * A signal does not say whether it was sent to mdriver alone, and must be passed on, or to the
 * whole process group, as by Ctrl-C. The witness is an idle member of the group that can be asked
 * whether it got the signal too. The kernel signals a group's newest members first.
 */
struct witness {
    pid_t pid;
    int channel;
};

static struct witness witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_NAME, "signal-witness"); /* out of the way of `killall mdriver` */
        dup2(ends[1], STDIN_FILENO);
        closefrom(STDOUT_FILENO);
        for (int number; read(STDIN_FILENO, &number, sizeof number) > 0;)
            (void)!write(STDIN_FILENO, &(bool){take_signal(number)}, sizeof(bool));
        _exit(0);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool witness_saw(struct witness witness, int number)
{
    bool saw = false;
    return send(witness.channel, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           read(witness.channel, &saw, sizeof saw) > 0 && saw;
}

static void witness_dismiss(struct witness witness)
{
    close(witness.channel);
    if (witness.pid > 0)
        waitpid(witness.pid, NULL, 0);
}

/* Negative if no signal came before the pastime was due again. */
static int await_signal(struct pastime pastime, long *pause, const sigset_t *all, siginfo_t *sent)
{
    enum { SHORTEST_PAUSE = 1000000, LONGEST_PAUSE = 100000000 }; /* nanoseconds */
    if (pastime.step(pastime.context))
        *pause = 0;
    else if (*pause < LONGEST_PAUSE)
        *pause += *pause / 4 + SHORTEST_PAUSE;
    return sigtimedwait(all, sent, &(struct timespec){.tv_nsec = *pause});
}

static void pass_on(const siginfo_t *sent, pid_t to)
{
    if (sent->si_code == SI_QUEUE)
        sigqueue(to, sent->si_signo, sent->si_value);
    else
        kill(to, sent->si_signo);
}

/* Returns once the child has ended, and leaves it to be reaped. */
static void relay_signals(pid_t child, struct witness witness, const sigset_t *all,
                          struct pastime pastime)
{
    bool asked_to_stop = false;
    for (long pause = 0;;) {
        siginfo_t change = {0}, sent = {0};
        if (waitid(P_PID, (id_t)child, &change, WEXITED | WNOWAIT | WNOHANG) != 0 || change.si_pid)
            break;
        /* The shell sees only mdriver. A debugger's SIGSTOP is none of its business. */
        if (waitid(P_PID, (id_t)child, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid &&
            (change.si_status != SIGSTOP || asked_to_stop || take_signal(SIGTSTP))) {
            suffer_signal(change.si_status);
            asked_to_stop = false;
        }
        int number = await_signal(pastime, &pause, all, &sent);
        /* mdriver's own writes can raise SIGXFSZ. */
        if (number < 0 || number == SIGCHLD || sent.si_pid == getpid())
            continue;
        asked_to_stop |= number == SIGTSTP;
        bool to_group = witness_saw(witness, number);
        if (!to_group || (getpgid(child) != getpgrp() && sent.si_pid != child))
            pass_on(&sent, sent.si_pid == child ? getppid() : child);
    }
}

struct short_text process_name_of(pid_t pid)
{
    struct short_text name = {""};
    char *path = text_format("/proc/%d/comm", pid);
    FILE *file = fopen(path, "re");
    if (file && fgets(name.text, sizeof name.text, file))
        name.text[strcspn(name.text, "\n")] = '\0';
    if (file)
        fclose(file);
    free(path);
    return name;
}

/* Returns -1 with errno set if the program could not be started. */
static pid_t start_program(char *const *argv, char *const *variables, const sigset_t *mask)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return -1;
    sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (char *const *variable = variables; *variable; variable++)
            putenv(*variable);
        signal(SIGCHLD, inherited);
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (getppid() == parent)
            execvp(argv[0], argv);
        (void)!write(report[1], &errno, sizeof errno);
        _exit(STATUS_CANNOT_RUN);
    }
    int cause = errno;
    close(report[1]);
    if (child > 0 && read(report[0], &cause, sizeof cause) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(report[0]);
    errno = cause;
    return child;
}

bool foreground_run(char *const *argv, char *const *variables, struct pastime pastime,
                    struct ending *ending, struct error *error)
{
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    struct witness witness = witness_start();
    *ending = (struct ending){.pid = start_program(argv, variables, &mask)};
    int cause = errno;
    if (ending->pid > 0)
        relay_signals(ending->pid, witness, &all, pastime);
    witness_dismiss(witness);
    if (ending->pid < 0)
        return fail(error,
                    (enum exit_status)(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN),
                    "cannot run %s: %s", argv[0], strerror(cause));
    ending->name = process_name_of(ending->pid);
    waitpid(ending->pid, &ending->status, 0);
    return true;
}

void foreground_allow_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    sigset_t interrupts;
    sigemptyset(&interrupts);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        take_signal(numbers[i]); /* it was for the program */
        sigaddset(&interrupts, numbers[i]);
    }
    sigprocmask(SIG_UNBLOCK, &interrupts, NULL);
}

static void end_by_fatal_signal(void)
{
    if (!fatal_signal)
        return;
    prctl(PR_SET_DUMPABLE, 0); /* the core file is the program's */
    suffer_signal(fatal_signal);
}

void foreground_prepare(void)
{
    atexit(end_by_fatal_signal);
}

int foreground_status(const struct ending *ending)
{
    if (WIFEXITED(ending->status))
        return WEXITSTATUS(ending->status);
    fatal_signal = WTERMSIG(ending->status);
    return 128 + fatal_signal;
}
