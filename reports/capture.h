/* Text that a renderer writes to a stream, to be put in a file or on a page. */
#ifndef REPORTS_CAPTURE_H
#define REPORTS_CAPTURE_H

#include "reports/plot.h"

struct capture {
    FILE *stream;
    struct bytes text;
};

static inline FILE *capture_start(struct capture *capture)
{
    return capture->stream = memory_stream(&capture->text.start, &capture->text.length);
}

/* The text then lives in `arena`. */
static inline struct bytes capture_end(struct capture *capture, struct arena *arena)
{
    fclose(capture->stream);
    arena_adopt(arena, capture->text.start);
    return capture->text;
}

#endif
