#include "driver/cli/trace_list.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/home.h"
#include "driver/base/parallel.h"
#include "driver/base/text.h"

enum { MOST_TRACES = 2000, HEADER_WEIGHT = -1 };

struct entry {
    const char *path;
    int weight; /* or HEADER_WEIGHT */
    struct trace *trace;
    struct error *error; /* if it did not load */
};

struct entries {
    struct arena *arena;
    struct entry *items;
    size_t count;
};

static bool add_listed(struct entries *entries, const struct node *item, const char *folder,
                       struct error *error)
{
    static const char *const keys[] = {"file", "weight", NULL};
    static const char *const weights[] = {"none", "both", "utilization", "throughput", "0",
                                          "1",    "2",    "3",           NULL};
    const struct node *file = item;
    int weight = HEADER_WEIGHT;
    if (item->kind == NODE_MAP) {
        if (!node_expect_keys(item, keys, error) ||
            !node_choice(node_get(item, "weight"), weights, &weight, error))
            return false;
        file = node_get(item, "file");
        if (!file)
            return node_fail(item, error, "a trace needs a `file`");
    }
    const char *name;
    if (!node_text(file, &name, error))
        return false;
    /* As in the stock drivers, -f finds a file here whatever -t says. */
    bool in_folder = folder && *name != '/' && (item->file || access(name, F_OK) != 0);
    const char *path = in_folder ? arena_format(entries->arena, "%s%s%s", folder,
                                                text_ends_with(folder, "/") ? "" : "/", name)
                                 : settings_resolve(entries->arena, item, name);
    if (item->file && access(path, R_OK) != 0)
        return node_fail(file, error, "cannot read the trace %s, which this file lists: %s", path,
                         strerror(errno));
    APPEND(entries->items, entries->count,
           (struct entry){.path = path, .weight = weight < 0 ? weight : weight % 4});
    return true;
}

/* Some courses' traces have no extension, so it is the other files that are known by name. */
static int may_be_trace(const struct dirent *entry)
{
    static const char pattern[] =
        "@(.*|#*|*~|README*|LICENSE*|COPYING*|?(GNU)Makefile*|mdriver|*.@(md|tsv|csv|json|y?(a)ml|"
        "pl|pm|py|sh|[ch]?(pp)|cc|o|so|html|pdf|tex|doc?(x)|xls?(x)|od[st]|svg|png|jp?(e)g|gp|bak|"
        "orig|tar?(.*)|tgz|zip|7z|rar))";
    return fnmatch(pattern, entry->d_name, FNM_EXTMATCH | FNM_CASEFOLD) != 0;
}

static bool add_folder(struct entries *entries, const char *folder, struct error *error)
{
    struct dirent **names = NULL;
    int count = scandir(folder, &names, may_be_trace, versionsort);
    if (count < 0)
        return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *path = arena_format(entries->arena, "%s%s%s", folder,
                                        text_ends_with(folder, "/") ? "" : "/", names[i]->d_name);
        struct stat file;
        if (stat(path, &file) != 0 || S_ISREG(file.st_mode))
            APPEND(entries->items, entries->count,
                   (struct entry){.path = path, .weight = HEADER_WEIGHT});
        free(names[i]);
    }
    free(names);
    return entries->count || fail(error, STATUS_BAD_INPUT, "%s holds no traces", folder);
}

static bool read_folder(struct settings *settings, const char *suite, const char **folder,
                        struct error *error)
{
    const struct node *node = settings_get(settings, "trace_folder");
    enum layer layer = settings_layer(settings, "trace_folder");
    struct stat found;
    if (!node || layer > settings_layer(settings, "traces"))
        return true; /* A stronger layer's list has paths of its own. */
    if (!settings_path(settings->arena, node, folder, error))
        return false;
    if (stat(*folder, &found) == 0 && S_ISDIR(found.st_mode)) {
        settings_note(settings, "trace_folder", *folder);
        return true;
    }
    if (layer != LAYER_HANDOUT)
        return node_fail(node, error, "%s: %s is not a folder", node->key, *folder);
    return node_fail(node, error,
                     "TRACEDIR is %s, which is not a folder on this machine.\n"
                     "Name the folder of your course's traces with -t DIR, or one trace with -f "
                     "FILE.\nFor the bundled traces, use --config %s",
                     *folder, (char *)arena_adopt(settings->arena, text_shell_word(suite)));
}

