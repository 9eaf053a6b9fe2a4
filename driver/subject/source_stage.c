/*
 *   scratch/submission/  only if untrusted: plain files from the submission, and the instructor's
 *   scratch/headers/     the user's headers, if any has to change or be replaced
 *   scratch/unit-N/      a source file, behind a #line that names the original; and its own
 *                        headers, if it is from another folder than the first
 */
#include "driver/subject/source_stage.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/base/scratch.h"
#include "driver/base/text.h"
#include "driver/subject/c_lexer.h"

enum { MOST_FILES = 500, MOST_BYTES = 16 << 20, DEEPEST_FOLDER = 3 };

struct copier {
    struct stage *stage;
    struct error *error;
    size_t files, bytes;
};

const char *folder_of(const char *path, struct arena *arena)
{
    return dirname(arena_format(arena, "%s", path));
}

static const char *name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *join(const struct stage *stage, const char *folder, const char *name)
{
    return arena_format(stage->arena, "%s/%s", strcmp(folder, "/") ? folder : "", name);
}

static const char *unit_folder(const struct stage *stage, size_t unit)
{
    return arena_format(stage->arena, "%s/unit-%zu", stage->scratch, unit);
}

static bool write_bytes(const struct stage *stage, const char *path, const char *bytes,
                        size_t length, struct error *error)
{
    return output_make_folder(folder_of(path, stage->arena), error) &&
           output_write_file(path, bytes, length, error);
}

const char *stage_without_paths(const struct stage *stage, const char *text)
{
    char *plain = arena_format(stage->arena, "%s", text), *to = plain;
    size_t length = strlen(stage->scratch);
    for (const char *from = text; (*to = *from);) {
        int folder = 0;
        if (strncmp(from, stage->scratch, length) == 0)
            sscanf(from + length, "/unit-%*[0-9]/%n", &folder);
        from += folder ? length + (size_t)folder : 1;
        to += !folder;
    }
    return plain;
}

bool stage_write(const struct stage *stage, const char *name, const char *text, struct error *error)
{
    return write_bytes(stage, join(stage, stage->scratch, name), text, strlen(text), error);
}

/* Malloc'd and without a byte order mark; or NULL, with the stage rejected. */
static char *read_source(struct stage *stage, const char *path, const char *shown, size_t *length)
{
    char *text = input_read_file(path, LARGEST_SOURCE, length);
    if (!text) {
        const char *cause = errno == EFBIG    ? "it is larger than 4 MiB"
                            : errno == EINVAL ? "it is not a regular file"
                                              : strerror(errno);
        stage->rejected = arena_format(stage->arena, "cannot read %s: %s", shown, cause);
    } else if (is_utf16(text, *length)) {
        stage->rejected = arena_format(stage->arena, "%s:1: " UTF16_ADVICE, shown);
        free(text);
        return NULL;
    } else {
        size_t mark = byte_order_mark_length(text, *length);
        *length -= mark;
        memmove(text, text + mark, *length + 1);
    }
    return text;
}

static bool is_overridden(const struct stage *stage, struct c_token name)
{
    for (size_t i = 0; i < stage->macro_count; i++)
        if (c_token_is(name, stage->macros[i].name))
            return name.start[name.length] != '(';
    return false;
}

/* Renaming a #define, unlike removing it, works however many lines it runs over. */
static void write_with_overrides(const struct stage *stage, FILE *out, const char *text,
                                 size_t length)
{
    const char *written = text;
    for (struct c_token token = c_first_token(text); stage->macro_count && token.kind != C_END;
         token = c_next_token(token)) {
        struct c_token name = c_directive_name(token, "define");
        if (name.kind != C_WORD)
            name = c_directive_name(token, "undef");
        if (name.kind == C_WORD && is_overridden(stage, name)) {
            fwrite(written, 1, (size_t)(name.start - written), out);
            fputs("MDRIVER_REPLACED_", out);
            written = name.start;
        }
    }
    fwrite(written, 1, length - (size_t)(written - text), out);
}

