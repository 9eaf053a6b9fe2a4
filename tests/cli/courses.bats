# The two course allocators, used from plain C programs.
load common

# build SOURCE... FLAG...: makes ./program
build() {
    "${CC:-cc}" -std=c11 -Wall -Wextra -Werror -I"$ROOT/allocators" "$@" -o program
}

build_cs170() {
    build "$ROOT/tests/courses/my_malloc_test.c" "$ROOT/allocators/cs170/my_malloc.c" "$@"
}

build_cs3650() {
    build -D_DEFAULT_SOURCE "$ROOT/tests/courses/mymalloc_test.c" \
        "$ROOT/allocators/cs3650/mymalloc.c" "$@"
}

# field NAME: that field of each printed record
field() {
    awk -v name="$1:" '$1 == name { print $2 }' <<<"$output" | xargs
}

@test "MyMalloc behaves as CS170 says, and prints a sorted, doubly linked list" {
    build_cs170
    run -0 ./program
    contains "$output" "ok   a free merges with both neighbours"
    read -r first second third <<<"$(field block)"
    ((first < second && second < third))
    [ "$(field size)" = "16 48 $((16 * 1024 * 1024 - 160 - 5 * 32))" ]
    [ "$(field next)" = "$second $third (nil)" ]
    [ "$(field prev)" = "(nil) $first $second" ]
    contains "$(field buffer)" "$(printf '%#x' $((first + 32)))"
}

@test "NO_COALESCE keeps free blocks apart" {
    build_cs170 -DNO_COALESCE
    run -0 ./program
    contains "$output" "ok   free blocks stay apart"
}

@test "mymalloc behaves as CS3650 says, and SHUSH silences it" {
    build_cs3650 -DSHUSH
    run -0 --separate-stderr ./program
    contains "$output" "ok   the first block that fits is taken"
    [ -z "${stderr-unset}" ]
}

@test "BEST_FIT makes mymalloc take the smallest block" {
    build_cs3650 -DBEST_FIT
    run -0 ./program
    contains "$output" "ok   the smallest block that fits is taken"
}

@test "the local malloc.h maps libc's names, and each call and the leaks are logged" {
    cat >main.c <<'END'
#include <malloc.h>
#include <stdlib.h>
int main(void)
{
    free(malloc(10));
    return !calloc(3, 7) || !malloc(5);
}
END
    build -I"$ROOT/allocators/cs3650" main.c "$ROOT/allocators/cs3650/mymalloc.c"
    ./program 2>log
    printf 'DEBUG: %s\n' 'Malloc 10 bytes' 'Freed 10 bytes' 'Malloc 21 bytes' 'Calloc 21 bytes' \
        'Malloc 5 bytes' 'Blocks not freed: 2' | diff - log
}

@test "make demo runs the same tests on libc, and make help lists it" {
    run -0 env -u MAKEFLAGS make -s -C "$ROOT" demo BUILD="$PWD/build" SANITIZE=
    contains "$output" "ok   calloc zeroes a used block"
    contains "$output" "no   0 bytes gives NULL"
    run -0 make -s -C "$ROOT" help
    contains "$output" "demo "
}
