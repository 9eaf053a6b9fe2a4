/* Stands in for a missing debug.h. A line for every call would be all that gets timed. */
#ifndef debug_printf
#define debug_printf(...) ((void)0)
#endif
