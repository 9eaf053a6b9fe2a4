/* Stands in for a missing memlib.h, under both sets of names that courses use. */
#ifndef MDRIVER_STAND_IN_MEMLIB_H
#define MDRIVER_STAND_IN_MEMLIB_H

#include "../../memlib/memlib.h"

/* The driver defines this if the source calls these without defining them. */
#ifdef MDRIVER_NEEDS_MM_NAMES
__typeof__(mem_sbrk) mm_sbrk;
__typeof__(mem_heap_lo) mm_heap_lo, mm_heap_hi;
__typeof__(mem_heapsize) mm_heapsize, mm_pagesize;
__typeof__(mem_memcpy) mm_memcpy;
__typeof__(mem_memset) mm_memset;
#endif

#endif
