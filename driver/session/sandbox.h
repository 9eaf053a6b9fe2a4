/* The system call filters that confine a user's code. The worker installs them on itself. */
#ifndef SESSION_SANDBOX_H
#define SESSION_SANDBOX_H

#include <stdbool.h>
#include <sys/types.h>

#include "driver/worker/protocol.h"

bool sandbox_available(void);
/* Fills in the job's two filters. Safe to call from several threads. */
bool sandbox_build(struct job *job, pid_t worker, bool m32);
/* Malloc'd, or NULL if there is no such call. */
char *sandbox_call_name(int number, bool m32);

#endif
