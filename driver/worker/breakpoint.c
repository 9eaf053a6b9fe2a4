#include "driver/worker/breakpoint.h"

__attribute__((noinline)) void before_the_failing_op(struct report *report)
{
    report->heartbeat++;
}
