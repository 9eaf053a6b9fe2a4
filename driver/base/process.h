/* Child processes: never through a shell, and none outlives the driver. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include <stddef.h>
#include <sys/types.h>

#include "driver/base/error.h"

/*
 * Call first in main. A closed pipe or a limit on file size becomes a write error, and a closed
 * standard descriptor is plugged, so that no file takes its place.
 */
void process_settle(void);

struct command {
    const char *const *argv;        /* ends in NULL; argv[0] is looked up on PATH */
    const char *const *environment; /* NULL: inherit */
    const char *folder;             /* NULL: stay here */
    bool interactive;               /* stays in the terminal's process group */
    /* Runs in the child just before exec; false (with errno) cancels the start. May be NULL. */
    bool (*prepare)(void *context);
    void *context;
};

/*
 * Starts the command in a process group of its own, with files[i] as its descriptor i (-1:
 * /dev/null) and no others. Returns -1 with errno set if it could not be started.
 */
pid_t process_start(const struct command *command, const int *files, int file_count);

struct captured {
    int status; /* as from waitpid; 0 is success */
    bool timed_out;
    char *out, *err; /* each ends in NUL */
    size_t out_length, err_length;
};

/*
 * Runs the command to its end, or kills it after `seconds`. Keeps the first `keep` bytes of each
 * stream. False, with errno set and nothing to release, if it could not be started.
 */
bool process_run(const struct command *command, double seconds, size_t keep,
                 struct captured *captured);
void captured_release(struct captured *captured);

#endif
