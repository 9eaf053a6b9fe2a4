/* These programs use only a course's header and libc, as a student's would. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include <stdbool.h>
#include <stdio.h>

static int failures;

static inline void expect(bool holds, const char *claim)
{
    printf("%-4s %s\n", holds ? "ok" : "FAIL", claim);
    failures += !holds;
}

#endif
