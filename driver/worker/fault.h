/* Ending the worker with a fault in its report. */
#ifndef WORKER_FAULT_H
#define WORKER_FAULT_H

#include "driver/worker/protocol.h"

struct rig;

/* The rig may still be empty: it is read when a fault happens. */
void fault_report_to(struct report *to, const struct rig *from);
/* Turns crashes, and SIGNAL_WHERE, into faults with a backtrace. */
void fault_catch_signals(void);

_Noreturn void fault_raise(struct fault fault);
_Noreturn void fault_with_text(enum fault_kind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
