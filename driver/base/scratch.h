/* Temporary files that go away however the driver ends, SIGKILL included. */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include "driver/base/error.h"

/* Has `path`, a file or a whole folder, removed when this process ends. */
void scratch_remove_at_exit(const char *path);
/* A new private folder under $TMPDIR: a malloc'd absolute path, or NULL. */
char *scratch_folder(struct error *error);

#endif
