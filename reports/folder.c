#include "reports/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/hash.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/base/scratch.h"
#include "reports/gnuplot.h"

/* A line for each file: its hash in hexadecimal, a space, and its name. */
static const char manifest_name[] = ".mdriver-files";
enum { LARGEST_MANIFEST = 16 << 20, HASH_DIGITS = 16 };

struct folder_file {
    const char *name;
    uint64_t hash;
};

/* 0 for anything but a readable, regular file. */
static uint64_t hash_file(const char *path)
{
    struct stat status;
    FILE *in = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!in)
        return 0;
    char buffer[1 << 16];
    uint64_t hash = HASH_START;
    for (size_t length; (length = fread(buffer, 1, sizeof buffer, in)) > 0;)
        hash = hash_bytes(hash, buffer, length);
    fclose(in);
    return hash;
}

static char *inside(const struct folder *folder, const char *parent, const char *name)
{
    return arena_format(folder->arena, "%s/%s", parent, name);
}

/* The subfolder of `parent` that holds `name`, which may be `parent` itself. */
static char *holder(const struct folder *folder, const char *parent, const char *name)
{
    char *path = inside(folder, parent, name);
    *strrchr(path, '/') = '\0';
    return path;
}

static void fail_on(struct folder *folder, const char *name)
{
    if (!folder->failed)
        fail(&folder->error,
             errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? STATUS_LACKING
                                                                  : STATUS_BAD_INPUT,
             "cannot write %s/%s: %s", folder->path, name, strerror(errno));
    folder->failed = true;
}

void folder_open(struct folder *folder, struct arena *arena, const char *path)
{
    *folder = (struct folder){.arena = arena, .path = path};
    if (!*path)
        folder->failed = !fail(&folder->error, STATUS_BAD_INPUT, "the folder's name is empty");
    else
        folder->failed = !output_make_folder(path, &folder->error);
    folder->draft = arena_adopt(arena, scratch_path_in(path));
    if (!folder->failed && mkdir(folder->draft, 0700) != 0)
        fail_on(folder, "");
}

static void write_draft(struct folder *folder, const char *name, struct bytes content)
{
    if (folder->failed)
        return;
    mkdir(holder(folder, folder->draft, name), 0777);
    FILE *out = fopen(inside(folder, folder->draft, name), "we");
    if (!out || fwrite(content.start, 1, content.length, out) != content.length)
        fail_on(folder, name);
    if (out && fclose(out) != 0)
        fail_on(folder, name);
}

void folder_put(struct folder *folder, const char *name, struct bytes content)
{
    write_draft(folder, name, content);
    APPEND(folder->files, folder->file_count,
           (struct folder_file){name, hash_bytes(HASH_START, content.start, content.length)});
}

static void put_part(struct folder *folder, const char *subfolder, const struct plot *plot,
                     const char *extension, struct bytes content)
{
    if (content.start)
        folder_put(folder, arena_format(folder->arena, "%s%s.%s", subfolder, plot->name, extension),
                   content);
}

bool folder_put_plots(struct folder *folder, struct plot *const *plots, size_t count, bool png,
                      struct error *error)
{
    struct plot **present = arena_allocate(folder->arena, count, sizeof(void *));
    size_t present_count = 0;
    folder_put(folder, "gnuplot/style.gp", (struct bytes){(char *)plot_style, strlen(plot_style)});
    for (size_t i = 0; i < count; i++) {
        if (!plots[i])
            continue;
        present[present_count++] = plots[i];
        put_part(folder, "gnuplot/", plots[i], "gp", plots[i]->script);
        put_part(folder, "gnuplot/", plots[i], "dat", plots[i]->data);
    }
    if (folder->failed)
        return true;
    bool drawn =
        gnuplot_draw(inside(folder, folder->draft, "gnuplot"), present, present_count, png, error);
    for (size_t i = 0; i < present_count; i++) {
        put_part(folder, present[i]->folder, present[i], "svg", present[i]->svg);
        put_part(folder, present[i]->folder, present[i], "png", present[i]->png);
    }
    return drawn;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct folder_file *)left)->name,
                  ((const struct folder_file *)right)->name);
}

