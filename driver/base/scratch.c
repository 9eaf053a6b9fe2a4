/* A janitor process reads chores from a socket, and does them when the socket closes. */
#include "driver/base/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/memory.h"
#include "driver/base/text.h"

/* One message. Only as much of it is sent as is filled in. */
struct chore {
    pid_t group; /* to watch; negated, to forget; 0 for a path */
    char path[PATH_MAX];
};

static int janitor_socket = -1;
static pid_t janitor, employer;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

/* A program that is just being killed can still add a file. */
static void remove_tree(const char *path)
{
    enum { TRIES = 10, PAUSE_MICROSECONDS = 10000 };
    for (int try = 0; try < TRIES && access(path, F_OK) == 0; try++) {
        if (try > 0)
            usleep(PAUSE_MICROSECONDS);
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
}

static _Noreturn void work_as_janitor(int channel)
{
    setsid();
    prctl(PR_SET_NAME, "janitor"); /* out of the way of `killall -9 mdriver` */
    dup2(channel, STDIN_FILENO);
    closefrom(STDOUT_FILENO);

    char **paths = NULL;
    pid_t *groups = NULL;
    size_t path_count = 0, group_count = 0;
    for (struct chore chore; read(STDIN_FILENO, &chore, sizeof chore) > 0;) {
        if (chore.group == 0)
            APPEND(paths, path_count, must(strdup(chore.path)));
        else if (chore.group > 0)
            APPEND(groups, group_count, chore.group);
        for (size_t i = 0; i < group_count; i++)
            if (groups[i] == -chore.group)
                groups[i] = groups[--group_count];
    }
    for (size_t i = 0; i < group_count; i++)
        kill(-groups[i], SIGKILL);
    for (size_t i = 0; i < path_count; i++)
        remove_tree(paths[i]);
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
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (janitor = fork()) < 0) {
        perror("mdriver: cannot start a process");
        exit(STATUS_LACKING);
    }
    if (janitor == 0)
        work_as_janitor(ends[0]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    janitor_socket = ends[1];
    employer = getpid();
    atexit(wait_for_janitor);
}

void scratch_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hire_janitor);
}

void scratch_watch_group(pid_t group)
{
    send(janitor_socket, &group, sizeof group, MSG_NOSIGNAL);
}

void scratch_forget_group(pid_t group)
{
    scratch_watch_group(-group);
}

/* The janitor hears of the path before it exists, so there is no moment at which it could stay. */
char *scratch_path_in(const char *folder)
{
    unsigned long long unique = 0;
    (void)!getrandom(&unique, sizeof unique, 0);
    char *path = text_format("%s/.mdriver-%016llx", folder, unique);
    struct chore chore = {0};
    size_t size = strlen(path) + 1;
    scratch_prepare();
    if (size <= sizeof chore.path) {
        memcpy(chore.path, path, size);
        send(janitor_socket, &chore, offsetof(struct chore, path) + size, MSG_NOSIGNAL);
    }
    return path;
}

char *scratch_folder(struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *absolute = realpath(parent, NULL), *folder = absolute ? scratch_path_in(absolute) : NULL;
    bool made = folder && mkdir(folder, 0700) == 0;
    if (!made) {
        fail(error, STATUS_LACKING, "cannot make a folder in %s: %s (set TMPDIR to another place)",
             parent, strerror(errno));
        free(folder);
    }
    free(absolute);
    return made ? folder : NULL;
}
