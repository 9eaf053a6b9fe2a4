/* One failure in words. Strings live in the arena. */
#ifndef DIAGNOSIS_FAULT_WORDS_H
#define DIAGNOSIS_FAULT_WORDS_H

#include "driver/session/session.h"

struct fault_words {
    const char *message;  /* one line */
    const char *cause;    /* one sentence, or NULL */
    const char *evidence; /* a line that backs the message up, or NULL */
};

struct fault_words fault_words(const struct pairing *pairing, const struct failure *failure,
                               struct arena *arena);

/* The function that the allocator was in: "mm_malloc". */
const char *failure_function(const struct pairing *pairing, const struct failure *failure);
/* The one that the failure's op called, even if the heap checker ran after it. */
const char *op_function(const struct pairing *pairing, const struct failure *failure);
/* "id 3, 64 bytes, allocated on line 8" */
const char *block_words(const struct trace *trace, size_t op, struct arena *arena);
/* "heap offset 0x1f0", or the bare address if it is not near the heap. */
const char *address_words(const struct fault *fault, uint64_t address, struct arena *arena);

#define DRIVERS_REALLOC "the driver's realloc"
#define TOO_SMALL_CAUSE                                                                        \
    "The block is too small for its payload, so a footer or the next header lies on its last " \
    "bytes: check the overhead that is added to a request."

#endif
