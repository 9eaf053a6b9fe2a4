/* What the tuned allocator exports. */
#ifndef TUNED_H
#define TUNED_H

#include "mm.h"

/* How many bytes of a block may be used: at least what was asked for. 0 for NULL. O(1). */
size_t mm_usable_size(void *payload);

#endif
