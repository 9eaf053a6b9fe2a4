/* The processes of a command that are still running when it has ended. */
#ifndef RECORD_SURVIVORS_H
#define RECORD_SURVIVORS_H

#include "driver/record/launch.h"

/* Zombies and the kernel's threads run none, and other users' are not shown. */
bool runs_a_program(pid_t pid);
void survivors_warn(const struct launch *launch);

#endif
