/* A command line, read by the same table of flags that --help prints. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "driver/base/document.h"

enum flag_kind {
    FLAG_SINGLE,   /* the last one given wins */
    FLAG_REPEATED, /* its values make a list */
    FLAG_LEVEL,    /* -v, -v2 or -v 2, and also -vg; alone, it means 1 */
};

struct flag {
    char letter;          /* or 0 */
    const char *name;     /* NULL ends a table */
    const char *argument; /* as --help shows it; NULL for a switch, whose value is "true" */
    const char *help;
    enum flag_kind kind;
    const char *key; /* what it is looked up by, if not its name */
};

struct flag_group {
    const char *title;
    const struct flag *flags;
};

struct usage {
    const char *command; /* "mdriver explain" */
    const char *synopsis, *examples;
    const char *about;                      /* each of its lines is wrapped */
    const struct flag_group *const *groups; /* ends in NULL */
    size_t least_operands, most_operands;
    bool operands_are_command; /* options end at the first operand */
};

struct arguments {
    struct given_flag *given;
    size_t given_count;
    const char **operands;
    size_t operand_count;
};

/*
 * Everything lives in `arena`. After --help or --version this returns false with STATUS_OK and an
 * empty message, so error_report does the right thing either way.
 */
bool arguments_parse(const struct usage *usage, int argc, char **argv, struct arena *arena,
                     struct arguments *arguments, struct error *error);

/* The flag's value, for the getters of document.h; NULL if it was not given. */
const struct node *arguments_get(const struct arguments *arguments, const char *key);
/* Its text, or NULL. */
const char *arguments_text(const struct arguments *arguments, const char *key);

#endif
