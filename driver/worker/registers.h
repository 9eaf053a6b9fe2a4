/* All that differs between processors: the saved registers that a signal handler is given. */
#ifndef WORKER_REGISTERS_H
#define WORKER_REGISTERS_H

#include <signal.h>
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
    enum { CLASS_SHIFT = 26, CLASS_MASK = 0x3f, DATA_ABORT = 0x24, ABORT_WRITE = 1 << 6 };
    /* A list of records follows the registers. One holds the exception's syndrome. */
    const unsigned char *next = context->uc_mcontext.__reserved;
    for (const struct esr_context *record; (record = (const void *)next)->head.magic;
         next += record->head.size)
        if (record->head.magic == ESR_MAGIC &&
            (record->esr >> CLASS_SHIFT & CLASS_MASK) == DATA_ABORT)
            return record->esr & ABORT_WRITE ? ACCESS_WRITE : ACCESS_READ;
    return ACCESS_UNKNOWN;
#else
    enum { PAGE_FAULT_WRITE = 2 };
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE ? ACCESS_WRITE : ACCESS_READ;
#endif
}

#endif
