#include "reports/facts.h"

#include <string.h>

struct facts {
    struct fact *items;
    size_t count;
};

static struct facts facts_of(const struct result *result, bool machine)
{
    return machine ? (struct facts){result->machine, result->machine_count}
                   : (struct facts){result->settings, result->setting_count};
}

static bool has_fact(struct facts facts, const struct fact *fact)
{
    for (size_t i = 0; i < facts.count; i++)
        if (strcmp(facts.items[i].name, fact->name) == 0 &&
            strcmp(facts.items[i].value, fact->value) == 0)
            return true;
    return false;
}

static struct facts each_once(struct arena *arena, const struct result *parts,
                              const char *const *files, size_t count, bool machine)
{
    struct facts merged = {0};
    for (size_t part = 0; part < count; part++) {
        struct facts facts = facts_of(&parts[part], machine);
        for (size_t i = 0; i < facts.count; i++) {
            struct fact fact = facts.items[i];
            if (has_fact(merged, &fact))
                continue;
            for (size_t other = 0; other < count; other++)
                if (!has_fact(facts_of(&parts[other], machine), &fact))
                    fact.origin = arena_format(arena, "in %s", files[part]);
            APPEND(merged.items, merged.count, fact);
        }
    }
    arena_adopt(arena, merged.items);
    return merged;
}

void facts_merge(const struct result *parts, const char *const *files, size_t count,
                 struct result *merged)
{
    struct facts machine = each_once(&merged->arena, parts, files, count, true);
    struct facts settings = each_once(&merged->arena, parts, files, count, false);
    merged->machine = machine.items;
    merged->machine_count = machine.count;
    merged->settings = settings.items;
    merged->setting_count = settings.count;
}

static size_t count_named(const struct fact *facts, size_t count, const char *name)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += strcmp(facts[i].name, name) == 0;
    return found;
}

const char *facts_caveat(struct arena *arena, const struct result *merged)
{
    const char *names =
        count_named(merged->machine, merged->machine_count, "processor") > 1 ? ", processor" : "";
    for (size_t i = 0; i < merged->setting_count; i++)
        if (count_named(merged->settings, i, merged->settings[i].name) == 1)
            names = arena_format(arena, "%s, %s", names, merged->settings[i].name);
    return *names ? arena_format(arena, CAVEAT_START "%s", names + 1) : NULL;
}
