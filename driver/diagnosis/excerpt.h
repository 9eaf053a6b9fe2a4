/* Some of a trace's lines. Whichever are taken out, the rest can be made a sensible trace again. */
#ifndef DIAGNOSIS_EXCERPT_H
#define DIAGNOSIS_EXCERPT_H

#include "driver/trace/trace.h"

/* Ids count up from 0 as blocks appear, and are never reused. Release it with free(steps). */
struct excerpt {
    struct step *steps;
    size_t count, block_count;
};

/* All the lines up to and including `last_line`. */
struct excerpt excerpt_of(const struct trace *trace, unsigned long last_line);

enum cut_unit { CUT_BLOCKS, CUT_STEPS };

struct cut {
    enum cut_unit unit;
    size_t from, to; /* ids, or indexes of steps; `to` is not included */
    /* Blocks only: the first stays, and grows by the size of each other, plus `tags`, rounded. */
    uint64_t merge_rounding; /* 0: no merge */
    uint64_t tags;
};

/* A copy without the cut, and without the steps that then have no block to act on. */
struct excerpt excerpt_without(const struct excerpt *excerpt, struct cut cut);

/* With `origins`, each line has a comment that gives its line in the original. */
void excerpt_write(const struct excerpt *excerpt, bool origins, FILE *out);
/* Step i stands on line i + 1. NULL if the reader refuses it. */
struct trace *excerpt_load(const struct excerpt *excerpt);

#endif
