#include "driver/worker/confine.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver/worker/adapter.h"
#include "driver/worker/fault.h"
#include "driver/worker/registers.h"
#include "driver/worker/resident.h"

/* Address space for the library's statics, the worker's two copies of them, and the stack. */
#define ROOM_TO_LOAD (UINT64_C(1) << 30)

static struct report *denials;
static volatile sig_atomic_t library_opened, memory_calls_are_faults;

/*
 * dlopen runs the library's constructors, so the filter has to be in force before it. The kernel
 * never lets it open anything: it is handed a descriptor that was open already.
 */
static void on_denied_call(int number, siginfo_t *info, void *context)
{
    (void)number;
    if (info->si_syscall == SYS_openat && !library_opened) {
        library_opened = 1;
        set_system_call_result(context, LIBRARY_FILE);
        return;
    }
    if (memory_calls_are_faults && (info->si_syscall == SYS_brk || info->si_syscall == SYS_mmap))
        mdriver_foreign_memory(info->si_syscall == SYS_brk ? "malloc or sbrk" : "mmap");
    if (!denials->denied_call)
        denials->denied_call = (uint64_t)info->si_syscall + 1;
    /* brk has no error codes: it fails by returning a break below the one asked for. */
    set_system_call_result(context, info->si_syscall == SYS_brk ? 0 : -EPERM);
}

static void install(const struct filter *filter)
{
    struct sock_fprog program = {(unsigned short)filter->length,
                                 (struct sock_filter *)filter->code};
    /* Without the flag some kernels slow a filtered process down, and libc would not be. */
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program))
        fault_with_text(FAULT_MACHINE, "seccomp: %s", strerror(errno));
}

void confine_before_load(const struct job *job, struct report *report)
{
    if (!job->before_load.length)
        return;
    denials = report;
    dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL);
    uint64_t space = mapped_bytes() + ROOM_TO_LOAD;
    if (space < RLIM_INFINITY)
        setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)space, (rlim_t)space});
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_denied_call, .sa_flags = SA_SIGINFO},
              NULL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    install(&job->before_load);
}

void confine_after_load(const struct job *job, bool has_adapter)
{
    if (!job->after_load.length)
        return;
    install(&job->after_load);
    /* Uses up what libc's heap has in hand, so that none is left to hide metadata in. */
    uint64_t denied_before = denials->denied_call;
    static void *volatile taken;
    for (size_t size = 4096; size >= 16; size /= 16)
        do
            taken = malloc(size);
        while (taken);
    denials->denied_call = denied_before;
    memory_calls_are_faults = !has_adapter;
}
