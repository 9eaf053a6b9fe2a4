/* Runs a command with a library preloaded, and lists the journals that its processes left. */
#ifndef RECORD_LAUNCH_H
#define RECORD_LAUNCH_H

#include "driver/base/memory.h"
#include "driver/record/foreground.h"

struct journal {
    const char *path, *program;
};

/* Its images in order; there is at least one. */
struct launched_process {
    const struct journal *journals;
    size_t journal_count;
    pid_t pid;
};

struct launch_request {
    char *const *argv;
    const char *library;         /* relative to the build folder */
    const char *folder_variable; /* from shared.h */
    char *const *settings;       /* more "NAME=VALUE" for the library, ending in NULL; or NULL */
    /* A pastime's step, given the command's images so far; or NULL. */
    bool (*follow)(void *context, const struct launched_process *command);
    void *context;
};

struct launch {
    struct ending ending;
    const struct launched_process *command; /* NULL if it never loaded the library */
    const struct launched_process *others;  /* oldest first */
    size_t other_count;
    const char *folder;
    char *folder_setting; /* "VARIABLE=folder", which all its processes inherit */
    int journal_errno;    /* why some journal is missing or cut short, or 0 */
};

/* False if the command could not be started. The journals last until mdriver ends. */
bool launch_run(const struct launch_request *request, struct arena *arena, struct launch *launch,
                struct error *error);
/*
 * False, with the cause, if a journal is cut short or the command never loaded the library. Warns
 * of other calls that may have been missed.
 */
bool launch_was_followed(const struct launch *launch, struct error *error);
/* The program's status, or else that of `failure`, which is printed. `failure` may be NULL. */
int launch_status(const struct launch *launch, const struct error *failure);

/* The last program that the process ran. */
static inline const char *launched_program(const struct launched_process *process)
{
    return process->journals[process->journal_count - 1].program;
}

#endif
