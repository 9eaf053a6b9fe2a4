/* A janitor process reads paths from a socket, and removes them when the socket closes. */
#include "driver/base/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/memory.h"
#include "driver/base/text.h"

static int janitor_socket = -1;
static pid_t janitor, employer;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static _Noreturn void work_as_janitor(int channel)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    dup2(channel, STDIN_FILENO);
    closefrom(STDOUT_FILENO);

    FILE *requests = must(fdopen(STDIN_FILENO, "r"));
    char **paths = NULL, *path = NULL;
    size_t count = 0, capacity = 0;
    while (getdelim(&path, &capacity, '\0', requests) > 0)
        APPEND(paths, count, must(strdup(path)));
    for (size_t i = 0; i < count; i++)
        nftw(paths[i], remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    _exit(0);
}

static void wait_for_janitor(void)
{
    if (getpid() != employer)
        return;
    shutdown(janitor_socket, SHUT_WR);
    waitpid(janitor, NULL, 0);
}

static void hire_janitor(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (janitor = fork()) < 0) {
        perror("mdriver: cannot start a process");
        exit(STATUS_LACKING);
    }
    if (janitor == 0)
        work_as_janitor(ends[0]);
    close(ends[0]);
    janitor_socket = ends[1];
    employer = getpid();
    atexit(wait_for_janitor);
}

void scratch_remove_at_exit(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hire_janitor);
    send(janitor_socket, path, strlen(path) + 1, MSG_NOSIGNAL);
}

char *scratch_folder(struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *pattern = text_format("%s/mdriver-XXXXXX", parent);
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (folder)
        scratch_remove_at_exit(folder);
    else
        fail(error, STATUS_LACKING, "cannot make a folder in %s: %s (set TMPDIR to another place)",
             parent, strerror(errno));
    free(pattern);
    return folder;
}
