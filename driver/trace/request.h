/* One line of a trace, in the file's own terms. */
#ifndef TRACE_REQUEST_H
#define TRACE_REQUEST_H

#include <stdint.h>

#include "driver/trace/summary.h"

#define NO_ID (-1)
#define REQUEST_LETTERS "afrcmwpg" /* indexed by enum call_kind */

/*
 *   a ID SIZE [DETAIL]   detail: slots, if not 0     c ID DETAIL SIZE     detail: count
 *   r ID SIZE            w ID SIZE                   m ID DETAIL SIZE     detail: alignment
 *   f ID                 g                           p ID DETAIL TARGET   detail: slot
 */
struct request {
    enum call_kind kind;
    int64_t id;
    uint64_t size, detail;
    int64_t target;
};

#endif
