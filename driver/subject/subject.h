/* An allocator that is ready for a worker to load. */
#ifndef SUBJECT_SUBJECT_H
#define SUBJECT_SUBJECT_H

#include <stdint.h>

#include "driver/base/error.h"
#include "driver/base/memory.h"

enum subject_kind {
    SUBJECT_MEMLIB, /* a library on memlib: mm.h, an adapter, or collector.h */
    SUBJECT_MALLOC, /* libc, or a malloc library to preload */
    SUBJECT_BOEHM,  /* collector.h over libgc, which has a heap of its own */
};

struct build_options {
    const char *cflags; /* more compiler flags, split like a shell does; or NULL */
    const char **extra_sources;
    size_t extra_source_count;
    const char *headers;            /* a folder whose headers beat the source's own; or NULL */
    uint64_t alignment, heap_limit; /* for a source that has no config.h; 0 unless they were set */
    bool m32;
    bool for_debugger; /* -O0 */
    bool count_work;   /* add -fsanitize-coverage=trace-pc */
    bool untrusted;    /* grading: limit the compiler, and ignore the submission's config.h */
};

enum role {
    ROLE_INIT,
    ROLE_MALLOC,
    ROLE_FREE,
    ROLE_REALLOC,
    ROLE_CALLOC,
    ROLE_MEMALIGN,
    ROLE_COUNT
};

/* What an allocator calls its functions; NULL for one that it lacks. */
struct function_names {
    const char *of[ROLE_COUNT];
};
#define MM_NAMES "mm_init", "mm_malloc", "mm_free", "mm_realloc", "mm_calloc", "mm_memalign"
#define LIBC_NAMES "mm_init", "malloc", "free", "realloc", "calloc", "memalign"

struct subject {
    const char *name; /* as results show it */
    const char *spec; /* as given to -m */
    enum subject_kind kind;
    const char *library; /* an absolute path; NULL for libc. A peer may be a bare soname */
    const char *source;  /* the user's main source file, or NULL */
    struct function_names functions;
    const char *worker;    /* the worker program for its word size */
    uint64_t largest_heap; /* a built-in's own limit; else 0 */
    bool m32;
    bool confined;              /* code from a user, on memlib */
    bool untrusted;             /* a submission: even its debugging data may be hostile */
    const char *build_error;    /* the compiler's words if a user's source did not build, or NULL */
    const char *build_warnings; /* or NULL */
};

/*
 * Resolves NAME, NAME:PARAM=VALUE,..., FILE.c, FILE.c:MACRO=VALUE,... or FILE.so, and compiles what
 * needs it. A user's source that does not compile is not a failure: see build_error. Strings go in
 * `arena`, and built files in scratch space. Safe to call from several threads.
 */
bool subject_prepare(const char *spec, const struct build_options *options, struct arena *arena,
                     struct subject *subject, struct error *error);

#endif
