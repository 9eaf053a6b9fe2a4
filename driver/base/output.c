#include "driver/base/output.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/memory.h"
#include "driver/base/scratch.h"
#include "driver/base/text.h"

static bool fail_to_write(const char *path, struct error *error)
{
    bool machine = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return fail(error, machine ? STATUS_LACKING : STATUS_BAD_INPUT, "cannot write %s: %s",
                strcmp(path, "-") == 0 ? "standard output" : path, strerror(errno));
}

static char *draft_beside(const char *path)
{
    char *copy = must(strdup(path));
    char *draft = scratch_path_in(dirname(copy));
    free(copy);
    return draft;
}

bool output_is_descriptor(const char *path)
{
    return fnmatch("/@(dev/std*|dev/fd/*|proc/*/fd/*)", path, FNM_EXTMATCH) == 0;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    struct stat existing;
    bool standard = strcmp(path, "-") == 0;
    bool exists = !standard && stat(path, &existing) == 0;
    bool is_descriptor = output_is_descriptor(path);
    bool replaces = exists && S_ISREG(existing.st_mode) && !is_descriptor;
    /* Resolving a link keeps it a link. */
    char *resolved = replaces ? realpath(path, NULL) : NULL;
    *output = (struct output){.path = resolved ? resolved : must(strdup(path))};

    if (standard) {
        output->stream = stdout;
    } else if (exists && !replaces) {
        output->stream = fopen(path, is_descriptor ? "ae" : "we");
    } else if (!exists || access(path, W_OK) == 0) {
        output->draft = draft_beside(output->path);
        output->stream = fopen(output->draft, "wxe");
    }
    if (!output->stream) {
        fail_to_write(path, error);
        output_discard(output);
        return false;
    }
    if (replaces)
        fchmod(fileno(output->stream), existing.st_mode & 0777);
    return true;
}

bool output_commit(struct output *output, struct error *error)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (written && output->stream != stdout) {
        written = fclose(output->stream) == 0;
        output->stream = NULL;
    }
    written = written && (!output->draft || rename(output->draft, output->path) == 0);
    if (!written)
        fail_to_write(output->path, error);
    output_discard(output);
    return written;
}

void output_discard(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->draft)
        unlink(output->draft);
    free(output->draft);
    free(output->path);
    *output = (struct output){0};
}

bool output_write_file(const char *path, const void *bytes, size_t length, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    fwrite(bytes, 1, length, output.stream);
    return output_commit(&output, error);
}

bool output_make_folder(const char *path, struct error *error)
{
    char *partial = text_format("%s/", path);
    bool made = true;
    for (char *end = strchr(partial + 1, '/'); made && end; end = strchr(end + 1, '/')) {
        *end = '\0';
        made = mkdir(partial, 0777) == 0 || errno == EEXIST;
        *end = '/';
    }
    made = (made && access(partial, W_OK) == 0) || fail_to_write(path, error);
    free(partial);
    return made;
}
