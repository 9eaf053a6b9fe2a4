/* Globals that still point to a block that was merged away, as next fit's rover can. */
#ifndef WORKER_STALE_GLOBALS_H
#define WORKER_STALE_GLOBALS_H

#include "driver/worker/chain.h"
#include "driver/worker/image.h"

/*
 * Takes the heap as it was before an op and as it is now. Ends the worker with FAULT_TAGS at the
 * first such global. If `mended` is a global's offset in the library, it instead moves that one to
 * the start of the merged block, and ignores the rest.
 */
void stale_globals_find(const struct image *image, const struct chain *before,
                        const struct chain *now, uint64_t mended);

#endif
