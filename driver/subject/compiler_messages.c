#include "driver/subject/compiler_messages.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ERROR_LINES = 40, MOST_WARNINGS = 5, LONGEST_LINE = 240 };

struct digest {
    struct arena *arena;
    const char *text; /* NULL until it has a line */
    size_t lines, most;
};

static void add_line(struct digest *digest, const char *line)
{
    if (digest->lines++ < digest->most)
        digest->text = arena_format(digest->arena, "%s%s%.*s", digest->text ? digest->text : "",
                                    digest->text ? "\n" : "", LONGEST_LINE, line);
}

static const char *finish(const struct digest *digest, const char *rest)
{
    return digest->lines > digest->most
               ? arena_format(digest->arena, "%s\n(further %s are left out)", digest->text, rest)
               : digest->text;
}

/* gcc quotes source behind "  12 | ", and it may hold any words. */
static bool is_quotation(const char *line)
{
    return line[0] == ' ' || (isdigit((unsigned char)line[0]) && strstr(line, " | "));
}

static bool is_kind(const char *line, const char *kind)
{
    return !is_quotation(line) && strstr(line, kind);
}

/* "ld: /home/a/mm.c:12: undefined reference to `place'"; NULL if the line is something else. */
static const char *reword_undefined(const char *line, const char *source, struct arena *arena)
{
    const char *phrase = strstr(line, ": undefined reference to `");
    if (!phrase || is_quotation(line))
        return NULL;
    const char *name = strchr(phrase, '`') + 1, *place = phrase;
    if (strncmp(name, "__wrap_", strlen("__wrap_")) == 0)
        name += strlen("__wrap_");
    while (place > line && place[-1] != '/')
        place--;
    bool has_line = isdigit((unsigned char)phrase[-1]);
    return arena_format(arena, "%.*s: error: %.*s is used, but is not defined anywhere",
                        has_line ? (int)(phrase - place) : (int)strlen(source),
                        has_line ? place : source, (int)strcspn(name, "'"), name);
}

static bool is_toolchain_noise(const char *line)
{
    static const char *const noise[] = {"collect2: ",
                                        "compilation terminated",
                                        "linker command failed",
                                        " generated.",
                                        "In file included from ",
                                        ": in function `",
                                        "     from ",
                                        ": In function ",
                                        ": At top level",
                                        "more undefined references"};
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        if (strstr(line, noise[i]) && !strstr(line, " | "))
            return true;
    return *line == '\0';
}

/* The compiler takes a limit for a bug of its own, and asks for a report. */
static bool tells_of_limit(const char *line)
{
    static const char *const signs[] = {" signal terminated program ", "virtual memory exhausted",
                                        "out of memory", "unable to execute command"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (is_kind(line, signs[i]))
            return true;
    return false;
}

const char *messages_errors(const char *messages, const char *source, struct arena *arena)
{
    struct digest digest = {.arena = arena, .most = MOST_ERROR_LINES};
    char *rest = arena_format(arena, "%s", messages);
    bool wanted = true; /* the diagnostic that the line belongs to */
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (!digest.text && tells_of_limit(line))
            return arena_format(
                arena,
                "%s: error: it takes more time, memory or file space than the compiler has\n%.*s",
                source, LONGEST_LINE, line);
        const char *undefined = reword_undefined(line, source, arena);
        if (is_kind(line, "warning: "))
            wanted = false;
        /* An error in the adapter that follows one in the source is only its echo. */
        else if (is_kind(line, "error: ") || is_kind(line, "Error: "))
            wanted = !digest.text || !strstr(line, "/adapter.h:");
        if (undefined && !(digest.text && strstr(digest.text, strstr(undefined, ": error: "))))
            add_line(&digest, undefined);
        else if (!undefined && (wanted || is_kind(line, "ld: ")) && !is_toolchain_noise(line))
            add_line(&digest, line);
    }
    return digest.text ? finish(&digest, "errors") : "the compiler failed, and named no error";
}

const char *messages_warnings(const char *messages, struct arena *arena)
{
    struct digest digest = {.arena = arena, .most = MOST_WARNINGS};
    char *rest = arena_format(arena, "%s", messages);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (is_kind(line, "warning: ") && !(digest.text && strstr(digest.text, line)))
            add_line(&digest, line);
    return finish(&digest, "warnings");
}