static const struct folder_file *find(const struct folder_file *files, size_t count,
                                      const char *name)
{
    return count ? bsearch(&(struct folder_file){name, 0}, files, count, sizeof *files, by_name)
                 : NULL;
}

/* The files of the last commit, sorted as it left them. Release the array with free(). */
static struct folder_file *read_manifest(const struct folder *folder, size_t *count)
{
    struct folder_file *files = NULL;
    size_t length;
    char *text =
        input_read_file(inside(folder, folder->path, manifest_name), LARGEST_MANIFEST, &length);
    *count = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));) {
        char *name;
        uint64_t hash = strtoull(line, &name, 16);
        if (hash && name == line + HASH_DIGITS && *name == ' ' && !strstr(name, "../"))
            APPEND(files, *count,
                   (struct folder_file){arena_format(folder->arena, "%s", name + 1), hash});
    }
    free(text);
    return files;
}

bool folder_lists(const char *path, const char *name)
{
    struct arena arena = {0};
    size_t count;
    struct folder_file *files =
        read_manifest(&(struct folder){.arena = &arena, .path = path}, &count);
    bool listed = find(files, count, name);
    free(files);
    arena_release(&arena);
    return listed;
}

static void draft_manifest(struct folder *folder)
{
    struct bytes text;
    FILE *out = memory_stream(&text.start, &text.length);
    for (size_t i = 0; i < folder->file_count; i++)
        if (!strpbrk(folder->files[i].name, "\r\n"))
            fprintf(out, "%016" PRIx64 " %s\n", folder->files[i].hash, folder->files[i].name);
    fclose(out);
    write_draft(folder, manifest_name, text);
    free(text.start);
}

static bool set_aside(const struct folder *folder, const char *path)
{
    struct stat status;
    const char *backup;
    int number = 1;
    do
        backup = arena_format(folder->arena, "%s.~%d~", path, number++);
    while (lstat(backup, &status) == 0);
    if (rename(path, backup) != 0)
        return false;
    notice("mdriver: %s is not as mdriver wrote it, so it is kept as %s", path, backup);
    return true;
}

static void move_in(struct folder *folder, const struct folder_file *file,
                    const struct folder_file *earlier)
{
    const char *path = inside(folder, folder->path, file->name);
    struct stat status;
    uint64_t hash = hash_file(path);
    if (hash == file->hash)
        return;
    bool in_the_way = lstat(path, &status) == 0 && !(earlier && earlier->hash == hash);
    if ((in_the_way && !set_aside(folder, path)) ||
        rename(inside(folder, folder->draft, file->name), path) != 0)
        fail_on(folder, file->name);
}

static void replace_files(struct folder *folder)
{
    size_t earlier_count;
    struct folder_file *earlier = read_manifest(folder, &earlier_count);
    for (size_t i = 0; i < folder->file_count && !folder->failed; i++)
        move_in(folder, &folder->files[i], find(earlier, earlier_count, folder->files[i].name));
    if (!folder->failed && rename(inside(folder, folder->draft, manifest_name),
                                  inside(folder, folder->path, manifest_name)) != 0)
        fail_on(folder, manifest_name);
    for (size_t i = 0; i < earlier_count && !folder->failed; i++) {
        const char *path = inside(folder, folder->path, earlier[i].name);
        if (!find(folder->files, folder->file_count, earlier[i].name) &&
            hash_file(path) == earlier[i].hash && unlink(path) == 0)
            rmdir(holder(folder, folder->path, earlier[i].name));
    }
    free(earlier);
}

bool folder_commit(struct folder *folder, struct error *error)
{
    if (folder->file_count > 0)
        qsort(folder->files, folder->file_count, sizeof *folder->files, by_name);
    draft_manifest(folder);
    /* Two runs that share a folder take turns. */
    int lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    /* Subfolders come first: they are all that is still likely to fail. */
    const char *made = folder->path;
    for (size_t i = 0; i < folder->file_count && !folder->failed; i++) {
        const char *subfolder = holder(folder, folder->path, folder->files[i].name);
        folder->failed =
            strcmp(subfolder, made) != 0 && !output_make_folder(subfolder, &folder->error);
        made = subfolder;
    }
    if (!folder->failed)
        replace_files(folder);
    close(lock);
    free(folder->files);
    if (folder->failed)
        *error = folder->error;
    return !folder->failed;
}
