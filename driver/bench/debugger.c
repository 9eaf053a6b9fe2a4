/* Runs a worker under gdb, stopped where the allocator first goes wrong. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/bench/diagnosis.h"
#include "driver/bench/fault_words.h"

/* Finds the failure again, since a build for the debugger need not fail as the first did. */
static bool find_failure(const struct pairing *pairing, struct finding *finding, struct error *error)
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

/* The driver's own descriptors may stand on the numbers that the worker expects. */
static bool hand_over_files(const struct launch *launch)
{
    int copies[WORKER_FILES];
    for (int file = SHARED_FILE; file <= LOG_FILE; file++)
        copies[file] = fcntl(launch->files[file], F_DUPFD_CLOEXEC, WORKER_FILES);
    for (int file = SHARED_FILE; file <= LOG_FILE; file++) {
        /* One of them keeps the scratch folder, with the library in it, alive until gdb ends. */
        (void)fcntl(file, F_DUPFD, WORKER_FILES);
        if (dup2(copies[file], file) < 0)
            return false;
    }
    return true;
}

static void start_gdb(const struct pairing *pairing, const struct finding *finding, struct arena *arena)
{
    const struct failure *damage = &finding->damage;
    bool crashes = damage->fault.kind == FAULT_SIGNAL;
    const char *function = damage->fault.kind ? failure_function(pairing, damage) : "mm_init";
    const char *argv[20] = {"gdb", "-q", "-ex", "set breakpoint pending on"}, **next = argv + 4;
    const char *commands[] = {damage->op == NO_OP ? NULL : "tbreak before_the_failing_op",
                              damage->op == NO_OP ? NULL : "run",
                              strchr(function, ' ') ? NULL : arena_format(arena, "tbreak %s", function),
                              damage->op == NO_OP ? "run" : "continue"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *command = crashes ? (i == 0 ? "run" : NULL) : commands[i];
        if (command) {
            *next++ = "-ex";
            *next++ = command;
        }
    }
    *next = pairing->subject->worker;
    signal(SIGPIPE, SIG_DFL);
    execvp(argv[0], (char *const *)argv);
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
        notice("mdriver: this build passes %s, so gdb stops at mm_init", pairing->trace->path);
    }
    launch->page->job.stop_replay = finding.symptom.replay ? finding.symptom.replay : 1;
    launch->page->job.stop_op = finding.damage.op;
    launch->page->request = finding.request;
    if (hand_over_files(launch))
        start_gdb(pairing, &finding, arena);
    return fail(error, STATUS_LACKING, "cannot start gdb: %s; install the package gdb",
                strerror(errno));
}

bool plan_debug(const struct plan *plan, struct error *error)
{
    if (plan->subjects->kind != SUBJECT_MEMLIB)
        return fail(error, STATUS_BAD_INPUT, "only an allocator on memlib can be debugged");
    struct arena arena = {0};
    struct launch launch;
    struct pairing pairing = {plan, plan->subjects, plan->traces->trace,
                              subject_buffer(plan->subjects, &arena)};
    debug(&pairing, &launch, &arena, error);
    launch_close(&launch);
    arena_release(&arena);
    return false;
}
