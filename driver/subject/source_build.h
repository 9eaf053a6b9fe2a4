/* Turns a user's C source into a library that exports mdriver_adapter. */
#ifndef SUBJECT_SOURCE_BUILD_H
#define SUBJECT_SOURCE_BUILD_H

#include "driver/subject/source_stage.h"

/* Takes a stage that is not filled yet. Sets the subject's library or build_error, and warnings. */
bool source_build(struct stage *stage, struct subject *subject, struct error *error);

#endif
