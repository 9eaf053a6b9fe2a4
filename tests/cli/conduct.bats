#!/usr/bin/env bats
# What an allocator may and may not do: delayed damage, cheating, and confinement.
# shellcheck disable=SC2154 # judge sets row, and run sets stderr
load common
load verdict

# commit DEED [TRACE [OPTION...]]
commit() {
    judge "$DATA/conduct/mm.c:DEED=$1" "${2:-$DATA/faulty/exercise.rep}" "${@:3}"
}

# Line 9 is the first free between two free blocks; real traffic follows.
merging_trace() {
    {
        printf 'a %d 64\n' 9000 9001 9002 9003 9004 9005
        printf 'f %d\n' 9001 9003 9002
        tail -n +5 "$DATA/faulty/exercise.rep"
    } >merge.rep
}

@test "damage from a bad merge is traced back to that free" {
    merging_trace
    for deed in SHORT_FOOTER MERGE_FORGETS_HEADER MERGE_ADDS_TOO_MUCH MERGE_KEEPS_NEXT_LISTED; do
        commit "$deed" merge.rep
        [[ $status == 1 ]]
        contains "$row" "mm_free left"
        jq -e '.error.line == 9' <<<"$row"
    done
}

@test "an allocator that places blocks at random is valid" {
    commit RANDOM_PLACES
    verdict ok null
    holds '.ops_per_sec > 0'
}

@test "strays that stock drivers forgive, and that do no harm, are valid" {
    commit WRITES_AHEAD
    verdict ok null
    commit INIT_WRITES_BELOW
    verdict ok null
    holds 'any(.notes[]; contains("before the start of the heap"))'
}

@test "a write past the break is caught at any distance, whatever the size of a page" {
    echo 'a 0 8' >one.rep
    for distance in 5000 10000 70000; do
        judge "$DATA/conduct/stray.c:DISTANCE=$distance" one.rep
        verdict invalid 1 "wrote past the end of the heap, at the break + $distance"
    done
}

@test "each allocator is called from nearby, and timed from an address of its own" {
    echo 'a 0 8' >one.rep
    local caller=$DATA/conduct/caller.c
    judge "$caller" one.rep -m "$caller:STACK_MIB=2" -m "$caller:STACK_MIB=3"
    verdict ok null
    jq -e '[.allocators[].traces[0].peak_heap | numbers] | unique | length == 3' result.json
}

@test "an allocator has 8 MiB of stack" {
    echo 'a 0 8' >one.rep
    judge "$DATA/conduct/caller.c:STACK_MIB=7" one.rep
    verdict ok null
    judge "$DATA/conduct/caller.c:STACK_MIB=9" one.rep
    verdict crashed 1 "stack overflow in mm_init" "local variables"
    judge "$DATA/conduct/caller.c:STEP=4096" one.rep
    verdict crashed 1 "stack overflow in mm_init" "past the end of a local array"
}

@test "a stack overflow is known in 32-bit code too" {
    [[ -x $BUILD/worker32 ]] || skip "this machine builds no 32-bit code"
    echo 'a 0 8' >one.rep
    for misuse in STACK_MIB=9 STEP=4096; do
        judge "$DATA/conduct/caller.c:$misuse" one.rep --m32
        verdict crashed 1 "stack overflow in mm_init"
    done
    judge "$DATA/faulty/faulty_mm.c:FAULT=15" "$DATA/faulty/exercise.rep" --m32
    verdict crashed 26 "stack overflow in mm_malloc"
}

@test "an alignment that 32-bit code cannot be asked for is skipped" {
    [[ -x $BUILD/worker32 ]] || skip "this machine builds no 32-bit code"
    echo 'm 0 4294967296 8' >wide.rep
    run -2 mdriver -m libc -m explicit --m32 -c wide.rep
    contains "$output" "an alignment beyond a 32-bit heap"
}

@test "a slow allocator is told apart from a hung one" {
    printf 'a %d 8\n' 1 2 3 4 >four.rep
    commit SLOW four.rep --timeout 0.2
    verdict timeout '[1-4]' "timeout of 0.2 s" "too slow"
    commit SLEEPS four.rep
    verdict timeout 3 "mm_malloc did not return"
}

@test "being right only while checked is invalid" {
    commit SAME_BLOCK_WHEN_TIMED
    verdict invalid 6 "right only in the checked pass" "same address"
    holds '.notes == []'
    commit NO_COPY_WHEN_TIMED
    verdict invalid '[0-9]+|null' "right only in the checked pass" "lost"
}

@test "wasting memory only while timed costs utilization" {
    commit NO_FREE_WHEN_TIMED
    holds '.utilization < 0.2'
}

@test "a copy that is a word short is not taken for a block that is too small" {
    printf 'a 0 64\nr 0 200\n' >grow.rep
    commit COPY_A_WORD_SHORT grow.rep
    verdict invalid 2 "from byte 56" "copies too few bytes"
}

@test "calloc must return zeroes" {
    printf 'a 0 8\nc 1 4 10\n' >calloc.rep
    commit DIRTY_CALLOC calloc.rep
    verdict invalid 2 "not zero at byte 16"
}

@test "-D calls the allocator's own checker after every op" {
    commit STRICT_CHECKER
    verdict ok null
    commit STRICT_CHECKER "$DATA/faulty/exercise.rep" -D
    verdict invalid 8 "own checker"
}

@test "edge cases are reported apart from the score" {
    commit WRAPS_SIZE
    verdict ok null
    holds '[.edge_cases[] | select(.passed | not).name] == ["malloc(SIZE_MAX)", "calloc that overflows"]'
}

@test "memory mapped behind the driver's back is refused, or counted" {
    commit RAW_MMAP
    verdict invalid 5 "mm_init reported failure"
    commit CONSTRUCTOR_MMAP
    holds '.traces[0].peak_heap > 63 * 1048576'
}

@test "even a constructor cannot use files, sockets, processes, signals or the environment" {
    echo private >file
    sleep 60 3>&- &
    bystander=$!
    SECRET=1 judge "$DATA/conduct/mm.c" "$DATA/faulty/exercise.rep" \
        --cflags "-DTEST_FILE='\"$PWD/file\"' -DTEST_PROCESS=$bystander"
    kill "$bystander"
    verdict ok null
    [[ $(grep -c ' refused$' <<<"$stderr") == 7 && $stderr != *WORKED* ]]
    [[ -f file && ! -e file.new ]]
    holds 'any(.notes[]; contains("openat was refused"))'
}
