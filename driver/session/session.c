#include "driver/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/clock.h"
#include "driver/base/process.h"
#include "driver/session/sandbox.h"

#define TICK_SECONDS 0.02
#define LIKELY_HANG_SHARE 0.25
/* One op may copy or fault in the whole payload. */
#define SLOWEST_BYTES_PER_SECOND 2.5e8
/* How much longer than its checked replay an allocator's unchecked one may take. */
#define UNCHECKED_SLACK 10
#define SLOWEST_SECONDS_PER_OP 2e-6

enum outcome { ANSWERED, ENDED, HUNG, OVERDUE, TOO_LARGE };

/* Time is the worker's own: processor time, and time asleep. Waiting for a core does not count. */
struct watch {
    clockid_t clock;
    double last_tick, processor, spent;
    double spent_at_progress, spent_at_replay;
    uint64_t progress, replay;
};

uint64_t session_memory_limit(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 2;
}

static ssize_t read_output(struct session *session)
{
    char bytes[1 << 16];
    ssize_t got = read(session->output_pipe, bytes, sizeof bytes);
    if (got <= 0)
        return got;
    size_t length = (size_t)got;
    if (session->output_bytes < OUTPUT_HEAD) {
        size_t room = OUTPUT_HEAD - (size_t)session->output_bytes;
        memcpy(session->output + session->output_bytes, bytes, length < room ? length : room);
    }
    session->output_bytes += length;
    return got;
}

static void read_status(pid_t worker, bool *asleep, uint64_t *resident)
{
    char path[64], text[4096] = "";
    snprintf(path, sizeof path, "/proc/%d/status", worker);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    (void)!read(file, text, sizeof text - 1);
    close(file);
    const char *anonymous = strstr(text, "RssAnon:");
    *asleep = strstr(text, "State:\tS") || strstr(text, "State:\tT");
    *resident = anonymous ? strtoull(anonymous + strlen("RssAnon:"), NULL, 10) * 1024 : 0;
}

static double processor_seconds(const struct watch *watch)
{
    return (double)clock_nanoseconds(watch->clock) * 1e-9;
}

/* ANSWERED here means that the worker may go on. */
static enum outcome tick(struct session *session, struct watch *watch)
{
    const struct report *live = &session->launch.page->report;
    bool asleep;
    uint64_t resident;
    read_status(session->worker, &asleep, &resident);
    double processor = processor_seconds(watch);
    watch->spent += fmax(processor - watch->processor, asleep ? TICK_SECONDS : 0);
    watch->processor = processor;

    uint64_t replay = live->replay, progress = live->op + (live->heartbeat << 32) + (replay << 48);
    if (progress != watch->progress)
        watch->spent_at_progress = watch->spent;
    if (replay > watch->replay)
        watch->spent_at_replay = watch->spent;
    watch->progress = progress;
    watch->replay = replay > watch->replay ? replay : watch->replay;

    double patience = session->hang_seconds +
                      (double)session->pairing.trace->peak_payload / SLOWEST_BYTES_PER_SECOND;
    if (live->stage != STAGE_OP)
        patience += fmax(UNCHECKED_SLACK * session->slowest_replay,
                         SLOWEST_SECONDS_PER_OP * (double)session->pairing.trace->op_count);
    double timeout = session->pairing.plan->timeout;
    if (resident > session_memory_limit())
        return TOO_LARGE;
    bool is_overdue = timeout > 0 && watch->spent - watch->spent_at_replay > timeout;
    /* A short timeout comes before a hang is certain, but one long op is the likelier cause. */
    if (is_overdue)
        patience -= session->hang_seconds * (1 - LIKELY_HANG_SHARE);
    if (watch->spent - watch->spent_at_progress > patience)
        return HUNG;
    return is_overdue ? OVERDUE : ANSWERED;
}

static enum outcome await_answer(struct session *session, uint64_t replays)
{
    struct pollfd files[] = {{.fd = session->channel, .events = POLLIN},
                             {.fd = session->output_pipe, .events = POLLIN}};
    struct watch watch = {.last_tick = monotonic_seconds()};
    clock_getcpuclockid(session->worker, &watch.clock);
    double started = watch.processor = processor_seconds(&watch);
    double timeout = session->pairing.plan->timeout;
    for (;;) {
        poll(files, 2, (int)(TICK_SECONDS * 1000));
        if (files[1].revents && read_output(session) == 0)
            files[1].fd = -1;
        if (files[0].revents) {
            double each = (processor_seconds(&watch) - started) / (double)replays;
            session->slowest_replay = fmax(session->slowest_replay, each);
            return read(session->channel, &(char){0}, 1) == 1 ? ANSWERED : ENDED;
        }
        if (monotonic_seconds() - watch.last_tick < TICK_SECONDS)
            continue;
        watch.last_tick = monotonic_seconds();
        enum outcome outcome = tick(session, &watch);
        if (outcome != ANSWERED)
            return outcome;
        /* The replay count is the worker's word, so this deadline does not rest on it. */
        if (timeout > 0 && watch.spent > timeout * fmin((double)replays + 1, 4))
            return OVERDUE;
    }
}

