#include "driver/grade/roster.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/hash.h"
#include "driver/base/input.h"
#include "driver/base/text.h"
#include "reports/class.h"

enum { MOST_SUBMISSIONS = 10000 };
/* The compiler is given files from up to four levels below the source, which may be at four. */
enum { DEEPEST_SOURCE = 4, DEEPEST_FILE = 8 };
/* More than the compiler is given, so that no change to what it sees goes unnoticed. */
enum { LARGEST_FILE = 8 << 20 };

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool folder_is_among(const char *path, const char *const *others, size_t count)
{
    struct stat folder, other;
    if (stat(path, &folder) != 0)
        return false;
    for (size_t i = 0; i < count; i++)
        if (others[i] && stat(others[i], &other) == 0 && other.st_dev == folder.st_dev &&
            other.st_ino == folder.st_ino)
            return true;
    return false;
}

/* A folder with source files is a submission, whatever else was written there. */
static bool is_gradebook(const char *path)
{
    return class_is_in(path) && sources_fingerprint(path) == 0;
}

bool roster_read(struct roster *roster, const char *folder, const char *const *others,
                 size_t other_count, struct arena *arena, struct error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_bytes);
    if (count < 0)
        return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", folder, strerror(errno));
    *roster = (struct roster){arena_allocate(arena, (size_t)count, sizeof *roster->submissions), 0};
    for (int i = 0; i < count; i++) {
        const char *name = arena_format(arena, "%s", entries[i]->d_name);
        const char *path = arena_format(arena, "%s/%s", folder, name);
        struct stat status;
        if (stat(path, &status) != 0 ||
            (S_ISDIR(status.st_mode) && !folder_is_among(path, others, other_count) &&
             !is_gradebook(path)))
            roster->submissions[roster->count++] = (struct submission){
                .name = name, .folder = path, .file_stem = class_file_stem(name, arena)};
        else if (fnmatch("*.@(c|zip|tar|tgz|gz|xz|bz2|zst|7z|rar)", name,
                         FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            notice("mdriver: %s is not graded: a submission is a folder", path);
        free(entries[i]);
    }
    free(entries);
    if (roster->count > MOST_SUBMISSIONS)
        return fail(error, STATUS_BAD_INPUT, "more than %d submissions", MOST_SUBMISSIONS);
    return roster->count ||
           fail(error, STATUS_BAD_INPUT, "%s has no subfolders; each submission needs one", folder);
}

static FTS *open_tree(const char *path)
{
    return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                    NULL);
}

/*
 * The next .c or .h file or link that is not hidden or too deep, or folder that cannot be read; or
 * the root, if it is a file.
 */
static const FTSENT *next_source(FTS *tree, int deepest)
{
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        bool hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
        if (entry->fts_info == FTS_D && (hidden || entry->fts_level == deepest))
            fts_set(tree, entry, FTS_SKIP);
        else if (!hidden && (entry->fts_info == FTS_DNR ||
                             ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
                              (!entry->fts_level || fnmatch("*.[ch]", entry->fts_name, 0) == 0))))
            return entry;
    }
    return NULL;
}

static void close_tree(FTS *tree)
{
    if (tree)
        fts_close(tree);
}

static const char *below(const char *root, const char *path)
{
    size_t length = strlen(root);
    return path + length + strspn(path + length, "/");
}

/* Those of a folder's files are summed, so that their order does not matter. `path` may be NULL. */
static uint64_t file_fingerprint(const char *name, const char *path)
{
    size_t length = 0;
    char *text = path ? input_read_file(path, LARGEST_FILE, &length) : NULL;
    uint64_t hash =
        hash_bytes(hash_bytes(HASH_START, name, strlen(name) + 1), text, text ? length : 0);
    free(text);
    return hash;
}

uint64_t sources_fingerprint(const char *path)
{
    uint64_t sum = 0;
    FTS *tree = open_tree(path);
    for (const FTSENT *entry; (entry = next_source(tree, DEEPEST_FILE));)
        sum += file_fingerprint(below(path, entry->fts_path),
                                entry->fts_info == FTS_F ? entry->fts_path : NULL);
    close_tree(tree);
    return sum;
}

