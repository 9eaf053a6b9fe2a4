/* One failure in words. Strings live in the arena. */
#ifndef DIAGNOSIS_FAULT_WORDS_H
#define DIAGNOSIS_FAULT_WORDS_H

#include "driver/diagnosis/naming.h"

struct fault_words {
    const char *message;  /* one line */
    const char *cause;    /* one sentence, or NULL */
    const char *evidence; /* a line that backs the message up, or NULL */
};

struct fault_words fault_words(const struct pairing *pairing, const struct failure *failure,
                               struct arena *arena);

#define TOO_SMALL_CAUSE                                                                        \
    "The block is too small for its payload, so a footer or the next header lies on its last " \
    "bytes: check the overhead that is added to a request."

#endif
