#define TRACEDIR "./" "traces/"
#define DEFAULT_TRACEFILES \
    "first.rep", /* "left-out.rep", */ \
    "second.rep"
#define UTIL_WEIGHT (1 - .25)
#define AVG_LIBC_THRUPUT 600E3
#define ALIGNMENT (2 * 8)
#define MAX_HEAP (3 * (1 << 20))
