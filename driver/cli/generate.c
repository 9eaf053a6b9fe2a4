#include <dirent.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/output.h"
#include "driver/base/text.h"
#include "driver/cli/commands.h"
#include "driver/trace/generator.h"

static const char help[] =
    "Usage: mdriver generate WORKLOAD.yaml -o TRACE [--seed N]\n"
    "       mdriver generate FOLDER -o FOLDER [--seed N]\n"
    "\n"
    "Writes the trace that a workload describes: the same bytes on every machine. Given a folder,\n"
    "it writes NAME.rep for each NAME.yaml in it. docs/workloads.md describes workloads.\n"
    "\n"
    "Options:\n"
    "  -o, --output PATH   where to write; - is standard output\n"
    "      --seed N        replace the workload's seed, to get a variant of its trace\n"
    "  -h, --help          show this help\n"
    "\n"
    "Examples:\n"
    "  mdriver generate traces/workloads/tiny.yaml -o tiny.rep\n"
    "  mdriver generate traces/workloads --seed 8264 -o hidden   variants of the bundled traces\n";

struct job {
    bool has_seed;
    uint64_t seed;
    struct arena arena;
    struct error error;
};

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool generate_file(struct job *job, const char *source, const char *target)
{
    if (same_file(source, target))
        return fail(&job->error, STATUS_BAD_INPUT, "-o %s would overwrite the workload", target);
    struct workload workload;
    struct output output;
    const struct node *root = document_load(source, &job->arena, &job->error);
    if (!root || !workload_parse(root, &workload, &job->arena, &job->error) ||
        !output_open(&output, target, &job->error))
        return false;
    if (job->has_seed)
        workload.seed = job->seed;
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

static bool generate_folder(struct job *job, const char *source, const char *target)
{
    if (strcmp(target, "-") == 0)
        return fail(&job->error, STATUS_BAD_INPUT, "%s is a folder, so -o must name one", source);
    struct dirent **entries;
    int count = scandir(source, &entries, is_workload, alphasort);
    if (count < 0)
        return fail(&job->error, STATUS_BAD_INPUT, "cannot read %s: %s", source, strerror(errno));
    bool good = count > 0 ? output_make_folder(target, &job->error)
                          : fail(&job->error, STATUS_BAD_INPUT, "%s holds no .yaml file", source);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        int stem = (int)(strrchr(name, '.') - name);
        good = good && generate_file(job, arena_format(&job->arena, "%s/%s", source, name),
                                     arena_format(&job->arena, "%s/%.*s.rep", target, stem, name));
        free(entries[i]);
    }
    free(entries);
    if (good)
        notice("wrote %d trace%s to %s", count, count == 1 ? "" : "s", target);
    return good;
}

int command_generate(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct job job = {0};
    const char *target = NULL;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return STATUS_OK;
        } else if (option == 'o') {
            target = optarg;
        } else if (option == 's') {
            struct node seed = {.kind = NODE_SCALAR, .key = "--seed", .text = optarg};
            job.has_seed = true;
            if (!node_integer(&seed, 0, UINT64_MAX, &job.seed, &job.error))
                return error_report(&job.error);
        } else {
            return STATUS_BAD_INPUT;
        }
    }
    if (optind != argc - 1 || !target) {
        notice("generate takes one workload or folder, and -o: see mdriver generate --help");
        return STATUS_BAD_INPUT;
    }
    struct stat status;
    const char *source = argv[optind];
    bool good = stat(source, &status) == 0 && S_ISDIR(status.st_mode)
                    ? generate_folder(&job, source, target)
                    : generate_file(&job, source, target);
    arena_release(&job.arena);
    return good ? STATUS_OK : error_report(&job.error);
}
