/* Comes before each of a user's files. It includes no system header: the file may set features. */
#pragma GCC system_header

/* Written by the driver: the MDRIVER_ macros, and renamings of the functions that the file calls.
 */
#include <mdriver_binding.h>

/* Older compilers, which only warn of these, would refuse them as flags. */
#if __GNUC__ >= 14 && !defined __clang__
#pragma GCC diagnostic warning "-Wreturn-mismatch"
#pragma GCC diagnostic warning "-Wdeclaration-missing-parameter-type"
#endif

/* Code under these attributes would not be counted. */
#ifdef MDRIVER_COUNTS_WORK
#pragma GCC poison no_sanitize no_sanitize_coverage disable_sanitizer_instrumentation
#pragma GCC poison __no_sanitize__ __no_sanitize_coverage__ __disable_sanitizer_instrumentation__
#endif
