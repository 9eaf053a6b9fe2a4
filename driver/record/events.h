#ifndef RECORD_EVENTS_H
#define RECORD_EVENTS_H

#include "driver/convert/transcript.h"
#include "driver/record/launch.h"

/* Reads the recorder's journals of one process. Zero-initialise all but transcript.out. */
struct event_reader {
    struct transcript transcript;
    int failure; /* the errno of a journal that could not be read, or 0 */
    bool cut_short;
    uint64_t earlier_ops; /* those from before the process's latest program */

    size_t image;
    bool image_begun;
    uint64_t words_read;
};

/* Reads a little further in a running process, and gives that disk space back. False if it can't.
 */
bool events_follow(struct event_reader *reader, const struct launched_process *process);
/* Reads the rest. If the process is still running, that is its calls up to some moment. */
void events_finish(struct event_reader *reader, const struct launched_process *process);

#endif
