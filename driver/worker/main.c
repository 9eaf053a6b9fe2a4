/* The process that runs an allocator's code: one allocator, one trace, and the driver's orders. */
#include <assert.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <wchar.h>

#include "driver/worker/check.h"
#include "driver/worker/confine.h"
#include "driver/worker/edge_cases.h"
#include "driver/worker/fault.h"
#include "driver/worker/load.h"
#include "driver/worker/stopwatch.h"
#include "memlib_control.h"

static struct rig rig;
static struct ledger ledger;
static struct stopwatch stopwatch;

/* libc's own would need malloc for its message, which a confined worker has none of. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): assert() calls it by this name. */
void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function)
{
    fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, assertion);
    snprintf(rig.report->fault.text, sizeof rig.report->fault.text, "%s", assertion);
    abort();
}

static uint64_t reserve_heap(uint64_t limit)
{
    /* Under `ulimit -v`, half of the address space is left for the tables. */
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY &&
        limit > space.rlim_cur / 2)
        limit = space.rlim_cur / 2;
    uint64_t reserved = mem_reserve(limit);
    if (!reserved)
        fault_with_text(FAULT_MACHINE, "too little address space for a heap");
    return reserved;
}

static void start(struct shared_page *page)
{
    /* Huge pages would hide what is resident, and come and go with the machine's state. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    int first_to_kill = open("/proc/self/oom_score_adj", O_WRONLY);
    (void)!write(first_to_kill, "1000", 4);
    close(first_to_kill);
    setvbuf(stdout, NULL, _IONBF, 0);
    fwide(stderr, -1); /* or perror would open a stream of its own */

    rig_open(&rig, page);
    for (int file = SHARED_FILE; file <= LOG_FILE; file++)
        close(file);
    payload_prepare();
    stopwatch_open(&stopwatch, &rig, &ledger);
    page->report.reserved_heap = rig.owns_heap ? 0 : reserve_heap(page->job.heap_limit);
    if (!rig.owns_heap)
        mem_open_page_below(true);
    ledger_open(&ledger, &rig, page->report.reserved_heap + page->job.buffer_size + 64);
    confine_before_load(&page->job, &page->report);
}

enum { HUGE_BYTES = 32 << 20 }; /* glibc maps such a block in any program, and need not clear it */

/* To clear one huge block takes longer than to map and unmap a hundred. */
static bool mapping_is_quicker(void)
{
    size_t huge = 0, cleared = 0;
    for (const struct op *op = rig.ops; op < rig.ops + rig.op_count; op++) {
        bool is_huge = op_allocates(*op) && op_size(*op, rig.operands) >= HUGE_BYTES;
        huge += is_huge;
        cleared += is_huge && op_kind(*op) == OP_CALLOC;
    }
    return cleared > huge / 100;
}

/* Otherwise glibc returns its memory after each replay, while memlib's stays warm. */
static void keep_libc_warm(void)
{
    static bool done;
    if (!done && rig.owns_heap) {
        mallopt(M_TRIM_THRESHOLD, -1);
        if (!mapping_is_quicker() || !mallopt(M_MMAP_THRESHOLD, HUGE_BYTES))
            mallopt(M_MMAP_MAX, 0);
    }
    done = true;
}

static void obey(struct shared_page *page, const struct worker_request *request)
{
    /* Memory is measured with libc as programs find it. */
    if (request->order >= ORDER_CHECK && !request->measure_memory)
        keep_libc_warm();
    switch ((enum order)request->order) {
    case ORDER_START:
        start(page);
        break;
    case ORDER_LOAD:
        load_allocator(&rig);
        confine_after_load(&page->job, rig.allocator.has_adapter);
        break;
    case ORDER_CHECK:
        stopwatch.checked_digest = check_replay(&rig, &ledger, request);
        break;
    case ORDER_TIME:
        stopwatch.seat = (size_t)request->seat;
        stopwatch_time(&stopwatch, request->warm_ups, request->replays);
        break;
    case ORDER_UNLOAD:
        load_nothing(&rig);
        break;
    case ORDER_CLOCK_OPS:
        stopwatch_clock_ops(&stopwatch, request->replays);
        break;
    case ORDER_COUNT_WORK:
        stopwatch_count_work(&stopwatch);
        break;
    case ORDER_EDGE_CASE:
        edge_case_try(&rig, (size_t)request->edge_case);
        break;
    }
}

static void run_under_debugger(struct shared_page *page)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){WORKER_STACK_BYTES, WORKER_STACK_BYTES});
    page->report = (struct report){0};
    obey(page, &(struct worker_request){.order = ORDER_START});
    obey(page, &(struct worker_request){.order = ORDER_LOAD});
    while (page->report.replay < page->job.stop_replay)
        obey(page, &page->request);
}

int main(void)
{
    struct shared_page *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, SHARED_FILE, 0);
    if (page == MAP_FAILED) {
        fputs("This program is a part of mdriver, which starts it.\n", stderr);
        return 2;
    }
    fault_report_to(&page->report, &rig);
    if (page->job.stop_replay) {
        run_under_debugger(page);
        return 0;
    }

    fault_catch_signals();
    for (char byte; read(CHANNEL_FILE, &byte, 1) == 1;) {
        struct worker_request request = page->request;
        obey(page, &request);
        if (write(CHANNEL_FILE, &byte, 1) != 1)
            break;
    }
    _exit(0);
}
