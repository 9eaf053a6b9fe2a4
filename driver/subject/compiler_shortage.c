/* A source can make the compiler say anything, so the machine has to bear the message out. */
#include "driver/subject/compiler_shortage.h"

#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

/* What a confined compiler gets, and so what any source may need. */
enum { ENOUGH_DISK = 16 << 20, ENOUGH_MEMORY = 512 << 20, ENOUGH_FILES = 16 };

static bool is_below(int resource, rlim_t enough)
{
    struct rlimit limit;
    return getrlimit((__rlimit_resource_t)resource, &limit) == 0 && limit.rlim_cur < enough;
}

static bool is_nearly_full(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && ((uint64_t)disk.f_bavail * disk.f_frsize < ENOUGH_DISK ||
                                           (disk.f_files && disk.f_favail < ENOUGH_FILES));
}

/* A source's own errors have a place, as in "mm.c:3:1: error: ". */
static bool blames_source(const char *messages)
{
    for (const char *at = messages; (at = strstr(at, ": error: ")); at++)
        if (at > messages && at[-1] >= '0' && at[-1] <= '9')
            return true;
    return strstr(messages, "undefined reference") || strstr(messages, "multiple definition");
}

bool compiler_had_enough(const char *messages, const char *scratch, struct error *error)
{
    const char *remedy = NULL;
    if (strstr(messages, "No space left on device") && is_nearly_full(scratch))
        remedy = "set TMPDIR to a place with more room";
    else if (strcasestr(messages, "File size limit") || strstr(messages, "File too large"))
        remedy = is_below(RLIMIT_FSIZE, ENOUGH_DISK) ? "raise `ulimit -f`" : NULL;
    else if (blames_source(messages))
        return true;
    else if (is_below(RLIMIT_AS, ENOUGH_MEMORY) || is_below(RLIMIT_DATA, ENOUGH_MEMORY))
        remedy = "raise `ulimit -v` or `ulimit -d`";
    return !remedy || fail(error, STATUS_LACKING, "the compiler ran out of room: %s\n%.*s", remedy,
                           (int)strcspn(messages, "\n"), messages);
}
