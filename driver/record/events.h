#ifndef RECORD_EVENTS_H
#define RECORD_EVENTS_H

#include "driver/record/launch.h"
#include "driver/trace/import_transcript.h"

/* Did the recorder note any call in this process? */
bool events_exist(const struct launched_process *process);
/*
 * Adds the calls in the process's journals to the transcript. If the process is still running, they
 * are those up to some moment. False if a journal cannot be read.
 */
bool events_transcribe(const struct launched_process *process, struct transcript *transcript,
                       struct error *error);

#endif
