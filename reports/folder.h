/*
 * A folder of generated files that replaces an earlier one. Files are drafted out of sight and
 * then moved in, so a failure keeps what was there. A manifest tells our files from the user's.
 */
#ifndef REPORTS_FOLDER_H
#define REPORTS_FOLDER_H

#include <stdint.h>

#include "driver/base/error.h"
#include "reports/plot.h"

struct folder {
    struct arena *arena;
    const char *path, *draft;
    struct folder_file *files;
    size_t file_count;
    bool failed;        /* a draft could not be written; later calls do nothing */
    struct error error; /* why */
};

/* Did the last commit to the folder at `path` hold this file? */
bool folder_lists(const char *path, const char *name);
/* Makes the folder if need be. Whatever happens, finish with folder_commit. */
void folder_open(struct folder *folder, struct arena *arena, const char *path);
/* `name` may start with one subfolder. */
void folder_put(struct folder *folder, const char *name, struct bytes content);
/*
 * Puts each plot's script and data, draws it, and puts its images. False only if gnuplot is
 * missing or fails, which leaves the folder usable. NULL plots are passed over.
 */
bool folder_put_plots(struct folder *folder, struct plot *const *plots, size_t count, bool png,
                      struct error *error);
/*
 * Moves the files in and removes those of the last commit that are now stale. A file that the
 * user made or changed is never lost: if it is in the way, it is renamed to NAME.~N~.
 */
bool folder_commit(struct folder *folder, struct error *error);

#endif
