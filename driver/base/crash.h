#ifndef BASE_CRASH_H
#define BASE_CRASH_H

#include <signal.h>

/* The signals that a program brings on itself, for an initializer. */
#define CRASH_SIGNALS SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP

#endif
