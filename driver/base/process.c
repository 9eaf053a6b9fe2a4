#include "driver/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/clock.h"
#include "driver/base/memory.h"
#include "driver/base/scratch.h"

enum { MOST_FILES = 16, SUSPENDED_SECONDS = 1 };

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

void process_settle(void)
{
    /* Unlike SIG_IGN, a handler does not survive exec. */
    static const int write_errors[] = {SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(write_errors); i++)
        if (signal(write_errors[i], do_nothing) == SIG_IGN)
            signal(write_errors[i], SIG_IGN);
    /* Each is opened the wrong way round, so that using it still fails. */
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0)
            open("/dev/null", (file == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

/* Moves files[i] to descriptor i, and *report to the next one. Closes the rest. */
static bool arrange_files(const int *files, int count, int *report)
{
    int copies[MOST_FILES + 1];
    for (int i = 0; i <= count; i++) {
        int file = i == count ? *report : files[i];
        copies[i] = fcntl(file < 0 ? open("/dev/null", O_RDWR) : file, F_DUPFD, count + 1);
        if (copies[i] < 0)
            return false;
    }
    for (int i = 0; i <= count; i++)
        dup3(copies[i], i, i == count ? O_CLOEXEC : 0);
    *report = count;
    closefrom(count + 1);
    return true;
}

static _Noreturn void become(const struct command *command, const int *files, int count, int report,
                             pid_t parent, bool watched)
{
    if (!command->interactive)
        setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* The signal above reaches only this process, and not the programs that it starts. */
    if (watched)
        scratch_watch_group(getpid());
    if (getppid() == parent && arrange_files(files, count, &report) &&
        (!command->folder || chdir(command->folder) == 0) &&
        (!command->prepare || command->prepare(command->context)))
        execvpe(command->argv[0], (char *const *)command->argv,
                command->environment ? (char *const *)command->environment : environ);
    int cause = errno;
    (void)!write(report, &cause, sizeof cause);
    _exit(127);
}

/* The group's number cannot be reused before its leader is reaped. */
static int reap(pid_t child, bool watched)
{
    int status = 0;
    if (watched) {
        waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT);
        kill(-child, SIGKILL);
        scratch_forget_group(child);
    }
    waitpid(child, &status, 0);
    return status;
}

static pid_t start(const struct command *command, const int *files, int file_count, bool watched)
{
    int report[2];
    if (file_count > MOST_FILES || pipe2(report, O_CLOEXEC) != 0)
        return -1;
    /* Were it ignored, as a caller can leave it, every child would seem to succeed. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child == 0)
        become(command, files, file_count, report[1], parent, watched);
    int cause = errno;
    close(report[1]);
    if (child > 0 && read(report[0], &cause, sizeof cause) > 0) {
        reap(child, watched);
        child = -1;
    }
    close(report[0]);
    errno = cause;
    return child;
}

pid_t process_start(const struct command *command, const int *files, int file_count)
{
    return start(command, files, file_count, false);
}

/* Reads both pipes to their ends. False if time ran out; time spent suspended does not count. */
static bool drain(struct pollfd pipes[2], FILE *sinks[2], size_t keep, double seconds)
{
    size_t kept[2] = {0};
    double before = monotonic_seconds();
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        double now = monotonic_seconds();
        seconds -= now - before < SUSPENDED_SECONDS ? now - before : 0;
        before = now;
        if (seconds < 0)
            return false;
        if (poll(pipes, 2, 100) <= 0)
            continue;
        for (int i = 0; i < 2; i++) {
            char buffer[65536];
            if (!pipes[i].revents)
                continue;
            ssize_t length = read(pipes[i].fd, buffer, sizeof buffer);
            size_t room = keep - kept[i];
            if (length > 0)
                kept[i] +=
                    fwrite(buffer, 1, (size_t)length < room ? (size_t)length : room, sinks[i]);
            else
                pipes[i].fd = -1;
        }
    }
    return true;
}

bool process_run(const struct command *command, double seconds, size_t keep,
                 struct captured *captured)
{
    int out[2] = {-1, -1}, err[2] = {-1, -1};
    pid_t child = -1;
    *captured = (struct captured){0};
    scratch_prepare();
    if (pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0)
        child = start(command, (int[]){-1, out[1], err[1]}, 3, true);
    int cause = errno;
    close(out[1]);
    close(err[1]);
    if (child > 0) {
        FILE *sinks[] = {memory_stream(&captured->out, &captured->out_length),
                         memory_stream(&captured->err, &captured->err_length)};
        struct pollfd pipes[] = {{.fd = out[0], .events = POLLIN},
                                 {.fd = err[0], .events = POLLIN}};
        captured->timed_out = !drain(pipes, sinks, keep, seconds);
        if (captured->timed_out)
            kill(-child, SIGKILL);
        captured->status = reap(child, true);
        fclose(sinks[0]);
        fclose(sinks[1]);
    }
    close(out[0]);
    close(err[0]);
    errno = cause;
    return child > 0;
}

void captured_release(struct captured *captured)
{
    free(captured->out);
    free(captured->err);
    *captured = (struct captured){0};
}
