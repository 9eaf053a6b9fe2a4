#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "driver/base/home.h"
#include "driver/base/text.h"
#include "driver/cli/arguments.h"
#include "driver/cli/commands.h"
#include "driver/record/launch.h"
#include "driver/record/shared.h"
#include "driver/record/survivors.h"
#include "driver/subject/subject.h"
#include "driver/worker/protocol.h"
#include "memlib_control.h"

static const struct flag flags[] = {
    {'m', "allocator", "A", "NAME[:PARAM=VALUE,...], FILE.c[:MACRO=VALUE,...], FILE.so",
     .kind = FLAG_REPEATED},
    {0, "heap-limit", "SIZE", .help = "for each process, such as 20M (default 4GiB)"},
    {0, "cflags", "FLAGS", .help = "more flags for the compiler"},
    {0, "source", "FILE", "another file to compile; may be repeated", .kind = FLAG_REPEATED},
    {'q', "quiet", .help = "print only warnings and errors"},
    {0},
};

static const struct usage usage = {
    .command = "mdriver exec",
    .synopsis = "-m A [OPTIONS] -- COMMAND...",
    .about = "Runs an unmodified program with an allocator on memlib as its malloc. "
             "Then reports the peak heap and the blocks left at exit, on standard error. "
             "The program's input, output, signals and exit status pass through. Threads take "
             "turns in the allocator, and each process has a heap of its own.",
    .examples = "  mdriver exec -m mm.c -- sqlite3 :memory: 'select 1'",
    .groups = (const struct flag_group *const[]){&(struct flag_group){"Options", flags}, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operands_are_command = true,
};

enum { MOST_PROCESSES_LISTED = 10 };

struct execution {
    char *const *command;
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

static void print_tally(struct execution *execution, const struct launched_process *process,
                        const struct heap_tally *tally)
{
    const char *heap = "n/a", *pid = "";
    if (process != execution->launch.command)
        pid = arena_format(&execution->arena, ", pid %d", process->pid);
    if (tally->peak_heap)
        heap = arena_format(&execution->arena, "%s (%.1f%% utilization)",
                            size_text(tally->peak_heap).text,
                            100 * (double)tally->peak_bytes / (double)tally->peak_heap);
    notice("%s on %s: %" PRIu64 " allocations, peak payload %s, peak heap %s, %" PRIu64
           " block%s left at exit (%s)%s",
           launched_program(process), execution->subject.name, tally->allocations,
           size_text(tally->peak_bytes).text, heap, tally->live_blocks, plural(tally->live_blocks),
           size_text(tally->live_bytes).text, pid);
}

static bool is_crash(int number)
{
    static const int crashes[] = {CRASH_SIGNALS};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        if (number == crashes[i])
            return true;
    return false;
}

/* Only the command's own status is known, and not which of its threads a signal was for. */
static const char *unfinished_call_words(struct execution *execution,
                                         const struct launched_process *process,
                                         const struct heap_journal *journal)
{
    struct arena *arena = &execution->arena;
    const char *where = journal->has_threads
                            ? "while a thread, perhaps not the cause, was inside the allocator"
                            : "inside the allocator";
    if (process != execution->launch.command) {
        if (runs_a_program(process->pid) || (journal->exits && journal->has_threads))
            return NULL;
        return arena_format(arena, "pid %d %s %s", process->pid,
                            journal->has_threads ? "ended" : "crashed or was killed", where);
    }
    int status = execution->launch.ending.status;
    if (!WIFSIGNALED(status))
        return NULL;
    const char *name = strsignal(WTERMSIG(status));
    return is_crash(WTERMSIG(status))
               ? arena_format(arena, "ended by a signal (%s) %s", name, where)
               : arena_format(arena, "stopped from outside (%s) during a call to the allocator",
                              name);
}

static bool never_asked(const struct launch *launch, const struct heap_journal *journal)
{
    return launch->other_count == 0 && launch->command->journal_count == 1 &&
           !journal->tally.allocations && !journal->tally.refusals && !journal->in_allocator;
}

static void report_process(struct execution *execution, const struct launched_process *process,
                           bool with_tally)
{
    struct heap_journal journal;
    if (!read_journal(process, &journal))
        return;
    const char *program = launched_program(process), *allocator = execution->subject.name;
    const char *unfinished =
        journal.in_allocator ? unfinished_call_words(execution, process, &journal) : NULL;
    if (*journal.problem)
        notice("mdriver: stopped %s on %s: %s", program, allocator, journal.problem);
    else if (unfinished)
        notice("%s on %s: %s", program, allocator, unfinished);
    with_tally = with_tally && (journal.tally.allocations || !*journal.problem);
    if (with_tally)
        print_tally(execution, process, &journal.tally);
    if (with_tally && never_asked(&execution->launch, &journal))
        notice("%s made no calls to the C library's malloc, so %s was not tried", program,
               allocator);
    uint64_t own_limit = execution->subject.largest_heap;
    bool own_is_lower = own_limit && own_limit < execution->heap_limit;
    if (journal.tally.refusals)
        notice("%s on %s: %" PRIu64 " of its requests got NULL (%s is %s)", program, allocator,
               journal.tally.refusals,
               own_is_lower ? "this allocator's largest heap" : "the heap limit",
               size_text(own_is_lower ? own_limit : execution->heap_limit).text);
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
        notice("and %zu more process%s", launch->other_count - MOST_PROCESSES_LISTED,
               launch->other_count == MOST_PROCESSES_LISTED + 1 ? "" : "es");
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

static bool run(struct execution *execution, struct error *error)
{
    struct arena *arena = &execution->arena;
    const char *guest = arena_adopt(arena, built_path("preload/guest.so"));
    char *settings[] = {
        arena_format(arena, EXEC_GUEST_VARIABLE "=%s", guest),
        arena_format(arena, EXEC_ALLOCATOR_VARIABLE "=%s", execution->subject.library),
        arena_format(arena, EXEC_LIMIT_VARIABLE "=%" PRIu64, execution->heap_limit), NULL};
    struct launch_request request = {.argv = execution->command,
                                     .library = "preload/host.so",
                                     .folder_variable = EXEC_FOLDER_VARIABLE,
                                     .settings = settings};
    return launch_run(&request, arena, &execution->launch, error);
}

static bool read_arguments(struct execution *execution, int argc, char **argv, struct error *error)
{
    struct arguments arguments;
    if (!arguments_parse(&usage, argc, argv, &execution->arena, &arguments, error) ||
        !node_size(arguments_get(&arguments, "heap-limit"), &execution->heap_limit, error))
        return false;
    const struct node *allocators = arguments_get(&arguments, "allocator");
    const struct node *sources = arguments_get(&arguments, "source");
    if (!allocators || allocators->child_count != 1)
        return fail(error, STATUS_BAD_INPUT, "exec needs one allocator: -m A");
    execution->spec = allocators->children->text;
    execution->command = (char *const *)arguments.operands;
    execution->quiet = arguments_get(&arguments, "quiet") != NULL;

    struct build_options *build = &execution->build;
    build->cflags = arguments_text(&arguments, "cflags");
    for (size_t i = 0; sources && i < sources->child_count; i++)
        APPEND(build->extra_sources, build->extra_source_count, sources->children[i].text);
    arena_adopt(&execution->arena, build->extra_sources);
    return execution->heap_limit > 0 ||
           fail(error, STATUS_BAD_INPUT, "--heap-limit must be above 0");
}

int command_exec(int argc, char **argv)
{
    struct execution execution = {.heap_limit = MEM_DEFAULT_LIMIT};
    struct error error;
    int status;
    foreground_prepare();
    if (read_arguments(&execution, argc, argv, &error) && prepare_subject(&execution, &error) &&
        run(&execution, &error)) {
        report(&execution);
        bool followed = launch_was_followed(&execution.launch, &error);
        status = launch_status(&execution.launch, followed ? NULL : &error);
    } else {
        status = error_report(&error);
    }
    arena_release(&execution.arena);
    return status;
}
