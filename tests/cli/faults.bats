#!/usr/bin/env bats
# Each planted bug in tests/data/faulty gets the verdict of its table.
# shellcheck disable=SC2154 # judge sets row, and run sets stderr
load common
load verdict

# plant FAULT [TRACE [OPTION...]]
plant() {
    judge "$DATA/faulty/faulty_mm.c:FAULT=$1" "$DATA/faulty/${2:-exercise.rep}" --alignment 16 "${@:3}"
}

@test "fault 0: a sound allocator raises no alarm" {
    plant 0
    verdict ok null
    holds '(.utilization * 1000 | round) == 589 and .notes == [] and all(.edge_cases[]; .passed)'
}

@test "fault 1: a misaligned payload" {
    plant 1
    verdict invalid 5 "not 16-byte aligned" 0x8000000
}

@test "fault 2: a block that is too small" {
    plant 2
    verdict invalid 14 "id 7, allocated on line 12, lost its bytes from 96 on" "too small"
}

@test "fault 3: an overlap" {
    plant 3
    verdict invalid 19 "live id 5, allocated on line 10" "heap offset"
}

@test "fault 4: the same block twice" {
    plant 4
    verdict invalid 17 "same address as live id 9, allocated on line 16"
}

@test "fault 5: a block in static data" {
    plant 5
    verdict invalid 27 "outside the heap, in static data"
}

@test "fault 6: a free that scribbles" {
    plant 6
    verdict invalid 15 "mm_free changed live id 3 from byte 8"
}

@test "fault 7: a split that scribbles" {
    plant 7
    verdict invalid 21 "mm_malloc changed live id 3 from byte 0"
}

@test "fault 8: a short copy" {
    plant 8
    verdict invalid 22 "lost the data of id 6 from byte 48"
}

@test "fault 9: a realloc that frees first" {
    plant 9
    verdict invalid 22 "lost the data of id 6 from byte 0"
}

@test "fault 10: a shrink that copies nothing" {
    plant 10
    verdict invalid 23 "(512 to 64 bytes) lost the data of id 5"
}

@test "fault 11: a write past the break" {
    plant 11
    verdict invalid 5 "wrote past the end of the heap, at the break + 0"
}

@test "fault 12: a read before the heap" {
    plant 12
    verdict invalid 24 "mm_free read 8 bytes before the start of the heap"
}

@test "fault 13: a NULL dereference" {
    plant 13
    verdict crashed 19 "NULL dereference in mm_malloc" "list_remove (faulty_mm.c:117)" " debug -m "
}

@test "fault 14: an endless loop" {
    plant 14
    verdict timeout 19 "mm_malloc did not return" "faulty_mm.c:"
}

@test "fault 15: endless recursion" {
    plant 15
    verdict crashed 26 "stack overflow in mm_malloc"
}

@test "fault 16: a call of exit" {
    plant 16
    verdict crashed 26 "exit(0)"
}

@test "fault 17: a failed assertion" {
    plant 17
    verdict crashed 28 "abort in mm_free" "tag_used(before) || tag_used(after)"
}

@test "fault 18: a stale global" {
    plant 18
    verdict invalid '[0-9]+' "on replay 2" "does not reset its globals"
}

@test "fault 19: a needless NULL" {
    plant 19
    verdict invalid 26 "NULL for 6000 bytes, though mem_sbrk never failed"
}

@test "fault 21: reliance on zeroes" {
    plant 21
    verdict invalid '[0-9]+' "passes on a zeroed heap" "never wrote"
}

@test "fault 24: a fault from the third replay on" {
    plant 24
    verdict invalid 22 "on replay 3" "lost the data of id 6" "(replays)"
}

@test "fault 25: a block from libc" {
    plant 25
    verdict invalid 27 "calls malloc" "outside the heap"
}

@test "fault 26: a block from mmap" {
    plant 26
    verdict invalid 27 "calls mmap" "outside the heap"
}

@test "a prebuilt library that takes memory from libc or mmap is caught too" {
    for planted in 25:malloc 26:mmap; do
        cc -shared -fPIC -DFAULT="${planted%:*}" -I"$ROOT/memlib" -I"$ROOT/allocators" -o faulty.so \
            "$DATA/faulty/faulty_mm.c"
        judge ./faulty.so "$DATA/faulty/exercise.rep"
        verdict invalid 27 "calls ${planted#*:}" "outside the heap"
    done
}

@test "fault 20: never freeing is valid, and noted" {
    plant 20
    verdict ok null
    holds '(.utilization * 1000 | round) == 147 and any(.notes[]; contains("never reused"))'
}

@test "fault 22: a static table counts as heap" {
    plant 22
    verdict ok null
    holds '.traces[0].peak_heap > 8388608 and any(.notes[]; contains("8.0 MiB of static data"))'
}

