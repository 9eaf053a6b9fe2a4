/* The processes of a command that are still running when it has ended. */
#ifndef RECORD_SURVIVORS_H
#define RECORD_SURVIVORS_H

#include "driver/record/launch.h"

void survivors_warn(const struct launch *launch);

#endif
