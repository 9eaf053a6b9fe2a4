/*
 * What the driver and a worker share. The driver writes a request into the shared page and sends a
 * byte on the channel; the worker answers with a byte when its report is ready, or ends after
 * writing a fault. Numbers are all 64 bits wide, so 32-bit and 64-bit code lay them out alike.
 */
#ifndef WORKER_PROTOCOL_H
#define WORKER_PROTOCOL_H

#include <linux/filter.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdint.h>

/* The descriptors that a worker starts with. */
enum {
    CHANNEL_FILE = 3,
    SHARED_FILE,
    OPS_FILE,
    OPERANDS_FILE,
    LOG_FILE,
    LIBRARY_FILE,
    WORKER_FILES
};

/* The signals that a program brings on itself, for an initializer. */
#define CRASH_SIGNALS SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP
/* Asks a worker to say where it is, and end. */
#define SIGNAL_WHERE SIGALRM
#define NO_OFFSET UINT64_MAX
#define WORKER_STACK_BYTES (8 << 20)
#define NO_OP UINT64_MAX
/* What new heap memory holds. */
#define JUNK_BYTE 0x5a
/* Writable static data up to this size does not count as heap. */
#define FREE_STATIC_BYTES 4096
/* How many blocks one replay may visit in auditing the tags after every op. */
#define AUDIT_BUDGET 10000000

enum heap_kind { HEAP_MEMLIB, HEAP_MALLOC, HEAP_BOEHM };

struct filter {
    uint64_t length; /* 0: none */
    struct sock_filter code[160];
};

struct job {
    uint64_t op_count, operand_count, cell_count, root_count, peak_op, has_references;
    uint64_t peak_payload, heap_kind, heap_limit;
    uint64_t alignment;                  /* 0: as the allocator declares */
    uint64_t buffer_offset, buffer_size; /* the library's largest static object */
    uint64_t stop_replay, stop_op;       /* under a debugger, where to stop; else replay 0 */
    struct filter before_load, after_load;
    char library[PATH_MAX];
};

enum order {
    ORDER_START, /* runs no allocator code */
    ORDER_LOAD,
    ORDER_CHECK,
    ORDER_TIME,
    ORDER_UNLOAD,    /* swaps in an allocator that does nothing, to time the loop alone */
    ORDER_CLOCK_OPS, /* logs an op_duration for each op */
    ORDER_COUNT_WORK,
    ORDER_EDGE_CASE,
};

#define SEAT_COUNT 16 /* a worker has so many copies of the timed loop */

struct worker_request {
    uint64_t order;
    uint64_t replays, warm_ups; /* ORDER_TIME and ORDER_CLOCK_OPS */
    uint64_t seat;              /* ORDER_TIME: differs among workers that take turns */
    uint64_t edge_case;

    /* ORDER_CHECK */
    uint64_t placement_only;  /* leave the payloads alone */
    uint64_t call_checker;    /* in each sweep */
    uint64_t audit_tags;      /* in each sweep */
    uint64_t log_placements;  /* logs an op_placement for each op */
    uint64_t measure_memory;  /* of an allocator that is not on memlib */
    uint64_t zeroed_heap;     /* else new heap memory is junk */
    uint64_t restore_statics; /* as they were at load, before mm_init */
    uint64_t compare_statics; /* with what the first mm_init left */
    /* A sweep checks every live block: after op sweep_from, and every sweep_stride ops on. */
    uint64_t sweep_from, sweep_stride;
    uint64_t failing_op;    /* the failure that the audit of the tags is to explain */
    uint64_t watch_globals; /* for stale pointers, after every op from sweep_from on */
    uint64_t mended_global; /* the offset of one to put right, in place of a fault; or 0 */
    uint64_t stop_before;   /* end early at this op, and replay no more; 0: never */
};

struct op_placement {
    uint64_t offset; /* in the heap, of the block that the op returned; else NO_OFFSET */
    uint64_t heap;   /* its size after the op */
};

struct op_duration {
    uint32_t nanoseconds; /* the least over the replays, with the clock's cost */
    uint32_t collected;
};

/* Beside each: what the fault's `value` holds. `block` is the op that returned the block. */
enum fault_kind {
    FAULT_NONE,
    FAULT_MACHINE,    /* see text */
    FAULT_LOAD,       /* see text */
    FAULT_INIT,       /* what mem_sbrk refused, or 0 */
    FAULT_NULL,       /* the same */
    FAULT_MISALIGNED, /* the alignment */
    FAULT_OUTSIDE,    /* an enum region */
    FAULT_OVERLAP,
    FAULT_CHANGED,      /* the first wrong byte's offset in the block */
    FAULT_REALLOC_LOST, /* the same */
    FAULT_NOT_ZERO,     /* the same */
    FAULT_REFERENCES,
    FAULT_RECLAIMED, /* how many blocks too few are in use */
    FAULT_PAST_BREAK,
    FAULT_FOREIGN, /* text names the function */
    FAULT_CHECKER,
    FAULT_TAGS,   /* an enum tag_rule */
    FAULT_SIGNAL, /* its number; text holds a failed assertion */
    /* The driver finds the rest. */
    FAULT_EXIT, /* the status */
    FAULT_HANG,
    FAULT_TIMEOUT,
    FAULT_MEMORY, /* resident bytes */
    FAULT_IMPOSSIBLE,
};

enum region { REGION_UNKNOWN, REGION_STATIC, REGION_STACK, REGION_LIBC_HEAP };
enum access { ACCESS_UNKNOWN, ACCESS_READ, ACCESS_WRITE };
enum tag_rule {
    RULE_HEADER,
    RULE_CHAIN,
    RULE_FREE_FOOTER,
    RULE_USED_FOOTER,
    RULE_PREVIOUS_BIT,
    RULE_LINK,
    RULE_BACK_LINK,
    RULE_GLOBAL, /* the fault's address is the global's offset in the library */
    TAG_RULES
};
enum { MOST_FRAMES = 8, MOST_STALE_WORDS = 4 };

struct fault {
    uint64_t kind, value;
    uint64_t address; /* of the payload returned, the byte that is wrong, or the access */
    uint64_t block, block_address;
    uint64_t moved;           /* the op was a realloc that moved the block */
    uint64_t found, expected; /* the wrong value and the right one */
    uint64_t heap_start, heap_size;
    uint64_t access, stack_overflow;
    uint64_t frame_count, frames[MOST_FRAMES]; /* offsets in the library, innermost first */
    char text[256];
};

enum stage { STAGE_SETUP, STAGE_INIT, STAGE_OP, STAGE_UNTRACKED_OP, STAGE_CHECKER, STAGE_BETWEEN };

/* Allocator code can write to all of this, so the driver trusts none of it. */
struct report {
    volatile uint64_t stage, op, replay; /* replays count from 1 */
    volatile uint64_t heartbeat;
    uint64_t clean_ops; /* how many ops a sweep has vouched for */
    struct fault fault;

    uint64_t reserved_heap;
    uint64_t alignment, static_bytes, is_collector;
    char team_problem[256];
    volatile uint64_t denied_call; /* the first system call that was refused, plus 1 */
    uint64_t stale_count, stale_words[MOST_STALE_WORDS]; /* offsets in the library */

    uint64_t initial_heap, peak_heap, wrote_below_heap;
    uint64_t nanoseconds, clock_picoseconds, work;
    uint64_t collections, bytes_reclaimed, surviving_garbage, garbage_op;
    uint64_t edge_case_count, edge_case_passed;
    char edge_case_name[64], edge_case_outcome[128];
};

struct shared_page {
    struct job job;
    struct worker_request request;
    struct report report;
};

#endif
