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

enum { MOST_FILES = 16 };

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
                             pid_t parent)
{
    if (!command->interactive)
        setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    if (getppid() == parent && arrange_files(files, count, &report) &&
        (!command->folder || chdir(command->folder) == 0) &&
        (!command->prepare || command->prepare(command->context)))
        execvpe(command->argv[0], (char *const *)command->argv,
                command->environment ? (char *const *)command->environment : environ);
    int cause = errno;
    (void)!write(report, &cause, sizeof cause);
    _exit(127);
}

pid_t process_start(const struct command *command, const int *files, int file_count)
{
    int report[2];
    if (file_count > MOST_FILES || pipe2(report, O_CLOEXEC) != 0)
        return -1;
    pid_t parent = getpid(), child = fork();
    if (child == 0)
        become(command, files, file_count, report[1], parent);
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

/* Reads both pipes to their ends. False if the deadline came first. */
static bool drain(struct pollfd pipes[2], FILE *sinks[2], size_t keep, double deadline)
{
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        if (monotonic_seconds() > deadline)
            return false;
        if (poll(pipes, 2, 100) <= 0)
            continue;
        for (int i = 0; i < 2; i++) {
            char buffer[65536];
            if (!pipes[i].revents)
                continue;
            ssize_t length = read(pipes[i].fd, buffer, sizeof buffer);
            size_t room = keep - (size_t)ftell(sinks[i]);
            if (length > 0)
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
    if (pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0)
        child = process_start(command, (int[]){-1, out[1], err[1]}, 3);
    int cause = errno;
    close(out[1]);
    close(err[1]);
    if (child > 0) {
        FILE *sinks[] = {must(open_memstream(&captured->out, &captured->out_length)),
                         must(open_memstream(&captured->err, &captured->err_length))};
        struct pollfd pipes[] = {{.fd = out[0], .events = POLLIN},
                                 {.fd = err[0], .events = POLLIN}};
        captured->timed_out = !drain(pipes, sinks, keep, monotonic_seconds() + seconds);
        if (captured->timed_out)
            kill(-child, SIGKILL);
        waitpid(child, &captured->status, 0);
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