uint64_t headers_fingerprint(const char *folder)
{
    uint64_t sum = 0;
    FTS *tree = open_tree(folder);
    for (const FTSENT *entry; (entry = next_source(tree, 1));)
        if (text_ends_with(entry->fts_name, ".h"))
            sum += file_fingerprint(entry->fts_name, entry->fts_path);
    close_tree(tree);
    return sum;
}

static bool matches(const char *pattern, const char *name)
{
    return text_ends_with(name, ".c") && fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static void find_helpers(struct submission *submission, const char *const *patterns,
                         struct arena *arena)
{
    const char *source = basename(submission->source);
    const char *folder =
        arena_format(arena, "%.*s", (int)(source - submission->source), submission->source);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_bytes);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *const *pattern = patterns;
        while (*pattern && !matches(*pattern, name))
            pattern++;
        if (*pattern && strcmp(name, source) != 0)
            APPEND(submission->helpers, submission->helper_count,
                   arena_format(arena, "%s%s", folder, name));
        free(entries[i]);
    }
    free(entries);
    arena_adopt(arena, submission->helpers);
}

/* What was handed in instead, such as an archive or a file of another name. */
static const char *contents(const char *folder, struct arena *arena)
{
    enum { MOST_NAMED = 5 };
    const char *names = "";
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_bytes);
    for (int i = 0; i < count; i++) {
        if (i < MOST_NAMED)
            names = arena_format(arena, "%s%s%s", names, i ? ", " : " It holds ",
                                 (char *)arena_adopt(arena, text_printable(entries[i]->d_name)));
        free(entries[i]);
    }
    free(entries);
    return count > 0 ? arena_format(arena, "%s%s.", names, count > MOST_NAMED ? " and more" : "")
                     : "";
}

/* What a submission's folders hold of the file to grade. */
struct candidates {
    const char *best, *second; /* the shallowest two, or NULL */
    int best_level, second_level;
    const char *unreadable; /* why a folder could not be searched, or NULL */
};

static struct candidates find_candidates(const char *folder, const char *pattern,
                                         struct arena *arena)
{
    struct candidates found = {.best_level = INT_MAX, .second_level = INT_MAX};
    FTS *tree = open_tree(folder);
    for (const FTSENT *entry; (entry = next_source(tree, DEEPEST_SOURCE));) {
        if (entry->fts_info == FTS_DNR) {
            found.unreadable = strerror(entry->fts_errno);
        } else if (entry->fts_level < found.second_level && matches(pattern, entry->fts_name)) {
            const char *path = arena_format(arena, "%s", entry->fts_path);
            bool is_best = entry->fts_level < found.best_level;
            found.second = is_best ? found.best : path;
            found.second_level = is_best ? found.best_level : entry->fts_level;
            found.best = is_best ? path : found.best;
            found.best_level = is_best ? entry->fts_level : found.best_level;
        }
    }
    close_tree(tree);
    return found;
}

void submission_inspect(struct submission *submission, const char *const *patterns,
                        struct arena *arena)
{
    const char *folder = submission->folder;
    struct candidates found = find_candidates(folder, *patterns, arena);
    if (found.second && found.second_level == found.best_level) {
        submission->problem =
            arena_format(arena, "Both %s and %s could be the allocator. Hand in one of them.",
                         below(folder, found.best), below(folder, found.second));
    } else if (found.best) {
        submission->source = found.best;
        find_helpers(submission, patterns + 1, arena);
        if (found.second)
            submission->choice =
                arena_format(arena, "%s was graded, and not %s, which lies deeper",
                             below(folder, found.best), below(folder, found.second));
    } else if (found.unreadable) {
        submission->problem =
            arena_format(arena, "The submission could not be read: %s.", found.unreadable);
        notice("mdriver: cannot read all of %s: %s", folder, found.unreadable);
    } else {
        submission->problem =
            arena_format(arena, CLASS_MISSING "%s.%s", *patterns, contents(folder, arena));
    }
    submission->fingerprint = sources_fingerprint(folder);
    if (!found.best)
        submission->fingerprint =
            hash_bytes(submission->fingerprint, submission->problem, strlen(submission->problem));
}
