#!/usr/bin/env bats
# System allocators, and the proof that the named one is being called.
load common
load verdict

@test "each peer gets a throughput and a utilization by resident memory" {
    for peer in libc mimalloc jemalloc tcmalloc; do
        judge "$peer" "$ROOT/traces/synthetic/random.rep"
        verdict ok null
        holds '.resident and .utilization > 0.2 and .utilization <= 1 and .ops_per_sec > 0'
    done
}

@test "a peer need not align an empty block" {
    printf 'm 0 4096 0\nm 1 4096 0\nm 2 4096 1\n' >empty.rep
    judge jemalloc empty.rep
    verdict ok null
}

@test "libc is its own baseline" {
    judge libc "$DATA/faulty/exercise.rep"
    holds '.ops_per_sec == .libc_ops_per_sec'
}

@test "a malloc library is the one called, whatever its path holds" {
    cat >off.c <<'C'
#include <stddef.h>
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), __libc_free(void *);
void *malloc(size_t size) { return (char *)__libc_malloc(size + 16) + (size == 777); }
void free(void *payload) { __libc_free(payload); }
C
    mkdir "a b"
    cc -shared -fPIC -o "a b/off.so" off.c
    printf 'a 0 776\na 1 777\n' >two.rep
    judge "a b/off.so" two.rep
    verdict invalid 2 "not 16-byte aligned"
}

@test "a library without malloc is an error, and never glibc under another name" {
    echo 'void *malloc(unsigned long); void *my_malloc(int size) { return malloc(size); }' >other.c
    cc -shared -fPIC -o other.so other.c
    run -2 mdriver -m ./other.so -f "$DATA/faulty/exercise.rep"
    contains "$output" "does not replace malloc"
}

@test "glibc maps huge blocks only where it would otherwise spend longer clearing them" {
    cat >watch.c <<'C'
#include <malloc.h>
#include <stdlib.h>
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), __libc_free(void *);
void *__libc_realloc(void *, size_t);
static int calls;
/* The first replay measures memory, with glibc's own settings. */
static void *checked(void *block, size_t size)
{
    int is_mapped = mallinfo2().hblks > 0;
    return size < 32 << 20 || ++calls <= CALLS || is_mapped == MAPS ? block : (abort(), NULL);
}
void *malloc(size_t size) { return checked(__libc_malloc(size), size); }
void *calloc(size_t count, size_t size) { return checked(__libc_calloc(count, size), count * size); }
void *realloc(void *block, size_t size) { return checked(__libc_realloc(block, size), size); }
void free(void *payload) { __libc_free(payload); }
C
    cc -shared -fPIC -fno-builtin -DMAPS=1 -DCALLS=1 -o maps.so watch.c
    cc -shared -fPIC -fno-builtin -DMAPS=0 -DCALLS=101 -o warm.so watch.c
    printf 'c 0 40 1048576\nf 0\n' >cleared.rep
    printf 'r 0 %d\n' {40000001..40000100} | cat cleared.rep - >mixed.rep
    run -0 mdriver -m ./maps.so -f cleared.rep
    run -0 mdriver -m ./warm.so -f mixed.rep
}
