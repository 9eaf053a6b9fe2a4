/* The folder that holds the mdriver program, its traces, profiles, headers and build/. */
#ifndef BASE_HOME_H
#define BASE_HOME_H

/* Malloc'd absolute paths: of a source or data file, and of something that make built. */
char *home_path(const char *relative);
char *built_path(const char *relative);

#endif
