/* Stands in for a missing config.h, with the run's settings or the classic handout's values. */
#ifndef MDRIVER_SET_ALIGNMENT
#define MDRIVER_SET_ALIGNMENT 8
#endif
#ifndef MDRIVER_SET_HEAP_LIMIT
#define MDRIVER_SET_HEAP_LIMIT (20 << 20)
#endif

#ifndef ALIGNMENT
#define ALIGNMENT MDRIVER_SET_ALIGNMENT
#endif
#ifndef MAX_HEAP
#define MAX_HEAP MDRIVER_SET_HEAP_LIMIT
#endif
