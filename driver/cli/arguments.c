#include "driver/cli/arguments.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "reports/format.h"

enum { OPERAND = 1, FIRST_LONG_CODE = 256, HELP_COLUMN = 28, HELP_WIDTH = 80 };

struct given_flag {
    const struct flag *flag;
    struct node value;
};

/* The usage's flags, in the forms that getopt_long wants. */
struct syntax {
    const struct flag **flags;
    struct option *options;
    char *letters;
    size_t count;
};

static const struct flag common_flags[] = {
    {'h', "help", .help = "show this help"},
    {0, "version", .help = "show the version"},
    {0},
};

static void print_flags(const char *title, const struct flag *flags, struct arena *arena)
{
    printf("\n%s:\n", title);
    for (const struct flag *flag = flags; flag->name; flag++) {
        const char *names = arena_format(
            arena, "  %s --%s %s", flag->letter ? arena_format(arena, "-%c,", flag->letter) : "   ",
            flag->name, flag->argument ? flag->argument : "");
        print_wrapped(stdout, arena_format(arena, "%-*s ", HELP_COLUMN - 1, names), flag->help,
                      HELP_WIDTH);
    }
}

static void print_help(const struct usage *usage, struct arena *arena)
{
    printf("Usage: %s %s\n\n", usage->command, usage->synopsis);
    for (char *about = arena_format(arena, "%s", usage->about); about;)
        print_wrapped(stdout, "", strsep(&about, "\n"), HELP_WIDTH);
    for (const struct flag_group *const *group = usage->groups; *group; group++)
        print_flags((*group)->title, (*group)->flags, arena);
    print_flags("Help", common_flags, arena);
    printf("\nExamples:\n%s\n", usage->examples);
}

static void add_flags(struct syntax *syntax, const struct flag *flags)
{
    for (const struct flag *flag = flags; flag->name; flag++)
        APPEND(syntax->flags, syntax->count, flag);
}

static struct syntax build_syntax(const struct usage *usage, struct arena *arena)
{
    struct syntax syntax = {0};
    for (const struct flag_group *const *group = usage->groups; *group; group++)
        add_flags(&syntax, (*group)->flags);
    add_flags(&syntax, common_flags);
    arena_adopt(arena, syntax.flags);
    syntax.options = arena_allocate(arena, syntax.count + 1, sizeof *syntax.options);
    /* Operands come back in order, and digits as letters: either can be a level. */
    syntax.letters = arena_format(arena, "-:0123456789");
    for (size_t i = 0; i < syntax.count; i++) {
        const struct flag *flag = syntax.flags[i];
        bool takes_value = flag->argument && flag->kind != FLAG_LEVEL;
        syntax.options[i] =
            (struct option){flag->name, takes_value, NULL, FIRST_LONG_CODE + (int)i};
        if (flag->letter)
            syntax.letters =
                arena_format(arena, "%s%c%s", syntax.letters, flag->letter, takes_value ? ":" : "");
    }
    return syntax;
}

static const struct flag *find_flag(const struct syntax *syntax, int code)
{
    for (size_t i = 0; code && i < syntax->count; i++)
        if (syntax->flags[i]->letter == code || syntax->options[i].val == code)
            return syntax->flags[i];
    return NULL;
}

static struct node *find_given(const struct arguments *arguments, const char *key)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        const struct flag *flag = arguments->given[i].flag;
        if (document_compare_names(flag->key ? flag->key : flag->name, key) == 0)
            return &arguments->given[i].value;
    }
    return NULL;
}

static void record(struct arguments *arguments, const struct flag *flag, struct node value)
{
    struct node *node = find_given(arguments, flag->key ? flag->key : flag->name);
    if (!node) {
        arguments->given[arguments->given_count] =
            (struct given_flag){flag, {.kind = NODE_LIST, .key = value.key}};
        node = &arguments->given[arguments->given_count++].value;
    }
    if (flag->kind == FLAG_REPEATED) {
        struct node *children = (struct node *)node->children;
        APPEND(children, node->child_count, value);
        node->children = children;
    } else {
        *node = value;
    }
}

static bool misused(const struct usage *usage, const char *problem, struct error *error)
{
    return fail(error, STATUS_BAD_INPUT, "%s; see `%s --help`", problem, usage->command);
}

static const char *explain_refusal(const struct syntax *syntax, int code, const char *word,
                                   struct arena *arena)
{
    const struct flag *flag = find_flag(syntax, optopt);
    if (code == ':')
        return arena_format(arena, "%s needs a value, %s", word, flag->argument);
    if (code == '?' && flag)
        return arena_format(arena, "--%s takes no value", flag->name);
    if (code == '?' && !optopt)
        return arena_format(arena, "unknown or ambiguous option %s", word);
    return arena_format(arena, "unknown option -%c", code == '?' ? optopt : code);
}

static bool read_words(const struct usage *usage, int argc, char **argv, struct arena *arena,
                       struct arguments *arguments, struct error *error)
{
    struct syntax syntax = build_syntax(usage, arena);
    arguments->given = arena_allocate(arena, syntax.count, sizeof *arguments->given);
    const struct flag *previous = NULL;
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, syntax.letters, syntax.options, NULL)) != -1;) {
        if (code == OPERAND && usage->operands_are_command) {
            optind--;
            break;
        }
        const struct flag *flag = find_flag(&syntax, code);
        int digit = code == OPERAND && strlen(optarg) == 1 ? (unsigned char)*optarg : code;
        if (previous && previous->kind == FLAG_LEVEL && digit >= '0' && digit <= '9')
            record(arguments, previous,
                   (struct node){.key = arena_format(arena, "-%c", previous->letter),
                                 .text = arena_format(arena, "%c", digit)});
        else if (code == OPERAND)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (!flag)
            return misused(usage, explain_refusal(&syntax, code, argv[optind - 1], arena), error);
        else
            record(arguments, flag,
                   (struct node){.key = code == flag->letter
                                            ? arena_format(arena, "-%c", code)
                                            : arena_format(arena, "--%s", flag->name),
                                 .text = flag->kind == FLAG_LEVEL ? "1"
                                         : flag->argument         ? optarg
                                                                  : "true"});
        previous = flag;
    }
    while (optind < argc)
        arguments->operands[arguments->operand_count++] = argv[optind++];
    return true;
}

bool arguments_parse(const struct usage *usage, int argc, char **argv, struct arena *arena,
                     struct arguments *arguments, struct error *error)
{
    *arguments = (struct arguments){.operands = arena_allocate(arena, (size_t)argc, sizeof *argv)};
    bool read = read_words(usage, argc, argv, arena, arguments, error);
    for (size_t i = 0; i < arguments->given_count; i++)
        arena_adopt(arena, (void *)arguments->given[i].value.children);
    if (!read)
        return false;

    if (arguments_get(arguments, "help"))
        print_help(usage, arena);
    else if (arguments_get(arguments, "version"))
        puts("mdriver " MDRIVER_VERSION);
    else if (arguments->operand_count > usage->most_operands)
        return misused(usage,
                       arena_format(arena, "unexpected argument `%s`",
                                    arguments->operands[usage->most_operands]),
                       error);
    else
        return arguments->operand_count >= usage->least_operands ||
               misused(usage, arena_format(arena, "usage: %s %s", usage->command, usage->synopsis),
                       error);
    *error = (struct error){.status = STATUS_OK};
    return false;
}

const struct node *arguments_get(const struct arguments *arguments, const char *key)
{
    return find_given(arguments, key);
}

const char *arguments_text(const struct arguments *arguments, const char *key)
{
    const struct node *node = find_given(arguments, key);
    return node ? node->text : NULL;
}
