#ifndef DIAGNOSIS_DEBUGGER_H
#define DIAGNOSIS_DEBUGGER_H

#include "driver/session/plan.h"

/* Runs gdb on the first subject and trace, and returns when the user leaves it. */
bool plan_debug(const struct plan *plan, struct error *error);

#endif
