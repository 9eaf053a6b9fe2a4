#include "driver/session/sandbox.h"

#include <pthread.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/base/memory.h"

/* What the loader, memlib, the clock, printf and abort need, on descriptors that are open. */
static const int allowed[] = {
    SCMP_SYS(read),
    SCMP_SYS(pread64),
    SCMP_SYS(write),
    SCMP_SYS(writev),
    SCMP_SYS(close),
    SCMP_SYS(fstat),
    SCMP_SYS(fstat64),
    SCMP_SYS(mmap),
    SCMP_SYS(mmap2),
    SCMP_SYS(brk),
    SCMP_SYS(munmap),
    SCMP_SYS(mprotect),
    SCMP_SYS(rt_sigaction),
    SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(sigreturn),
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(clock_gettime64),
    SCMP_SYS(gettimeofday),
    SCMP_SYS(time),
    SCMP_SYS(clock_nanosleep),
    SCMP_SYS(restart_syscall),
    SCMP_SYS(getrandom),
    SCMP_SYS(futex),
    SCMP_SYS(seccomp),
    SCMP_SYS(exit),
    SCMP_SYS(exit_group),
};
static const int allowed_on_library[] = {SCMP_SYS(newfstatat), SCMP_SYS(statx),
                                         SCMP_SYS(fstatat64)};
static const int denied_after_load[] = {SCMP_SYS(mmap),       SCMP_SYS(mmap2), SCMP_SYS(brk),
                                        SCMP_SYS(newfstatat), SCMP_SYS(statx), SCMP_SYS(fstatat64)};

/* libseccomp keeps state of its own. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

bool sandbox_available(void)
{
    enum { LEVEL_WITH_SPEC_ALLOW = 4 };
    pthread_mutex_lock(&library_lock);
    bool available = seccomp_api_get() >= LEVEL_WITH_SPEC_ALLOW;
    pthread_mutex_unlock(&library_lock);
    return available;
}

static scmp_filter_ctx begin_filter(uint32_t otherwise, bool m32)
{
    scmp_filter_ctx rules = must(seccomp_init(otherwise));
    if (m32) {
        seccomp_arch_add(rules, SCMP_ARCH_X86);
        seccomp_arch_remove(rules, SCMP_ARCH_NATIVE);
    }
    return rules;
}

static bool end_filter(scmp_filter_ctx rules, struct filter *filter)
{
    int file = memfd_create("filter", MFD_CLOEXEC);
    ssize_t bytes = seccomp_export_bpf(rules, file) == 0
                        ? pread(file, filter->code, sizeof filter->code, 0)
                        : 0;
    filter->length = bytes > 0 ? (size_t)bytes / sizeof *filter->code : 0;
    close(file);
    seccomp_release(rules);
    return filter->length > 0 && filter->length < COUNT_OF(filter->code);
}

bool sandbox_build(struct job *job, pid_t worker, bool m32)
{
    pthread_mutex_lock(&library_lock);
    scmp_filter_ctx rules = begin_filter(SCMP_ACT_TRAP, m32);
    int failed = seccomp_rule_add(rules, SCMP_ACT_ALLOW, SCMP_SYS(tgkill), 1,
                                  SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)worker, 0));
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        failed |= seccomp_rule_add(rules, SCMP_ACT_ALLOW, allowed[i], 0);
    for (size_t i = 0; i < COUNT_OF(allowed_on_library); i++)
        failed |= seccomp_rule_add(rules, SCMP_ACT_ALLOW, allowed_on_library[i], 1,
                                   SCMP_A0(SCMP_CMP_EQ, LIBRARY_FILE, 0));
    failed |= !end_filter(rules, &job->before_load);

    rules = begin_filter(SCMP_ACT_ALLOW, m32);
    for (size_t i = 0; i < COUNT_OF(denied_after_load); i++)
        failed |= seccomp_rule_add(rules, SCMP_ACT_TRAP, denied_after_load[i], 0);
    failed |= !end_filter(rules, &job->after_load);
    pthread_mutex_unlock(&library_lock);
    return !failed;
}

char *sandbox_call_name(int number, bool m32)
{
    return seccomp_syscall_resolve_num_arch(m32 ? SCMP_ARCH_X86 : SCMP_ARCH_NATIVE, number);
}
