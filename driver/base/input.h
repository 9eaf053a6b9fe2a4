#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <stdbool.h>
#include <stddef.h>

/*
 * The bytes of a regular file and then a NUL, malloc'd. NULL with errno set on failure: EFBIG if it
 * is longer than `most`, EINVAL for a pipe or a device. Never waits for a writer.
 */
char *input_read_file(const char *path, size_t most, size_t *length);

/* Do both paths lead to one regular file? */
bool input_is_same_file(const char *a, const char *b);

#endif
