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

@test "glibc maps the huge blocks that it would otherwise clear or copy" {
    cat >watch.c <<'C'
#include <malloc.h>
#include <stdlib.h>
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);
static void *mapped(void *block, size_t size)
{
    return size < 32 << 20 || mallinfo2().hblks ? block : (abort(), NULL);
}
void *malloc(size_t size) { return __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return mapped(__libc_calloc(count, size), count * size); }
void *realloc(void *block, size_t size) { return mapped(__libc_realloc(block, size), size); }
void free(void *payload) { __libc_free(payload); }
C
    cc -shared -fPIC -fno-builtin -o watch.so watch.c
    printf 'c 0 40 1048576\nf 0\n' >cleared.rep
    printf 'a 0 8\nr 0 40000000\nf 0\n' >resized.rep
    run -0 mdriver -m ./watch.so -f cleared.rep -f resized.rep
}
