/* Runs a worker under gdb, stopped where the allocator first goes wrong. */
#include "driver/diagnosis/debugger.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/process.h"
#include "driver/diagnosis/diagnosis.h"
#include "driver/diagnosis/naming.h"

/* Finds the failure again, since a build for the debugger need not fail as the first did. */
static bool find_failure(const struct pairing *pairing, struct finding *finding,
                         struct error *error)
{
    struct session session;
    struct trial trial = {.replays = CHECKED_REPLAYS,
                          .each = plan_check_request(pairing->plan),
                          .hang_seconds = 2 * SHORT_HANG_SECONDS};
    *finding = (struct finding){.request = trial.each, .symptom.replay = 1, .damage.op = NO_OP};
    if (!trial_run(pairing, &trial, &session, error))
        return false;
    if (session_failed(&session))
        investigate(pairing, &session.failure, finding);
    return true;
}

static const char **add_command(const char **next, const char *command)
{
    *next++ = "-ex";
    *next++ = command;
    return next;
}

/* Where gdb stops if nothing fails. */
static const char *first_function(const struct subject *subject)
{
    const char *const *names = subject->functions.of;
    return names[ROLE_INIT] ? names[ROLE_INIT] : names[ROLE_MALLOC];
}

/* A crash stops gdb by itself. Any other failure is shown from the start of the guilty call. */
static bool run_gdb(const struct pairing *pairing, const struct failure *damage,
                    struct launch *launch, struct error *error)
{
    const char *function =
        damage->fault.kind ? failure_function(pairing, damage) : first_function(pairing->subject);
    if (strcmp(function, DRIVERS_REALLOC) == 0)
        function = pairing->subject->functions.of[ROLE_MALLOC];
    const char *argv[16] = {"gdb", "-q", pairing->subject->worker};
    const char **next = add_command(argv + 3, "set breakpoint pending on");
    bool stops = damage->fault.kind != FAULT_SIGNAL;
    bool at_op = stops && launch->page->job.stop_op != NO_OP;
    if (at_op)
        next = add_command(add_command(next, "break before_the_failing_op"), "run");
    if (stops && !strchr(function, ' '))
        next = add_command(next, arena_format(&launch->arena, "tbreak %s", function));
    add_command(next, at_op ? "continue" : "run");

    int files[LIBRARY_FILE] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, -1};
    memcpy(files + SHARED_FILE, launch->files + SHARED_FILE,
           sizeof files - SHARED_FILE * sizeof *files);
    pid_t gdb =
        process_start(&(struct command){.argv = argv, .interactive = true}, files, LIBRARY_FILE);
    if (gdb < 0)
        return fail(error, STATUS_LACKING, "cannot start gdb: %s; install the package gdb",
                    strerror(errno));
    signal(SIGINT, SIG_IGN);
    waitpid(gdb, NULL, 0);
    return true;
}

static bool debug(const struct pairing *pairing, struct launch *launch, struct arena *arena,
                  struct error *error)
{
    struct finding finding;
    if (!launch_prepare(launch, pairing, error) || !find_failure(pairing, &finding, error))
        return false;
    if (finding.damage.fault.kind) {
        struct diagnosis diagnosis;
        diagnosis_write(pairing, &finding, arena, &diagnosis);
        notice("%s:%lu: %s", pairing->trace->path, diagnosis.line, diagnosis.message);
    } else {
        notice("mdriver: this build passes %s, so gdb stops at %s", pairing->trace->path,
               first_function(pairing->subject));
    }
    launch->page->job.stop_replay = finding.symptom.replay ? finding.symptom.replay : 1;
    launch->page->job.stop_op = finding.damage.op;
    /* Before the first op, a malloc would be libc's. */
    if (!finding.damage.fault.kind && !pairing->subject->functions.of[ROLE_INIT])
        launch->page->job.stop_op = 0;
    launch->page->request = finding.request;
    return run_gdb(pairing, &finding.damage, launch, error);
}

bool plan_debug(const struct plan *plan, struct error *error)
{
    if (plan->subjects->kind != SUBJECT_MEMLIB)
        return fail(error, STATUS_BAD_INPUT, "only an allocator on memlib can be debugged");
    struct arena arena = {0};
    struct launch launch;
    struct pairing pairing = {plan, plan->subjects, plan->traces->trace,
                              subject_buffer(plan->subjects, &arena)};
    bool ran = debug(&pairing, &launch, &arena, error);
    launch_close(&launch);
    arena_release(&arena);
    return ran;
}
