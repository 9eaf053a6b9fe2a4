#!/usr/bin/env bats
load common
load programs

BARE=$DATA/programs/bare_mm.c

@test "the peak heap and the blocks left are reported however the program ends" {
    for ending in return:0 _exit:7 crash:139 kill:137; do
        run "-${ending#*:}" mdriver exec -m explicit -- "$PROGRAMS/known_calls" "${ending%:*}"
        contains "${lines[0]}" "known_calls on explicit: 11 allocations"
        [[ ${lines[0]} =~ "peak heap "[56][0-9.]+" KiB" ]]
        contains "${lines[0]}" "1 block left at exit (488.3 KiB)"
        contains "${lines[1]}" "3 of its requests got NULL"
    done
}

@test "each process has a report of its own" {
    run -0 mdriver exec -m tuned -- "$PROGRAMS/known_calls" fork
    contains "${lines[0]}" "3 blocks left"
    contains "${lines[2]}" "2 blocks left"
}

@test "every manual built-in, and a variant, is safe with threads and fork" {
    for allocator in implicit explicit segregated tuned address-ordered simple-list \
        explicit:fit=best; do
        run -0 mdriver exec -m "$allocator" -- "$PROGRAMS/threads" 3000 5
        [[ ${lines[0]} =~ "threads on $allocator: 240"[0-9][0-9]" allocations" ]]
    done
}

@test "an allocator with only malloc and free, aligned to 8, serves the whole family" {
    for allocator in "$BARE" "$BARE:RESIZES=1"; do
        run -0 mdriver exec -m "$allocator" -- "$PROGRAMS/threads" 1000 2
        contains "$output" "was 8 bytes larger"
        run -0 mdriver exec -m "$allocator" -- "$PROGRAMS/known_calls"
        contains "$output" "1 block left at exit"
    done
}

@test "an allocator that declares no alignment gets padding only once it falls short" {
    run -0 mdriver exec -m "$BARE:UNDECLARED=1,SKEW=8,UNIT=16" -- "$PROGRAMS/threads" 1000 0
    [[ $output != *"bytes larger"* ]]
    run -0 mdriver exec -m "$BARE:UNDECLARED=1" -- "$PROGRAMS/threads" 1000 0
    contains "$output" "was 8 bytes larger"
    # Here the first block that falls short comes from realloc.
    echo 'int main(void) { char *p = realloc(strdup("fifteen letters"), 64);
        return (size_t)p % 16 || strcmp(p, "fifteen letters"); }' |
        cc -fno-builtin -include stdlib.h -include string.h -x c - -o grow
    run -0 mdriver exec -m "$BARE:UNDECLARED=1,SKEW=8,RESIZES=1" -- ./grow
    contains "$output" "was 8 bytes larger"
}

@test "what an allocator prints goes to standard error" {
    run -0 --separate-stderr mdriver exec -q -m "$BARE:CHATTY=1" -- sqlite3 :memory: 'select 6 * 7'
    [ "$output" = 42 ]
    # shellcheck disable=SC2154
    contains "$stderr" "asked for 56"
}

@test "libraries' constructors and fork handlers use the allocator, and keep their own names" {
    run -0 mdriver exec -m "$BARE:CHATTY=1" -- "$PROGRAMS/with_library" fork
    [ "${lines[0]}" = "asked for 12353" ]
    [ "$(grep -c "asked for 4329" <<<"$output")" = 3 ]
    [ "$(grep "own mem_sbrk" <<<"$output")" = "own mem_sbrk 1" ]
}

@test "the heap limit holds" {
    run -134 mdriver exec -m "$BARE" --heap-limit 1M -- "$PROGRAMS/threads" 1000 0
    contains "$output" "got NULL (the heap limit is 1.0 MiB)"
    run mdriver exec -m segregated --heap-limit 16G -- dd if=/dev/null bs=5G
    contains "$output" "got NULL (this allocator's largest heap is 4.0 GiB)"
}

