#include "driver/base/home.h"

#include <libgen.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/base/text.h"

/* The Makefile sets these for programs that are not ./mdriver: tests and sanitizer builds. */
#ifndef BUILD_FOLDER
#define BUILD_FOLDER "build"
#endif

char *home_path(const char *relative)
{
#ifdef HOME_FOLDER
    return text_format("%s/%s", HOME_FOLDER, relative);
#else
    char *program = must(realpath("/proc/self/exe", NULL));
    char *path = text_format("%s/%s", dirname(program), relative);
    free(program);
    return path;
#endif
}

char *built_path(const char *relative)
{
    char *inside = text_format("%s/%s", BUILD_FOLDER, relative);
    char *path = home_path(inside);
    free(inside);
    return path;
}
