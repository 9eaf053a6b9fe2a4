#ifndef DIAGNOSIS_TAG_WORDS_H
#define DIAGNOSIS_TAG_WORDS_H

#include "driver/diagnosis/fault_words.h"

/* A FAULT_TAGS in words: the rule that the allocator was inferred to keep, and how it broke it. */
struct fault_words tag_words(const struct pairing *pairing, const struct failure *failure,
                             struct arena *arena);

#endif
