#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "driver/base/home.h"
#include "driver/base/text.h"
#include "driver/bench/subject.h"
#include "driver/cli/commands.h"
#include "driver/record/launch.h"
#include "driver/record/shared.h"
#include "memlib_control.h"

static const char help[] =
    "Usage: mdriver exec -m ALLOCATOR [OPTIONS] -- COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs an unmodified, dynamically linked program with an allocator on memlib as its malloc.\n"
    "When the program ends, reports the peak heap and the blocks left, on standard error. The\n"
    "program's input, output, signals and exit status pass through. Threads take turns in the\n"
    "allocator, and each process has a heap of its own.\n"
    "\n"
    "Options:\n"
    "  -m, --allocator A       NAME, NAME:PARAM=VALUE,..., FILE.c, FILE.c:MACRO=VALUE,... or "
    "FILE.so\n"
    "      --heap-limit SIZE   the most heap for each process (default 4G)\n"
    "      --cflags FLAGS      more compiler flags for FILE.c\n"
    "  -q, --quiet             print only warnings and errors\n"
    "  -h, --help              show this help\n"
    "\n"
    "Example:\n"
    "  mdriver exec -m mm.c -- sqlite3 :memory: 'select 1'\n";

enum { MOST_PROCESSES_LISTED = 10 };

struct execution {
    const char *spec;
    uint64_t heap_limit;
    struct build_options build;
    bool quiet;
    struct subject subject;
    struct launch launch;
    struct arena arena;
};

/* That of the process's last program. False if it found no room on the disk. */
static bool read_journal(const struct launched_process *process, struct heap_journal *journal)
{
    FILE *file = fopen(process->journals[process->journal_count - 1].path, "re");
    bool read = file && fread(journal, sizeof *journal, 1, file) == 1;
    if (file)
        fclose(file);
    journal->problem[sizeof journal->problem - 1] = '\0';
    return read;
}

static void print_tally(struct execution *execution, const char *program,
                        const struct heap_tally *tally)
{
    const char *heap = "n/a";
    if (tally->peak_heap)
        heap = arena_format(&execution->arena, "%s (%.1f%% utilization)",
                            size_text(tally->peak_heap).text,
                            100 * (double)tally->peak_bytes / (double)tally->peak_heap);
    notice("%s on %s: %" PRIu64 " allocations, peak payload %s, peak heap %s, %" PRIu64
           " block%s left at exit (%s)",
           program, execution->subject.name, tally->allocations, size_text(tally->peak_bytes).text,
           heap, tally->live_blocks, tally->live_blocks == 1 ? "" : "s",
           size_text(tally->live_bytes).text);
}

static void report_process(struct execution *execution, const struct launched_process *process,
                           bool with_tally)
{
    struct heap_journal journal;
    if (!read_journal(process, &journal))
        return;
    const char *program = launched_program(process), *allocator = execution->subject.name;
    int status = execution->launch.ending.status;
    if (*journal.problem)
        notice("mdriver: stopped %s on %s: %s", program, allocator, journal.problem);
    else if (journal.in_allocator && process == execution->launch.command && WIFSIGNALED(status))
        notice("%s on %s: ended by a signal (%s) inside the allocator", program, allocator,
               strsignal(WTERMSIG(status)));
    with_tally = with_tally && (journal.tally.allocations || !*journal.problem);
    if (with_tally)
        print_tally(execution, program, &journal.tally);
    if (journal.tally.refusals)
        notice("%s on %s: %" PRIu64 " of its requests got NULL (the heap limit is %s)", program,
               allocator, journal.tally.refusals, size_text(execution->heap_limit).text);
    if (with_tally && journal.tally.padding && process == execution->launch.command)
        notice("each request to %s was %" PRIu64 " bytes larger, to align its block for %s",
               allocator, journal.tally.padding, program);
}

