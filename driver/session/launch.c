#include "driver/session/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LIBC "libc.so.6"

static void *share(int *file, size_t size)
{
    *file = memfd_create("mdriver", MFD_CLOEXEC);
    if (*file < 0 || ftruncate(*file, (off_t)size) != 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void describe_job(struct job *job, const struct pairing *pairing)
{
    static const enum heap_kind heaps[] = {[SUBJECT_MEMLIB] = HEAP_MEMLIB,
                                           [SUBJECT_MALLOC] = HEAP_MALLOC,
                                           [SUBJECT_BOEHM] = HEAP_BOEHM};
    const struct trace *trace = pairing->trace;
    const struct subject *subject = pairing->subject;
    *job = (struct job){
        .op_count = trace->op_count,
        .operand_count = trace->operand_count,
        .cell_count = trace->cell_count,
        .root_count = trace->root_count,
        .peak_op = trace->peak_op,
        .has_references = trace->has_references,
        .peak_payload = trace->peak_payload,
        .heap_kind = heaps[subject->kind],
        .heap_limit = pairing->plan->heap_limit,
        /* A course's alignment binds its allocators, and not those that they are compared with. */
        .alignment = subject->kind == SUBJECT_MEMLIB ? pairing->plan->alignment : 0,
        .buffer_offset = pairing->buffer.offset,
        .buffer_size = pairing->buffer.size,
    };
    snprintf(job->library, sizeof job->library, "%s", subject->library ? subject->library : LIBC);
}

static void set_environment(struct launch *launch, const struct subject *subject)
{
    const char **next = launch->environment, *search_path = getenv("LD_LIBRARY_PATH");
    if (search_path && !subject->confined)
        *next++ = arena_format(&launch->arena, "LD_LIBRARY_PATH=%s", search_path);
    if (subject->kind != SUBJECT_MALLOC || !subject->library)
        return;
    /* The loader splits a path at spaces and colons. */
    *next++ = launch->files[LIBRARY_FILE] < 0
                  ? arena_format(&launch->arena, "LD_PRELOAD=%s", subject->library)
                  : arena_format(&launch->arena, "LD_PRELOAD=/proc/self/fd/%d", LIBRARY_FILE);
    /* Like libc and memlib, each keeps its heap warm between replays. */
    *next++ = "MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1";
    *next++ = "MIMALLOC_PURGE_DELAY=-1";
    *next++ = "MIMALLOC_ALLOW_DECOMMIT=0";
    *next = "TCMALLOC_RELEASE_RATE=0";
}

bool launch_prepare(struct launch *launch, const struct pairing *pairing, struct error *error)
{
    const struct trace *trace = pairing->trace;
    const char *library = pairing->subject->library;
    *launch = (struct launch){.log_size = (trace->op_count + 1) * sizeof(struct op_placement)};
    memset(launch->files, -1, sizeof launch->files);
    launch->files[OPS_FILE] = trace->ops_file;
    launch->files[OPERANDS_FILE] = trace->operands_file;

    launch->page = share(&launch->files[SHARED_FILE], sizeof *launch->page);
    launch->log = share(&launch->files[LOG_FILE], launch->log_size);
    if (!launch->page || !launch->log)
        return fail(error, STATUS_LACKING, "cannot share memory with a worker: %s",
                    strerror(errno));
    if (library && *library == '/' &&
        (launch->files[LIBRARY_FILE] = open(library, O_RDONLY | O_CLOEXEC)) < 0)
        return fail(error, STATUS_LACKING, "cannot open %s: %s", library, strerror(errno));
    describe_job(&launch->page->job, pairing);
    set_environment(launch, pairing->subject);
    return true;
}

void launch_close_files(struct launch *launch)
{
    for (int file = 0; file < WORKER_FILES; file++) {
        bool borrowed = file == OPS_FILE || file == OPERANDS_FILE || file == STDERR_FILENO;
        if (!borrowed && launch->files[file] >= 0)
            close(launch->files[file]);
        launch->files[file] = -1;
    }
}

void launch_close(struct launch *launch)
{
    launch_close_files(launch);
    if (launch->page)
        munmap(launch->page, sizeof *launch->page);
    if (launch->log)
        munmap(launch->log, launch->log_size);
    launch->page = launch->log = NULL;
    arena_release(&launch->arena);
}

struct variable subject_buffer(const struct subject *subject, struct arena *arena)
{
    return subject->source && !subject->build_error
               ? symbols_largest_variable(subject->library, arena)
               : (struct variable){0};
}