static void copy_report(struct session *session)
{
    struct report *report = &session->report;
    memcpy(report, &session->launch.page->report, sizeof *report);
    report->fault.text[sizeof report->fault.text - 1] = '\0';
    report->team_problem[sizeof report->team_problem - 1] = '\0';
    report->edge_case_name[sizeof report->edge_case_name - 1] = '\0';
    report->edge_case_outcome[sizeof report->edge_case_outcome - 1] = '\0';
}

/* Gives it a moment to end by itself, which a worker that has closed its channel is doing. */
static int end_worker(struct session *session, double grace_seconds)
{
    int status = 0;
    double deadline = monotonic_seconds() + grace_seconds;
    while (waitpid(session->worker, &status, WNOHANG) == 0) {
        if (monotonic_seconds() >= deadline) {
            kill(session->worker, SIGKILL);
            waitpid(session->worker, &status, 0);
            break;
        }
        if (read_output(session) <= 0)
            usleep(100);
    }
    while (read_output(session) > 0)
        continue;
    session->worker = 0;
    return status;
}

static bool is_plausible(const struct fault *fault, const struct trace *trace)
{
    bool names_block = fault->block < trace->op_count && op_allocates(trace->ops[fault->block]);
    bool needs_block = fault->kind >= FAULT_OVERLAP && fault->kind <= FAULT_RECLAIMED;
    bool may_lack_block = fault->kind == FAULT_REALLOC_LOST || fault->kind == FAULT_RECLAIMED;
    if (fault->frame_count > MOST_FRAMES)
        return false;
    if (fault->kind == FAULT_TAGS)
        return fault->value < TAG_RULES && (names_block || fault->block == NO_OP);
    return fault->kind >= FAULT_LOAD && fault->kind <= FAULT_SIGNAL &&
           (!needs_block || names_block || (may_lack_block && fault->block == NO_OP));
}

static void record_failure(struct session *session, enum outcome outcome, enum order order)
{
    static const enum fault_kind stopped_for[] = {
        [HUNG] = FAULT_HANG, [OVERDUE] = FAULT_TIMEOUT, [TOO_LARGE] = FAULT_MEMORY};
    if (outcome != ENDED)
        kill(session->worker, SIGNAL_WHERE);
    int status = end_worker(session, 1);
    copy_report(session);

    const struct report *report = &session->report;
    const struct trace *trace = session->pairing.trace;
    struct failure *failure = &session->failure;
    failure->stage = report->stage <= STAGE_BETWEEN ? (enum stage)report->stage : STAGE_BETWEEN;
    bool in_op = failure->stage == STAGE_OP || failure->stage == STAGE_CHECKER;
    failure->op = in_op && report->op < trace->op_count ? report->op : NO_OP;
    failure->replay = report->replay;
    failure->in_collector = report->is_collector;
    failure->unchecked = order != ORDER_CHECK && order != ORDER_LOAD;

    if (is_plausible(&report->fault, trace))
        failure->fault = report->fault;
    else if (WIFSIGNALED(status))
        failure->fault = (struct fault){
            .kind = FAULT_SIGNAL, .value = (uint64_t)WTERMSIG(status), .address = NO_OFFSET};
    else
        failure->fault = (struct fault){.kind = FAULT_EXIT, .value = (uint64_t)WEXITSTATUS(status)};
    if (outcome != ENDED)
        failure->fault.kind = stopped_for[outcome];
}

