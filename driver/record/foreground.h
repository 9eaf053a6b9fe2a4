/* Runs a user's program so that it, the terminal and the shell behave as if mdriver were absent. */
#ifndef RECORD_FOREGROUND_H
#define RECORD_FOREGROUND_H

#include <sys/types.h>

#include "driver/base/error.h"
#include "driver/base/text.h"

/* As in a shell. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* The kernel's name for a process that has not been reaped; empty without /proc. */
struct short_text process_name_of(pid_t pid);

struct ending {
    pid_t pid;
    int status; /* as from waitpid */
    struct short_text name;
};

/* Work to do while the program runs. A step is short, and is true if it found something to do. */
struct pastime {
    bool (*step)(void *context);
    void *context;
};

/*
 * Runs argv, with each "NAME=VALUE" of `variables` (which ends in NULL) added to its environment,
 * until it ends. It has mdriver's descriptors and process group, and gets each signal once. Signals
 * stay blocked afterwards, so that a second Ctrl-C does not lose the results. False if it could not
 * be started.
 */
bool foreground_run(char *const *argv, char *const *variables, struct pastime pastime,
                    struct ending *ending, struct error *error);
/* Afterwards, for work that may wait for ever. */
void foreground_allow_interrupts(void);

/* Call before any scratch file is made, so that those are removed before a signal ends mdriver. */
void foreground_prepare(void);
/* The status for main to return. If a signal ended the program, it will end mdriver at exit. */
int foreground_status(const struct ending *ending);

#endif
