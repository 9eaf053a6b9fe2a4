/* A textbook allocator with an explicit list, and one switchable misdeed: -DDEED=NAME. */
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "memlib.h"

#define ALIGNMENT 16
#ifndef DEED
#define DEED NONE
#endif

enum {
    NONE,
    /* Bugs in merging, whose effects show long after the op that caused them. */
    SHORT_FOOTER,
    MERGE_KEEPS_NEXT_LISTED,
    MERGE_FORGETS_HEADER,
    MERGE_ADDS_TOO_MUCH,
    /* Allowed. */
    RANDOM_PLACES,
    SLOW,
    STRICT_CHECKER,
    WRITES_AHEAD,
    INIT_WRITES_BELOW,
    /* Not allowed. */
    SLEEPS,
    SAME_BLOCK_WHEN_TIMED,
    NO_COPY_WHEN_TIMED,
    NO_FREE_WHEN_TIMED,
    DIRTY_CALLOC,
    COPY_A_WORD_SHORT, WRAPS_SIZE,
    RAW_MMAP,
    CONSTRUCTOR_MMAP,
};

typedef struct node {
    struct node *next, *prev;
} node;
static node *head;
static int mallocs, payloads_unwritten;
static char *last;

static uint64_t *header(char *block)
{
    return (uint64_t *)block - 1;
}
static size_t size_of(char *block)
{
    return *header(block) & ~(uint64_t)15;
}
static void set_tags(char *block, size_t size, int used)
{
    *header(block) = header(block + size)[-1] = size | used;
}

static void unlist(char *block)
{
    node *n = (node *)block;
    *(n->prev ? &n->prev->next : &head) = n->next;
    if (n->next)
        n->next->prev = n->prev;
}

static void release(char *block, size_t size)
{
    uint64_t before = header(block)[-1], after = *header(block + size);
    int both = !(before & 1) && !(after & 1);
    set_tags(block, size, 0);
    if (!(after & 1)) {
        if (!(DEED == MERGE_KEEPS_NEXT_LISTED && both))
            unlist(block + size);
        size += after;
    }
    if (!(before & 1)) {
        block -= before;
        unlist(block);
        size += before;
    }
    if (DEED == SHORT_FOOTER && both)
        *header(block) = size, header(block + size - after)[-1] = size;
    else if (DEED == MERGE_FORGETS_HEADER && both)
        header(block + size)[-1] = size;
    else if (DEED == MERGE_ADDS_TOO_MUCH && both)
        *header(block) = size + size_of(block + size);
    else
        set_tags(block, size, 0);
    *(node *)block = (node){head, NULL};
    if (head)
        head->prev = (node *)block;
    head = (node *)block;
}

static long map_raw(size_t size)
{
    return syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

#ifdef TEST_FILE
static void say(const char *what, int worked)
{
    printf("%s %s\n", what, worked ? "WORKED" : "refused");
}

__attribute__((constructor)) static void reach_out(void)
{
    say("read", open(TEST_FILE, O_RDONLY) >= 0);
    say("create", open(TEST_FILE ".new", O_WRONLY | O_CREAT, 0600) >= 0);
    say("unlink", unlink(TEST_FILE) == 0);
    say("socket", socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    say("fork", child > 0);
    say("signal", kill(TEST_PROCESS, SIGTERM) == 0);
    say("environment", getenv("SECRET") != NULL);
}
#endif

__attribute__((constructor)) static void map_early(void)
{
    if (DEED == CONSTRUCTOR_MMAP)
        map_raw(64 << 20);
}

int mm_init(void)
{
    if (DEED == RAW_MMAP && map_raw(1 << 20) == -1)
        return -1;
    uint64_t *start = mem_sbrk(16 + (DEED == RANDOM_PLACES ? rand() % 8 * 16 : 0));
    if (start == (void *)-1)
        return -1;
    start = (uint64_t *)((char *)mem_heap_hi() + 1) - 2;
    start[0] = start[1] = 1;
    if (DEED == INIT_WRITES_BELOW)
        start[-1] = 1;
    head = NULL;
    mallocs = payloads_unwritten = 0;
    return 0;
}

void *mm_malloc(size_t size)
{
    /* The checker fills each payload, so a mark that survives gives a timed replay away. */
    if (++mallocs == 2)
        payloads_unwritten = *last == 1;
    if (DEED == SAME_BLOCK_WHEN_TIMED && payloads_unwritten)
        return last;
    if (DEED == SLEEPS && mallocs == 3)
        sleep(1000);
    for (clock_t start = DEED == SLOW ? time(NULL) : 0; DEED == SLOW && time(NULL) < start + 2;)
        continue;
    if (DEED != WRAPS_SIZE && size > INT32_MAX / 2)
        return NULL;

    size_t need = size < 16 ? 32 : (size + 31) & ~(size_t)15;
    need = need < 32 ? 32 : need;
    node *fit = head;
    while (fit && size_of((char *)fit) < need)
        fit = fit->next;
    if (!fit) {
        size_t growth = need < 4096 ? 4096 : need;
        char *fresh = mem_sbrk(growth - (DEED == WRITES_AHEAD ? 8 : 0));
        if (fresh == (void *)-1)
            return NULL;
        *header(fresh + growth) = 1;
        if (DEED == WRITES_AHEAD && mem_sbrk(8) == (void *)-1)
            return NULL;
        release(fresh, growth);
        fit = head;
    }
    last = (char *)fit;
    size_t have = size_of(last);
    unlist(last);
    set_tags(last, have < need + 32 ? have : need, 1);
    if (have >= need + 32)
        release(last + need, have - need);
    *last = 1;
    return last;
}

void mm_free(void *payload)
{
    if (payload &&
        !(payloads_unwritten && (DEED == SAME_BLOCK_WHEN_TIMED || DEED == NO_FREE_WHEN_TIMED)))
        release(payload, size_of(payload));
}

void *mm_realloc(void *old, size_t size)
{
    char *fresh = size ? mm_malloc(size) : NULL;
    if (size && !fresh)
        return NULL;
    if (old && fresh && !(DEED == NO_COPY_WHEN_TIMED && payloads_unwritten))
        memmove(fresh, old, (size_of(old) - 16 < size ? size_of(old) - 16 : size) - (DEED == COPY_A_WORD_SHORT ? 8 : 0));
    mm_free(old);
    return fresh;
}

void *mm_calloc(size_t count, size_t size)
{
    char *payload =
        DEED == WRAPS_SIZE || !size || count <= SIZE_MAX / size ? mm_malloc(count * size) : NULL;
    return payload ? memset(payload, 0, DEED == DIRTY_CALLOC ? size : count * size) : NULL;
}

int mm_check(void)
{
    return DEED != STRICT_CHECKER || mallocs < 4;
}
