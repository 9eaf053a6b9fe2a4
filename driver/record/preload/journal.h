/* An image's end of the folder in shared.h. Nothing here allocates or leaves a descriptor open. */
#ifndef PRELOAD_JOURNAL_H
#define PRELOAD_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define EXPORTED __attribute__((visibility("default")))
/* Other models of thread-local storage may call malloc. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* Finds the folder that the environment variable names, if it still exists. Call it first. */
bool journal_attach(const char *variable);
/* Zeroed memory that a forked child finds zeroed again, even before any atfork handler runs. */
void *journal_unforked_memory(size_t size);

/* Both keep errno, and post a failure on the board. */
/* Starts this image's journal with `size` zero bytes, and maps them. NULL on failure. */
void *journal_create(size_t size);
bool journal_write(const void *bytes, size_t size, off_t offset);

#endif
