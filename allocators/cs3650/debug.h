#ifndef CS3650_DEBUG_H
#define CS3650_DEBUG_H

#include <stdio.h>

/* The format must be a string literal. */
#ifdef SHUSH
#define debug_printf(...) ((void)0)
#else
#define debug_printf(...) ((void)fprintf(stderr, "DEBUG: " __VA_ARGS__))
#endif

#endif
