/* Stands in for a missing config.h, with the classic handout's values. */
#ifndef ALIGNMENT
#define ALIGNMENT 8
#endif
#ifndef MAX_HEAP
#define MAX_HEAP (20 << 20)
#endif