static void report(struct execution *execution)
{
    const struct launch *launch = &execution->launch;
    if (launch->command)
        report_process(execution, launch->command, !execution->quiet);
    for (size_t i = 0; i < launch->other_count; i++)
        report_process(execution, &launch->others[i],
                       !execution->quiet && i < MOST_PROCESSES_LISTED);
    if (!execution->quiet && launch->other_count > MOST_PROCESSES_LISTED)
        notice("and %zu more processes", launch->other_count - MOST_PROCESSES_LISTED);
}

static bool prepare_subject(struct execution *execution, struct error *error)
{
    struct subject *subject = &execution->subject;
    if (!subject_prepare(execution->spec, &execution->build, &execution->arena, subject, error))
        return false;
    if (subject->build_error)
        return fail(error, STATUS_FAILED, "%s did not compile:\n%s", subject->name,
                    subject->build_error);
    if (subject->kind == SUBJECT_BOEHM)
        return fail(error, STATUS_BAD_INPUT,
                    "%s is a collector with a heap of its own; exec needs a manual allocator on "
                    "memlib",
                    subject->name);
    if (subject->kind == SUBJECT_MALLOC)
        return fail(error, STATUS_BAD_INPUT,
                    "%s is not on memlib, so it has no heap to measure; run the program %s%s",
                    subject->name, subject->library ? "with LD_PRELOAD=" : "by itself",
                    subject->library ? subject->library : "");
    return true;
}

static bool run(struct execution *execution, char **command, struct error *error)
{
    struct arena *arena = &execution->arena;
    const char *guest = arena_adopt(arena, built_path("preload/guest.so"));
    char *settings[] = {
        arena_format(arena, EXEC_GUEST_VARIABLE "=%s", guest),
        arena_format(arena, EXEC_ALLOCATOR_VARIABLE "=%s", execution->subject.library),
        arena_format(arena, EXEC_LIMIT_VARIABLE "=%" PRIu64, execution->heap_limit), NULL};
    struct launch_request request = {
        command, "preload/host.so", EXEC_FOLDER_VARIABLE, settings, NULL, NULL};
    return launch_run(&request, arena, &execution->launch, error);
}

static int execute(struct execution *execution, char **command)
{
    struct error error;
    int status;
    foreground_prepare();
    if (prepare_subject(execution, &error) && run(execution, command, &error)) {
        report(execution);
        status = launch_status(&execution->launch,
                               launch_was_followed(&execution->launch, &error) ? NULL : &error);
    } else {
        status = error_report(&error);
    }
    arena_release(&execution->arena);
    return status;
}

int command_exec(int argc, char **argv)
{
    static const struct option options[] = {{"allocator", required_argument, NULL, 'm'},
                                            {"heap-limit", required_argument, NULL, 'L'},
                                            {"cflags", required_argument, NULL, 'C'},
                                            {"quiet", no_argument, NULL, 'q'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct execution execution = {.heap_limit = MEM_DEFAULT_LIMIT};
    int allocators = 0;
    for (int option; (option = getopt_long(argc, argv, "+m:qh", options, NULL)) != -1;) {
        if (option == 'm') {
            execution.spec = optarg;
            allocators++;
        } else if (option == 'L') {
            if (!text_to_size(optarg, &execution.heap_limit) || execution.heap_limit == 0) {
                notice("mdriver: --heap-limit needs a size such as 100M, not '%s'", optarg);
                return STATUS_BAD_INPUT;
            }
        } else if (option == 'C') {
            execution.build.cflags = optarg;
        } else if (option == 'q') {
            execution.quiet = true;
        } else if (option == 'h') {
            fputs(help, stdout);
            return STATUS_OK;
        } else {
            notice("see mdriver exec --help");
            return STATUS_BAD_INPUT;
        }
    }
    if (allocators != 1 || optind == argc) {
        notice("mdriver: exec needs %s: mdriver exec -m ALLOCATOR -- COMMAND...",
               allocators != 1 ? "one allocator" : "a command");
        return STATUS_BAD_INPUT;
    }
    return execute(&execution, argv + optind);
}
