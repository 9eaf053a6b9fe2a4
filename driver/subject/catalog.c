#include "driver/subject/catalog.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "driver/base/text.h"

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define PARAMETERS(table) table, COUNT_OF(table)
#define GIB(count) (UINT64_C(count) << 30)

#define FIT(usual, ...)                                                                \
    {                                                                                  \
        "fit", "which free block serves a request", usual, "FIT", CHOICES(__VA_ARGS__) \
    }
#define ORDER                                                                                   \
    {                                                                                           \
        "order", "where a block joins a free list", "lifo", "ORDER", CHOICES("lifo", "address") \
    }
#define MERGE                                                                              \
    {                                                                                      \
        "merge", "whether free neighbours are joined", "on", "MERGE", CHOICES("on", "off") \
    }
#define STEP(usual)                                                                              \
    {                                                                                            \
        "step", "the fewest bytes that the heap grows by", usual, "GROWTH_STEP", .most = 1 << 30 \
    }

static const struct parameter implicit[] = {
    FIT("first", "first", "next", "best"),
    MERGE,
    STEP("4096"),
};

static const struct parameter explicit[] = {
    FIT("first", "first", "next", "best"),
    ORDER,
    MERGE,
    STEP("4096"),
};

static const struct parameter segregated[] = {
    FIT("best", "first", "best"),
    ORDER,
    MERGE,
    STEP("0"),
    {"classes", "how sizes are divided among the lists", "fine", "CLASSES",
     CHOICES("fine", "doubling")},
    {"probes", "the most blocks of a list to look at", "8", "PROBES", .least = 1, .most = 1000000},
};

static const struct parameter gc[] = {
    {"growth", "garbage allowed, in percent of the default", "100", "GC_GROWTH", .least = 1,
     .most = 1000},
};

static const struct parameter address_ordered[] = {MERGE, STEP("4096")};
static const struct parameter simple_list[] = {FIT("first", "first", "best")};

const struct builtin builtins[] = {
    {"implicit", "boundary tags; a search walks every block", PARAMETERS(implicit), GIB(4)},
    {"explicit", "boundary tags and a doubly linked list of free blocks", PARAMETERS(explicit),
     GIB(4)},
    {"segregated", "boundary tags and a free list for each class of sizes", PARAMETERS(segregated),
     GIB(4)},
    {"gc", "a mark-and-sweep garbage collector", PARAMETERS(gc), GIB(4)},
    {"tuned", "built for the best score on any trace", NULL, 0, GIB(64)},
    {"address-ordered", "first fit in a free list sorted by address (UCSB CS170)",
     PARAMETERS(address_ordered), 0},
    {"simple-list", "one list of all blocks; no splitting or merging (Northeastern CS3650)",
     PARAMETERS(simple_list), 0},
    {0},
};

const struct builtin *builtin_find(const char *name)
{
    for (const struct builtin *builtin = builtins; builtin->name; builtin++)
        if (strcasecmp(builtin->name, name) == 0)
            return builtin;
    return NULL;
}

/* Adds a word to "a, b or c". `list` is NULL at first. */
static const char *add_alternative(struct arena *arena, const char *list, const char *word,
                                   bool is_last)
{
    return list ? arena_format(arena, "%s%s%s", list, is_last ? " or " : ", ", word) : word;
}

const char *parameter_values(const struct parameter *parameter, struct arena *arena)
{
    if (!parameter->choices)
        return arena_format(arena, "%" PRIu64 " to %" PRIu64, parameter->least, parameter->most);
    const char *list = NULL;
    for (const char *const *choice = parameter->choices; *choice; choice++)
        list = add_alternative(arena, list, *choice, !choice[1]);
    return list;
}

/* NULL if the parameter has no such value. */
static const char *define_value(const struct parameter *parameter, const char *value,
                                struct arena *arena)
{
    if (!parameter->choices) {
        uint64_t number;
        if (!text_to_size(value, &number) || number < parameter->least || number > parameter->most)
            return NULL;
        return arena_format(arena, "-D%s=%" PRIu64, parameter->macro, number);
    }
    for (const char *const *choice = parameter->choices; *choice; choice++) {
        if (strcasecmp(*choice, value) != 0)
            continue;
        char *flag = arena_format(arena, "-D%s=%s_%s", parameter->macro, parameter->macro, *choice);
        for (char *at = flag; *at; at++)
            *at = (char)toupper((unsigned char)*at);
        return flag;
    }
    return NULL;
}

const char *builtin_define(const struct builtin *builtin, const char *parameter, const char *value,
                           struct arena *arena, struct error *error)
{
    const char *names = NULL;
    for (size_t i = 0; i < builtin->parameter_count; i++) {
        const struct parameter *known = &builtin->parameters[i];
        if (strcasecmp(known->name, parameter) == 0) {
            const char *flag = define_value(known, value, arena);
            if (!flag)
                fail(error, STATUS_BAD_INPUT, "%s: %s cannot be '%s'; expected %s", builtin->name,
                     known->name, value, parameter_values(known, arena));
            return flag;
        }
        names = add_alternative(arena, names, known->name, i + 1 == builtin->parameter_count);
    }
    fail(error, STATUS_BAD_INPUT, "%s has no parameter '%s'; it takes %s", builtin->name, parameter,
         names ? names : "none");
    return NULL;
}
