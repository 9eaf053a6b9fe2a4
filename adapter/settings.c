/* Compiled behind a handout's config.h, and never run: the driver reads the object file. */
#include "settings.h"

#ifdef ALIGNMENT
const double setting_alignment = ALIGNMENT;
#endif

#if defined MAX_HEAP
const double setting_heap_limit = MAX_HEAP;
#elif defined MAX_DENSE_HEAP
const double setting_heap_limit = MAX_DENSE_HEAP;
#elif defined MAX_HEAP_SIZE
const double setting_heap_limit = MAX_HEAP_SIZE;
#endif

#ifdef UTIL_WEIGHT
const double setting_weight = UTIL_WEIGHT;
#endif

#ifdef AVG_LIBC_THRUPUT
const double setting_full_ops_per_sec = AVG_LIBC_THRUPUT;
#endif

#ifdef TRACEDIR
const char setting_trace_folder[SETTING_TEXT_BYTES] = TRACEDIR;
#endif

#ifdef DEFAULT_TRACEFILES
const char setting_traces[][SETTING_TEXT_BYTES] = {DEFAULT_TRACEFILES};
#endif