@test "a C++ program that is linked with a malloc library gets all its blocks from the allocator" {
    for library in $(malloc_libraries); do
        build_operators "-l:$library"
        run -0 mdriver exec -m tuned -- ./operators
        contains "$output" "peak payload 50"
    done
}

@test "a fault is blamed on the allocator or on the program" {
    run -139 mdriver exec -m "$BARE:CRASHES=1" -- "$PROGRAMS/known_calls"
    contains "$output" "(Segmentation fault) inside the allocator"
    run -1 mdriver exec -m "$BARE:REPEATS=1" -- "$PROGRAMS/known_calls"
    contains "$output" "which is still in use"
    run -1 mdriver exec -m tuned -- "$PROGRAMS/known_calls" double-free
    contains "$output" "the program handed back"
}

@test "an allocator that exits, or hands out more than its heap, has failed" {
    run -1 mdriver exec -m "$BARE" --cflags -DEXITS -- "$PROGRAMS/known_calls"
    contains "$output" "the allocator called exit(0)"
    run -1 mdriver exec -m "$BARE" --cflags -DFALLS_SHORT -- "$PROGRAMS/known_calls"
    contains "$output" "do not lie within its heap"
}

@test "a signal handler may fork, or exit and free, in the middle of a call" {
    build_program handlers
    for deed in fork exit exit exit exit; do
        run -0 timeout -s KILL 60 "$MDRIVER" exec -q -m tuned -- "$PROGRAMS/handlers" $deed
        [ "${lines[0]}" = "done" ]
    done
}

@test "a crash is told in any process, with doubt if it has threads, and a kill is none" {
    run -0 mdriver exec -q -m "$BARE:CRASHES=1" -- "$PROGRAMS/servers" worker
    [[ $output =~ ": pid "[0-9]+" crashed or was killed inside the allocator"$ ]]
    run -139 mdriver exec -q -m "$BARE:CRASHES=1" -- "$PROGRAMS/servers" thread
    contains "$output" "(Segmentation fault) while a thread, perhaps not the cause, was inside"
    run -143 mdriver exec -q -m "$BARE:RAISES=15" -- "$PROGRAMS/known_calls"
    contains "$output" "stopped from outside (Terminated) during a call to the allocator"
}

@test "a fork does not deadlock with threads that read and flush streams" {
    run -0 mdriver exec -q -m tuned -- "$PROGRAMS/servers" streams "$BARE"
    [ -z "$output" ]
    run -0 mdriver exec -q -m tuned -- "$PROGRAMS/servers" callback
}

@test "a program that never allocates has not tried the allocator" {
    run -0 mdriver exec -m tuned -- true
    contains "$output" "tuned was not tried"
    run -0 mdriver exec -m tuned -- env X=1 true
    [[ $output != *"not tried"* ]]
    run mdriver exec -m "$BARE" --heap-limit 1 -- "$PROGRAMS/servers" none
    contains "$output" "got NULL"
    [[ $output != *"not tried"* ]]
}

@test "what cannot serve is refused with a reason, before the program runs" {
    run -2 mdriver exec -m gc -- touch ran
    contains "$output" "a collector needs a table of roots"
    run -2 mdriver exec -m libc -- touch ran
    contains "$output" "not on memlib"
    run -1 mdriver exec -m "$BARE:FAILS_TO_START=1" -- touch ran
    contains "$output" "mm_init failed"
    echo 'not C' >broken.c
    run -1 mdriver exec -m broken.c -- touch ran
    contains "$output" "broken.c:1"
    run -2 mdriver exec -m tuned -m explicit -- touch ran
    run -2 mdriver exec -m tuned --heap-limit lots -- touch ran
    [ ! -e ran ]
}

@test "a static binary gets a message" {
    run -2 mdriver exec -m tuned -- "$PROGRAMS/static_calls"
    contains "$output" "statically linked"
}

@test "gcc, python3, sqlite3 and git give the same output on tuned" {
    real_programs env >alone
    real_programs mdriver exec -m tuned -- >hosted 2>reports
    cmp alone hosted
    for program in cc1 python3 sqlite3 git; do
        grep -Eq "^$program on tuned: [0-9]{3,} allocations" reports
    done
}
