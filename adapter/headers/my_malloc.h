/* Stands in for a missing my_malloc.h. */
#ifndef MDRIVER_STAND_IN_MY_MALLOC_H
#define MDRIVER_STAND_IN_MY_MALLOC_H

#include <stddef.h>
#include <stdint.h>

#include <mdriver_prototypes.h>

#ifndef MAX_MALLOC_SIZE
#define MAX_MALLOC_SIZE (16 << 20)
#endif

void PrintMyMallocFreeList(void);

#endif