bool session_ask(struct session *session, struct worker_request request)
{
    if (!session->worker)
        return false;
    double started = monotonic_seconds();
    uint64_t replays = request.replays + request.warm_ups;
    session->launch.page->request = request;
    send(session->channel, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    enum outcome outcome = await_answer(session, replays ? replays : 1);
    session->answer_seconds = monotonic_seconds() - started;
    if (outcome == ANSWERED)
        copy_report(session);
    else
        record_failure(session, outcome, (enum order)request.order);
    return outcome == ANSWERED;
}

void session_reject(struct session *session, const char *figure)
{
    if (session->worker)
        end_worker(session, 0);
    session->failure.fault = (struct fault){.kind = FAULT_IMPOSSIBLE};
    session->failure.op = NO_OP;
    snprintf(session->failure.fault.text, sizeof session->failure.fault.text, "%s", figure);
}

/* The same addresses and stack in every run make failures repeat, and steady the timing. */
static bool make_repeatable(void *unused)
{
    (void)unused;
    personality(ADDR_NO_RANDOMIZE);
    setrlimit(RLIMIT_STACK, &(struct rlimit){WORKER_STACK_BYTES, WORKER_STACK_BYTES});
    return true;
}

static bool start_worker(struct session *session, struct error *error)
{
    struct launch *launch = &session->launch;
    const char *program = session->pairing.subject->worker;
    int channel[2] = {-1, -1}, output[2] = {-1, -1};
    bool connected = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 &&
                     pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0;
    session->channel = channel[0];
    session->output_pipe = output[0];
    launch->files[CHANNEL_FILE] = channel[1];
    launch->files[STDOUT_FILENO] = launch->files[STDERR_FILENO] = output[1];

    struct command command = {.argv = (const char *[]){program, NULL},
                              .environment = launch->environment,
                              .prepare = make_repeatable};
    pid_t worker = connected ? process_start(&command, launch->files, WORKER_FILES) : -1;
    if (worker < 0)
        return fail(error, STATUS_LACKING, "cannot start %s: %s", program, strerror(errno));
    launch_close_files(launch);
    session->worker = worker;
    return true;
}

static bool confine(struct session *session, struct error *error)
{
    const struct subject *subject = session->pairing.subject;
    if (!subject->confined || (!session->pairing.plan->must_confine && !sandbox_available()))
        return true;
    return (sandbox_available() &&
            sandbox_build(&session->launch.page->job, session->worker, subject->m32)) ||
           fail(error, STATUS_LACKING,
                "this machine cannot confine %s: it needs seccomp filters (Linux 4.17 or later)",
                subject->name);
}

static bool fail_to_load_peer(const struct session *session, struct error *error)
{
    static const char *const packages[][2] = {{"mimalloc", "libmimalloc-dev"},
                                              {"jemalloc", "libjemalloc2"},
                                              {"tcmalloc", "libtcmalloc-minimal4"}};
    const struct subject *subject = session->pairing.subject;
    const struct fault *fault = &session->failure.fault;
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (strcmp(subject->spec, packages[i][0]) == 0)
            return fail(error, STATUS_LACKING, "cannot run %s: %s; install the package %s",
                        subject->name, fault->text, packages[i][1]);
    return fail(error, STATUS_BAD_INPUT, "cannot run %s: %s", subject->name, fault->text);
}

/* Short of address space, a peer crashes, or collects more often and so gets other figures. */
static bool check_room_for_peer(const struct pairing *pairing, struct error *error)
{
    enum { OWN_BYTES = 128 << 20, TIMES_PAYLOAD = 4 };
    const struct subject *subject = pairing->subject;
    struct rlimit space;
    getrlimit(RLIMIT_AS, &space);
    return subject->kind == SUBJECT_MEMLIB || !subject->library ||
           space.rlim_cur == RLIM_INFINITY ||
           (space.rlim_cur >= OWN_BYTES &&
            (space.rlim_cur - OWN_BYTES) / TIMES_PAYLOAD >= pairing->trace->peak_payload) ||
           fail(error, STATUS_LACKING, "%s needs more address space for %s; raise `ulimit -v`",
                subject->name, pairing->trace->path);
}

bool session_open(struct session *session, const struct pairing *pairing, double hang_seconds,
                  struct error *error)
{
    *session = (struct session){
        .pairing = *pairing, .channel = -1, .output_pipe = -1, .hang_seconds = HANG_SECONDS};
    if (!launch_prepare(&session->launch, pairing, error) || !check_room_for_peer(pairing, error) ||
        !start_worker(session, error) || !confine(session, error))
        return false;
    if (!session_ask(session, (struct worker_request){.order = ORDER_START})) {
        const char *reason = session->report.fault.text;
        return fail(error, STATUS_LACKING, "cannot start a worker for %s: %s",
                    pairing->subject->name, *reason ? reason : session->output);
    }
    session->reserved_heap = session->report.reserved_heap;
    session->hang_seconds = hang_seconds;
    if (!session_ask(session, (struct worker_request){.order = ORDER_LOAD}) &&
        pairing->subject->kind == SUBJECT_MALLOC && session->failure.fault.kind == FAULT_LOAD)
        return fail_to_load_peer(session, error);
    return true;
}

void session_close(struct session *session)
{
    if (!session->pairing.plan)
        return;
    if (session->worker)
        end_worker(session, 0);
    if (session->channel >= 0)
        close(session->channel);
    if (session->output_pipe >= 0)
        close(session->output_pipe);
    session->channel = session->output_pipe = -1;
    launch_close(&session->launch);
}