static bool find_traces(struct entries *entries, struct settings *settings, struct error *error)
{
    const char *suite = arena_adopt(entries->arena, home_path("traces/suite.yaml"));
    const struct node *list = arguments_get(settings->arguments, "check");
    const char *folder = NULL;
    if (list && settings_layer(settings, "traces") == LAYER_FLAGS)
        return fail(error, STATUS_BAD_INPUT, "use -c for each trace to check, or -f; not both");
    if (list)
        folder = arguments_text(settings->arguments, "trace_folder");
    else if (read_folder(settings, suite, &folder, error))
        list = settings_get(settings, "traces");
    else
        return false;

    if (!list && folder)
        return add_folder(entries, folder, error);
    if (!list) {
        const struct node *root = document_load(suite, entries->arena, error);
        if (!root)
            return false;
        list = node_get(root, "traces");
    }
    size_t count;
    const struct node *items = settings_items(list, &count);
    for (size_t i = 0; i < count; i++)
        if (!add_listed(entries, &items[i], folder, error))
            return false;
    return count || fail(error, STATUS_BAD_INPUT, "the list of traces is empty (%s)",
                         settings_origin(settings, "traces"));
}

static void load_entry(void *context, size_t index)
{
    struct entries *entries = context;
    struct entry *entry = &entries->items[index];
    struct error error;
    entry->trace = trace_load(entry->path, &error);
    if (!entry->trace) {
        entry->error = arena_allocate(entries->arena, 1, sizeof error);
        *entry->error = error;
    }
}

/* The shortest ending of the path, in whole components, that no different path has. */
static const char *unique_name(const struct entries *entries, const char *path)
{
    const char *name = basename(path);
    for (size_t i = 0; i < entries->count; i++) {
        const char *other = entries->items[i].path;
        while (name > path && strcmp(other, path) != 0 &&
               (strcmp(other, name) == 0 || text_ends_with(other, name - 1))) {
            const char *slash = memrchr(path, '/', (size_t)(name - 1 - path));
            name = slash ? slash + 1 : path;
        }
    }
    return name;
}

/* Each loaded trace holds two descriptors. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static bool load_entries(struct entries *entries, struct trace_list *list, struct error *error)
{
    if (entries->count > MOST_TRACES)
        return fail(error, STATUS_BAD_INPUT, "more than %d traces in one run", MOST_TRACES);
    allow_many_files();
    parallel_for(entries->count, load_entry, entries);
    list->traces = arena_allocate(entries->arena, entries->count, sizeof *list->traces);
    const struct error *first = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];
        if (!entry->trace) {
            first = first ? first : entry->error;
            continue;
        }
        for (size_t j = 0; j < entry->trace->warning_count; j++)
            notice("%s", entry->trace->warnings[j]);
        list->traces[list->count++] = (struct planned_trace){
            entry->trace, unique_name(entries, entry->path),
            entry->weight == HEADER_WEIGHT ? entry->trace->weight
                                           : (enum trace_weight)entry->weight};
    }
    if (first)
        *error = *first;
    return !first;
}

bool trace_list_load(struct trace_list *list, struct settings *settings, struct error *error)
{
    struct entries entries = {.arena = settings->arena};
    *list = (struct trace_list){0};
    bool loaded = find_traces(&entries, settings, error) && load_entries(&entries, list, error);
    free(entries.items);
    if (loaded && !arguments_get(settings->arguments, "check"))
        settings_note(settings, "traces",
                      arena_format(settings->arena, "%zu%s", list->count,
                                   settings_get(settings, "traces")         ? ""
                                   : settings_get(settings, "trace_folder") ? ", all in the folder"
                                                                            : ", bundled"));
    return loaded;
}

void trace_list_release(struct trace_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        trace_free((struct trace *)list->traces[i].trace);
    *list = (struct trace_list){0};
}
