#include "driver/worker/fault.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

#include "driver/worker/registers.h"
#include "driver/worker/rig.h"

static struct report *report;
static const struct rig *rig;

void fault_report_to(struct report *to, const struct rig *from)
{
    report = to;
    rig = from;
}

static void add_frame(uintptr_t address)
{
    struct fault *fault = &report->fault;
    if (image_holds(&rig->image, address) && fault->frame_count < MOST_FRAMES)
        fault->frames[fault->frame_count++] = address - (uintptr_t)rig->image.base;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *depth)
{
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    /* The interrupted frame is listed already. A return address lies just past its call. */
    if (!interrupted)
        add_frame(address - 1);
    return ++*(int *)depth < 64 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The fault is saved first, because walking a damaged stack can itself be fatal. */
static _Noreturn void end_with(struct fault fault, uintptr_t instruction)
{
    fault.heap_start = (uintptr_t)rig_heap_start(rig);
    fault.heap_size = rig_heap_size(rig);
    report->fault = fault;
    if (rig->job && rig->job->stop_replay)
        raise(SIGTRAP);
    add_frame(instruction);
    _Unwind_Backtrace(visit_frame, &(int){0});
    _exit(1);
}

void fault_raise(struct fault fault)
{
    end_with(fault, 0);
}

void fault_with_text(enum fault_kind kind, const char *format, ...)
{
    struct fault fault = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault.text, sizeof fault.text, format, arguments);
    va_end(arguments);
    fault_raise(fault);
}

void mdriver_foreign_memory(const char *function)
{
    fault_with_text(FAULT_FOREIGN, "%s", function);
}

static uint64_t first_frame; /* wide, since a 32-bit stack ends just under 4 GiB */

static void on_signal(int number, siginfo_t *info, void *context)
{
    enum { NEAR_STACK = 1 << 16 };
    struct fault fault = {.kind = FAULT_SIGNAL, .value = (uint64_t)number, .address = NO_OFFSET};
    if (number == SIGABRT)
        memcpy(fault.text, report->fault.text, sizeof fault.text);
    /* The kernel gives no address when the pointer is not one that could ever be mapped. */
    if ((number == SIGSEGV || number == SIGBUS) && info->si_code > 0 &&
        info->si_code != SI_KERNEL) {
        uint64_t address = (uintptr_t)info->si_addr;
        fault.address = address;
        fault.access = faulting_access(context);
        fault.stack_overflow =
            address + NEAR_STACK >= stack_pointer(context) && address < first_frame + NEAR_STACK;
    }
    end_with(fault, instruction_pointer(context));
}

void fault_catch_signals(void)
{
    static const int numbers[] = {CRASH_SIGNALS, SIGNAL_WHERE};
    static char stack[1 << 17];
    first_frame = (uintptr_t)__builtin_frame_address(0);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}
