#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/text.h"
#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/subject/catalog.h"
#include "reports/format.h"

static const struct usage usage = {
    .command = "mdriver list",
    .synopsis = "",
    .about = "Lists the allocators that -m can name, their parameters, and the profiles.",
    .examples = "  mdriver list",
    .groups = (const struct flag_group *const[]){NULL},
};

static const char *const peers[][2] = {
    {"libc", "the C library's malloc"},
    {"mimalloc", "Microsoft's allocator; needs libmimalloc2.0 or later"},
    {"jemalloc", "FreeBSD's allocator; needs libjemalloc2"},
    {"tcmalloc", "Google's allocator; needs libtcmalloc-minimal4"},
    {"boehm", "the Boehm-Demers-Weiser garbage collector; needs libgc1"},
};

static void print_entry(int indent, const char *name, const char *about)
{
    char *lead = text_format("%*s%-16s ", indent, "", name);
    print_wrapped(stdout, lead, about, terminal_width(STDOUT_FILENO));
    free(lead);
}

static void list_builtins(struct arena *arena)
{
    puts("Built-in allocators and their defaults (-m NAME or -m NAME:PARAM=VALUE,...)");
    for (const struct builtin *builtin = builtins; builtin->name; builtin++) {
        print_entry(2, builtin->name, builtin->about);
        for (size_t i = 0; i < builtin->parameter_count; i++) {
            const struct parameter *parameter = &builtin->parameters[i];
            print_entry(4, arena_format(arena, "%s=%s", parameter->name, parameter->usual),
                        arena_format(arena, "%s: %s", parameter->about,
                                     parameter_values(parameter, arena)));
        }
    }
}

static int is_profile(const struct dirent *entry)
{
    return text_ends_with(entry->d_name, ".yaml");
}

/* A profile's first line is a comment that describes it. */
static const char *describe_profile(const char *path, struct arena *arena)
{
    char line[256] = "";
    FILE *file = fopen(path, "r");
    bool described = file && fgets(line, sizeof line, file) && line[0] == '#';
    if (file)
        fclose(file);
    line[strcspn(line, "\r\n")] = '\0';
    return described ? arena_adopt(arena, text_printable(line + strspn(line, "# "))) : "";
}

static void list_profiles(struct arena *arena)
{
    puts("\nProfiles (--profile NAME)");
    const char *folder = arena_adopt(arena, home_path("profiles"));
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_profile, alphasort);
    for (int i = 0; i < count; i++) {
        char *name = entries[i]->d_name;
        const char *about = describe_profile(arena_format(arena, "%s/%s", folder, name), arena);
        *strrchr(name, '.') = '\0';
        print_entry(2, arena_adopt(arena, text_printable(name)), about);
        free(entries[i]);
    }
    free(entries);
}

int command_list(int argc, char **argv)
{
    struct arena arena = {0};
    struct arguments arguments;
    struct error error;
    if (!arguments_parse(&usage, argc, argv, &arena, &arguments, &error)) {
        arena_release(&arena);
        return error_report(&error);
    }
    list_builtins(&arena);
    puts("\nOther allocators to compare with (-m NAME)");
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        print_entry(2, peers[i][0], peers[i][1]);
    puts("\nYour own: -m FILE.c, -m FILE.c:MACRO=VALUE,... or -m FILE.so");
    list_profiles(&arena);
    arena_release(&arena);
    return STATUS_OK;
}
