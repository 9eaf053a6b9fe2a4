/* What a diagnosis calls a function, a block and an address. Strings live in the arena. */
#ifndef DIAGNOSIS_NAMING_H
#define DIAGNOSIS_NAMING_H

#include "driver/session/session.h"

/* The function that the allocator was in: "mm_malloc". */
const char *failure_function(const struct pairing *pairing, const struct failure *failure);
/* The one that the failure's op called, even if the heap checker ran after it. */
const char *op_function(const struct pairing *pairing, const struct failure *failure);
/* "id 3, 64 bytes, allocated on line 8" */
const char *block_words(const struct trace *trace, size_t op, struct arena *arena);
/* "heap offset 0x1f0", or the bare address if it is not near the heap. */
const char *address_words(const struct fault *fault, uint64_t address, struct arena *arena);

#define DRIVERS_REALLOC "the driver's realloc"

#endif
