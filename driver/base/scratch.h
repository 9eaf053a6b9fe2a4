/* Temporary files and helper programs that go away however the driver ends, SIGKILL included. */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include <sys/types.h>

#include "driver/base/error.h"

/* An unused, malloc'd path in `folder`. A file or folder made there is removed at the end. */
char *scratch_path_in(const char *folder);
/* A new private folder under $TMPDIR: a malloc'd absolute path, or NULL. */
char *scratch_folder(struct error *error);

/* Call before a fork whose child is to call scratch_watch_group. */
void scratch_prepare(void);
/* Has a process group killed at the end, unless it is forgotten first. Safe after a fork. */
void scratch_watch_group(pid_t group);
void scratch_forget_group(pid_t group);

#endif
