/* Applies the job's system call filters. Both functions do nothing if it has none. */
#ifndef WORKER_CONFINE_H
#define WORKER_CONFINE_H

#include <stdbool.h>

#include "driver/worker/protocol.h"

/* Afterwards the only file that can be opened is the job's library, once. */
void confine_before_load(const struct job *job, struct report *report);
/*
 * Afterwards no memory can be had but from memlib. An adapter reports its library's requests for
 * any other by name; without one, the system call that they lead to is the fault.
 */
void confine_after_load(const struct job *job, bool has_adapter);

#endif