@test "fault 23: a flood of output is capped and kept out of the results" {
    plant 23
    verdict ok null
    holds 'any(.notes[]; contains("timing means little"))'
    [[ $output != *"debug: block"* && $stderr == *"debug: block"* && ${#stderr} -lt 10000 ]]
    run ! grep "debug: block" result.json
}

@test "traces that stock drivers wrongly fail are valid" {
    for trace in realloc-id-128 unbalanced size-zero; do
        plant 0 "blind-spots/$trace.rep"
        verdict ok null
    done
}

@test "a size beyond 32 bits is skipped, or asked for whole" {
    run -2 mdriver -m explicit -f "$DATA/faulty/blind-spots/size-2pow32-plus-24.rep"
    contains "$output" "heap limit"
    plant 0 blind-spots/size-2pow32-plus-24.rep --heap-limit 8G
    verdict invalid 5 "NULL for 4294967320 bytes"
    run -0 mdriver -m explicit -m gc --heap-limit 8G -c "$DATA/faulty/exercise.rep" \
        -c "$DATA/faulty/blind-spots/size-2pow32-plus-24.rep"
    contains "$output" "this allocator's largest heap"
}

@test "a limit that is too small, or a built-in's own, is not blamed on a bug" {
    echo 'a 0 1' >one.rep
    for allocator in tuned gc; do
        judge $allocator one.rep --heap-limit 16
        verdict out-of-memory 1 "less than the allocator takes to begin with"
    done
    echo 'a 0 20971520' >whole.rep
    judge explicit whole.rep --heap-limit 20M
    verdict out-of-memory 1 "needs a higher --heap-limit"
    printf 'a 0 2200000000\na 1 16\nf 0\na 2 2300000000\n' >large.rep
    run -1 mdriver -m explicit -c large.rep --heap-limit 16G -d 0
    contains "$output" "large.rep:4: out of memory"
    contains "$output" "largest heap is 4.0 GiB"
}

@test "bugs that stock drivers miss are caught" {
    plant 6 blind-spots/scribble-no-realloc.rep
    verdict invalid 8 "mm_free changed live id 1"
    plant 8 blind-spots/big-realloc-tail.rep
    verdict invalid 8 "from byte 2032"
    plant 3 blind-spots/overlap-contains.rep
    verdict invalid 11 "encloses live id 2"
    plant 3 blind-spots/overlap-lowest-block.rep
    verdict invalid 8 "overlaps live id 1"
}

@test "checking without timing still finds what only a later replay shows" {
    run -1 mdriver -m "$DATA/faulty/faulty_mm.c:FAULT=24" -c "$DATA/faulty/exercise.rep"
    contains "$output" "on replay 3"
}

@test "after a crash the other traces still run" {
    plant 13 exercise.rep -f "$DATA/faulty/blind-spots/unbalanced.rep"
    holds '[.traces[].status] == ["crashed", "ok"] and .traces[1].utilization > 0'
}

@test "running out of memory shows the request, the live bytes and the limit" {
    printf 'a 0 40000\nf 0\na 1 100\na 2 50000\n' >big.rep
    judge "$DATA/faulty/faulty_mm.c:FAULT=20" big.rep --heap-limit 64K
    verdict out-of-memory 4 "NULL for 50000 bytes" "100 bytes live" "64.0 KiB"
}

@test "the command in a diagnosis stops gdb at the crash, or in the guilty call" {
    plant 13
    command=$(jq -r .error.reproduce <<<"$row")
    run eval "$command <<<bt"
    contains "$output" SIGSEGV
    contains "$output" "faulty_mm.c:117"
    plant 6
    command=$(jq -r .error.reproduce <<<"$row")
    run eval "$command <<<'print *((unsigned long *)ptr - 1)'"
    contains "$output" "= 273"
}

@test "a diagnosis and its command use the source's own names for its functions" {
    printf 'a 0 16\nc 1 10 10\n' >two.rep
    cp "$DATA"/dropin/{bump.h,cs3650/*} .
    sed -i 's/bump(size)/bump(size \/ 4)/' mymalloc.c
    judge mymalloc.c two.rep
    verdict invalid 2 "the payload from mymalloc"
    run eval "$(jq -r .error.reproduce <<<"$row") <<<bt"
    contains "$output" "#0  mymalloc (size=100)"
    run mdriver debug -m "$DATA/dropin/libc-names.c" -f two.rep --headers . <<<bt
    contains "$output" "#0  malloc (size=16)"
}

@test "a short copy is diagnosed in full even at -d 0, and a loop even under a short timeout" {
    plant 10 exercise.rep -d 0
    verdict invalid '[0-9]+' "mm_realloc (512 to 64 bytes) lost the data" "-d 1"
    [[ $row != *"checked pass"* ]]
    plant 14 exercise.rep --timeout 1
    verdict timeout 19 "mm_malloc did not return"
}

@test "a reference that fails ends the run, and grades nobody" {
    mkdir -p class/ada
    cp "$ROOT/starter/mm.c" class/ada
    for planted in 13:19 6:15; do
        options=(--basis work --reference "$DATA/faulty/faulty_mm.c:FAULT=${planted%:*}"
            -f "$DATA/faulty/exercise.rep")
        run -2 mdriver -m explicit "${options[@]}"
        contains "$output" "exercise.rep:${planted#*:}: the reference"
        run -2 mdriver grade class "${options[@]}"
        [[ ! -e grades/grades.csv && ! -e grades/saved/ada.json ]]
    done
}
