/* cmocka, with the headers that it needs first. Its fail() macro would clash with the driver's. */
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "driver/base/error.h"

#include <cmocka.h>

#endif
