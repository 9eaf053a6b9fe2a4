#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/text.h"
#include "driver/cli/commands.h"
#include "driver/cli/outputs.h"
#include "driver/generate/generator.h"

static const struct flag_group flags = {
    "Options",
    (const struct flag[]){
        {'o', "output", "PATH", .help = "the trace, or folder, to write; - is standard output"},
        {0, "seed", "N", .help = "replace the workload's seed, to get a variant of its trace"},
        {0},
    },
};

static const struct usage usage = {
    .command = "mdriver generate",
    .synopsis = "WORKLOAD.yaml|FOLDER -o PATH [--seed N]",
    .about = "Writes the trace that a workload describes: the same bytes on every machine. Given a "
             "folder, it writes NAME.rep for each NAME.yaml in it. See docs/workloads.md.",
    .examples = "  mdriver generate traces/workloads/tiny.yaml -o tiny.rep\n"
                "  mdriver generate traces/workloads --seed 8264 -o hidden",
    .groups = (const struct flag_group *const[]){&flags, NULL},
    .least_operands = 1,
    .most_operands = 1,
};

struct job {
    const struct node *seed;
    struct arena arena;
    struct error error;
};

static bool generate_file(struct job *job, const char *source, const char *target)
{
    struct workload workload;
    struct output output;
    const struct node *root = document_load(source, &job->arena, &job->error);
    if (!root || !workload_parse(root, &workload, &job->arena, &job->error) ||
        !node_integer(job->seed, 0, UINT64_MAX, &workload.seed, &job->error) ||
        !output_spares(target, &source, 1, &job->error) ||
        !output_open(&output, target, &job->error))
        return false;
    if (workload_generate(&workload, output.stream, &job->error))
        return output_commit(&output, &job->error);
    output_discard(&output);
    return false;
}

static int is_workload(const struct dirent *entry)
{
    return entry->d_name[0] != '.' &&
           (text_ends_with(entry->d_name, ".yaml") || text_ends_with(entry->d_name, ".yml"));
}

static int stem_length(const char *name)
{
    return (int)(strrchr(name, '.') - name);
}

static bool has_trace_to_itself(struct job *job, const char *folder, const char *name)
{
    const char *twin = arena_format(&job->arena, "%s/%.*s.yaml", folder, stem_length(name), name);
    struct stat status;
    return !text_ends_with(name, ".yml") || stat(twin, &status) != 0 ||
           fail(&job->error, STATUS_BAD_INPUT, "%s and %s would give the same trace: rename one",
                twin, name);
}

static bool generate_folder(struct job *job, const char *source, const char *target)
{
    if (strcmp(target, "-") == 0)
        return fail(&job->error, STATUS_BAD_INPUT, "%s is a folder, so -o must name one", source);
    struct dirent **entries;
    int count = scandir(source, &entries, is_workload, alphasort);
    if (count < 0)
        return fail(&job->error, STATUS_BAD_INPUT, "cannot read %s: %s", source, strerror(errno));
    bool good = count > 0 || fail(&job->error, STATUS_BAD_INPUT, "%s holds no .yaml file", source);
    for (int i = 0; i < count && good; i++)
        good = has_trace_to_itself(job, source, entries[i]->d_name);
    good = good && output_make_folder(target, &job->error);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        int stem = stem_length(name);
        good = good && generate_file(job, arena_format(&job->arena, "%s/%s", source, name),
                                     arena_format(&job->arena, "%s/%.*s.rep", target, stem, name));
        free(entries[i]);
    }
    free(entries);
    if (good)
        notice("wrote %d trace%s to %s", count, plural((uint64_t)count), target);
    return good;
}

static bool generate(struct job *job, const struct arguments *arguments)
{
    const char *source = arguments->operands[0], *target = arguments_text(arguments, "output");
    if (!target)
        return fail(&job->error, STATUS_BAD_INPUT,
                    "say where to write with -o PATH (- is standard output)");
    job->seed = arguments_get(arguments, "seed");
    struct stat status;
    return stat(source, &status) == 0 && S_ISDIR(status.st_mode)
               ? generate_folder(job, source, target)
               : generate_file(job, source, target);
}

int command_generate(int argc, char **argv)
{
    struct job job = {0};
    struct arguments arguments;
    bool good = arguments_parse(&usage, argc, argv, &job.arena, &arguments, &job.error) &&
                generate(&job, &arguments);
    arena_release(&job.arena);
    return good ? STATUS_OK : error_report(&job.error);
}