/* `shown` is the file's name in messages, and its path from where the compiler runs. */
static bool copy_for_compiler(struct stage *stage, const char *shown, const char *to,
                              const char *ending, struct error *error)
{
    size_t length, copy_length;
    char *text =
        read_source(stage, stage->jail ? join(stage, stage->jail, shown) : shown, shown, &length);
    if (!text)
        return true;
    char *copy;
    FILE *out = memory_stream(&copy, &copy_length);
    fputs("#line 1 \"", out);
    for (const char *at = shown; *at; at++)
        fprintf(out, strchr("\"\\\n\r?", *at) ? "\\%03o" : "%c", (unsigned char)*at);
    fputs("\"\n", out);
    write_with_overrides(stage, out, text, length);
    fputs(ending, out);
    fclose(out);
    bool written = write_bytes(stage, to, copy, copy_length, error);
    free(copy);
    free(text);
    return written;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static struct words list_folder(const struct stage *stage, const char *folder)
{
    struct words names = {.arena = stage->arena};
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    for (int i = 0; i < count; i++) {
        words_add(&names, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return names;
}

static bool copy_plain(struct copier *copier, const char *from, const char *to, bool is_needed)
{
    struct stage *stage = copier->stage;
    size_t length;
    char *text = read_source(stage, from, name_of(from), &length);
    if (!text) {
        /* If a file that cannot be read is needed after all, the compiler will miss it. */
        stage->rejected = is_needed ? stage->rejected : NULL;
        return true;
    }
    /* What is needed is the instructor's, or has been counted with its folder. */
    copier->bytes += is_needed ? 0 : length;
    copier->files += !is_needed;
    if (copier->files > MOST_FILES || copier->bytes > MOST_BYTES)
        stage->rejected = "the submission has more than 500 source files, or 16 MiB of them";
    bool written = write_bytes(stage, to, text, length, copier->error);
    free(text);
    return written;
}

/* Links are not followed, and a config.h is left behind. */
static bool copy_submission(struct copier *copier, const char *from, const char *to, int depth)
{
    struct stage *stage = copier->stage;
    struct words names = list_folder(stage, from);
    bool copied = true;
    for (size_t i = 0; i < names.count && copied && !stage->rejected; i++) {
        const char *name = names.list[i], *path = join(stage, from, name);
        struct stat status;
        if (lstat(path, &status) != 0 || strcmp(name, "config.h") == 0)
            continue;
        if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER)
            copied = copy_submission(copier, path, join(stage, to, name), depth + 1);
        else if (S_ISREG(status.st_mode) &&
                 (text_ends_with(name, ".h") || text_ends_with(name, ".c")))
            copied = copy_plain(copier, path, join(stage, to, name), false);
    }
    return copied;
}

/* `folder` may be NULL. */
static bool copy_instructors_headers(struct copier *copier, const char *folder, const char *to,
                                     bool replace)
{
    struct stage *stage = copier->stage;
    struct words names = folder ? list_folder(stage, folder) : (struct words){0};
    bool copied = true;
    for (size_t i = 0; i < names.count && copied && !stage->rejected; i++) {
        const char *name = names.list[i], *copy = join(stage, to, name);
        if (text_ends_with(name, ".h") && (replace || access(copy, F_OK) != 0))
            copied = copy_plain(copier, join(stage, folder, name), copy, true);
    }
    return copied;
}

/* A source of the instructor's gets its own headers. The submission gets those that it lacks. */
static bool copy_headers_beside(struct copier *copier, const char *home, size_t unit)
{
    const struct stage *stage = copier->stage;
    return copy_instructors_headers(copier, home, unit_folder(stage, unit), true) &&
           copy_instructors_headers(copier, stage->options->headers, unit_folder(stage, unit),
                                    true) &&
           copy_instructors_headers(copier, home, stage->jail, false);
}

static bool fill_jail(struct stage *stage, const struct words *sources, struct error *error)
{
    struct copier copier = {.stage = stage, .error = error};
    const char *folder = folder_of(stage->source, stage->arena);
    stage->jail = join(stage, stage->scratch, "submission");
    bool copied = copy_submission(&copier, folder, stage->jail, 0);
    for (size_t i = 0; i < sources->count && copied && !stage->rejected; i++) {
        const char *source = sources->list[i], *home = folder_of(source, stage->arena);
        struct stat status;
        if (strcmp(home, folder) != 0)
            copied = copy_headers_beside(&copier, home, i);
        else if (lstat(source, &status) == 0 && S_ISLNK(status.st_mode))
            stage->rejected = arena_format(stage->arena, "%s is a link; hand in the file itself",
                                           name_of(source));
        if (copied && !stage->rejected)
            copied = copy_plain(&copier, source, join(stage, stage->jail, name_of(source)), true);
    }
    return copied && copy_instructors_headers(&copier, stage->options->headers, stage->jail, true);
}

/* With all of them in one folder, a header that includes another finds the right copy too. */
static bool copy_headers(struct stage *stage, const char *folder, const char *to,
                         struct error *error)
{
    struct words names = list_folder(stage, stage->jail ? stage->jail : folder);
    const char *rejected = stage->rejected;
    bool copied = true;
    for (size_t i = 0; i < names.count && copied; i++)
        if (text_ends_with(names.list[i], ".h"))
            copied = copy_for_compiler(stage, join(stage, folder, names.list[i]),
                                       join(stage, to, names.list[i]), "", error);
    /* If an unreadable header is needed, the compiler will say so. */
    stage->rejected = rejected;
    return copied;
}

/* The headers in `folder`, but those of --headers in place of any with the same name. */
static bool copy_chosen_headers(struct stage *stage, const char *folder, const char *to,
                                struct error *error)
{
    const char *headers = stage->jail ? NULL : stage->options->headers;
    return copy_headers(stage, folder, to, error) &&
           (!headers || copy_headers(stage, headers, to, error));
}

static bool arrange_headers(struct stage *stage, const struct words *sources, struct error *error)
{
    static const char *const fallbacks[] = {"adapter/headers", "allocators"};
    const char *folder = stage->jail ? "." : folder_of(stage->source, stage->arena);
    const char *headers = stage->jail ? NULL : stage->options->headers;
    if ((stage->macro_count || headers) &&
        !copy_chosen_headers(stage, folder, join(stage, stage->scratch, "headers"), error))
        return false;
    /* The compiler looks beside a unit first, so a source from elsewhere finds its own headers. */
    for (size_t i = 1; i < sources->count && !stage->jail; i++) {
        const char *home = folder_of(sources->list[i], stage->arena);
        if (strcmp(home, folder) != 0 &&
            !copy_chosen_headers(stage, home, unit_folder(stage, i), error))
            return false;
    }
    words_add(&stage->search, "-I%s", stage->scratch);
    words_add(&stage->search, "-I%s/headers", stage->scratch);
    if (headers)
        words_add(&stage->search, "-I%s", headers);
    for (size_t i = 0; i < sources->count; i++)
        words_add(&stage->search, "-I%s",
                  stage->jail ? "." : folder_of(sources->list[i], stage->arena));
    for (size_t i = 0; i < COUNT_OF(fallbacks); i++)
        words_add(&stage->search, "-I%s",
                  (char *)arena_adopt(stage->arena, home_path(fallbacks[i])));
    return true;
}

bool stage_fill(struct stage *stage, struct error *error)
{
    const struct build_options *options = stage->options;
    struct words sources = stage->units = stage->search = (struct words){.arena = stage->arena};
    struct stat status;
    if (options->headers && (stat(options->headers, &status) != 0 || !S_ISDIR(status.st_mode)))
        return fail(error, STATUS_BAD_INPUT, "there is no folder of headers %s", options->headers);
    words_add(&sources, "%s", stage->source);
    for (size_t i = 0; i < options->extra_source_count; i++)
        words_add(&sources, "%s", options->extra_sources[i]);
    stage->scratch = arena_adopt(stage->arena, scratch_folder(error));
    if (!stage->scratch || (options->untrusted && !fill_jail(stage, &sources, error)) ||
        !arrange_headers(stage, &sources, error))
        return false;

    for (size_t i = 0; i < sources.count && !stage->rejected; i++) {
        const char *name = name_of(sources.list[i]);
        words_add(&stage->units, "%s/%s", unit_folder(stage, i), name);
        if (!copy_for_compiler(stage, stage->jail ? name : sources.list[i], stage->units.list[i],
                               i ? "" : "\n\n#include <mdriver_ending.h>\n", error))
            return false;
    }
    return true;
}
