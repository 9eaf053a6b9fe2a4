/* All that differs between processors: the saved registers that a signal handler is given. */
#ifndef WORKER_REGISTERS_H
#define WORKER_REGISTERS_H

#include <ucontext.h>

#include "driver/worker/protocol.h"

#if defined(__x86_64__)
#define SAVED_INSTRUCTION gregs[REG_RIP]
#define SAVED_STACK gregs[REG_RSP]
#define SAVED_RESULT gregs[REG_RAX]
#elif defined(__i386__)
#define SAVED_INSTRUCTION gregs[REG_EIP]
#define SAVED_STACK gregs[REG_ESP]
#define SAVED_RESULT gregs[REG_EAX]
#elif defined(__aarch64__)
#define SAVED_INSTRUCTION pc
#define SAVED_STACK sp
#define SAVED_RESULT regs[0]
#else
#error "mdriver runs on x86-64 and AArch64"
#endif

static inline uintptr_t instruction_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.SAVED_INSTRUCTION;
}

static inline uintptr_t stack_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.SAVED_STACK;
}

static inline void set_system_call_result(ucontext_t *context, long result)
{
    context->uc_mcontext.SAVED_RESULT = (__typeof__(context->uc_mcontext.SAVED_RESULT))result;
}

static inline enum access faulting_access(const ucontext_t *context)
{
#ifdef __aarch64__
    (void)context;
    return ACCESS_UNKNOWN;
#else
    enum { PAGE_FAULT_WRITE = 2 };
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE ? ACCESS_WRITE : ACCESS_READ;
#endif
}

#endif
