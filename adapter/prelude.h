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
