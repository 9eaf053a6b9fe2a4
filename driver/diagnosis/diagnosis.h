#ifndef DIAGNOSIS_DIAGNOSIS_H
#define DIAGNOSIS_DIAGNOSIS_H

#include "driver/diagnosis/investigate.h"
#include "driver/result/result.h"

/* Puts a finding into words, in the arena, and returns the status that it earns. */
enum run_status diagnosis_write(const struct pairing *pairing, const struct finding *finding,
                                struct arena *arena, struct diagnosis *diagnosis);

#endif
