/*
 * Each submission's measurements, saved as they arrive. Scores and the reference's work are always
 * found afresh. A fingerprint depends on no path, so folders from machines that are alike can be
 * merged.
 */
#ifndef GRADE_STORE_H
#define GRADE_STORE_H

#include "driver/grade/roster.h"
#include "driver/result/result.h"
#include "driver/session/plan.h"

struct store {
    const char *folder;
    uint64_t fingerprint; /* of every setting that can change a measurement */
};

bool store_open(struct store *store, const char *folder, const struct plan *plan,
                const char *const *patterns, struct error *error);
/* Fills a zeroed result, if one was saved for these very files and settings. */
bool store_load(const struct store *store, const struct submission *submission,
                struct result *result);
/* `result` holds the submission alone. */
bool store_save(const struct store *store, const struct submission *submission,
                const struct result *result, struct error *error);

#endif
