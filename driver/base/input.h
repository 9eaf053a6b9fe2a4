#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <stddef.h>

/*
 * The bytes of a regular file and then a NUL, malloc'd. NULL with errno set on failure: EFBIG if it
 * is longer than `most`, EINVAL for a pipe or a device. Never waits for a writer.
 */
char *input_read_file(const char *path, size_t most, size_t *length);

#endif
