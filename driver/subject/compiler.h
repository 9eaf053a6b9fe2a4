/* Runs of the C compiler: $CC, or cc. */
#ifndef SUBJECT_COMPILER_H
#define SUBJECT_COMPILER_H

#include "driver/base/error.h"
#include "driver/base/memory.h"

/* A growing list of words. Set `arena`, which then owns all that it holds, and zero the rest. */
struct words {
    struct arena *arena;
    const char **list; /* ends in NULL, once it has a word */
    size_t count;
};

void words_add(struct words *words, const char *format, ...) PRINTF_LIKE(2);
/* Adds each word of `text`, which has single spaces between them and no quoting. */
void words_add_each(struct words *words, const char *text);
/* Splits `text`, which may be NULL, as a shell would, but runs nothing. `origin` names it. */
bool words_add_quoted(struct words *words, const char *text, const char *origin,
                      struct error *error);

struct compilation {
    struct words arguments;
    const char *compiler; /* NULL: the usual one */
    const char *scratch;  /* a folder for its temporary files */
    const char *jail;     /* NULL, or the folder inside `scratch` in which it runs confined */

    bool succeeded;
    const char *messages; /* the first MiB of what it said */
};

/* False if the compiler could not be run at all. */
bool compiler_run(struct compilation *compilation, struct error *error);
/* The flags of every allocator library, a user's or a built-in. */
void compiler_add_library_flags(struct words *words, bool count_work);

#endif
