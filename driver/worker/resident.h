/* This process's memory, as the kernel counts it. Neither function uses libc's heap. */
#ifndef WORKER_RESIDENT_H
#define WORKER_RESIDENT_H

#include <stdint.h>

/* Anonymous memory that is resident, exactly; 0 if it cannot be read. O(pages). */
uint64_t resident_bytes(void);
/* Address space in use. After its first call it works in a confined worker too. */
uint64_t mapped_bytes(void);

#endif
