#!/usr/bin/env bats
# shellcheck disable=SC2154 # run sets stderr

load common
load verdict

# shrinks ALLOCATOR TRACE MOST_OPS STATUS WORDS [OPTION...]
shrinks() {
    mdriver shrink -m "$1" -f "$2" -o small.rep --seconds 60 "${@:6}"
    [[ $(grep -vc '^#' small.rep) -le $3 ]]
    judge "$1" small.rep "${@:6}"
    verdict "$4" '[0-9]+' "$5"
}

fault() {
    echo "$DATA/faulty/faulty_mm.c:FAULT=$1"
}

@test "damage, a crash, a hang and a fault of later replays each shrink to a few ops" {
    shrinks "$(fault 6)" "$ROOT/traces/synthetic/random.rep" 4 invalid "mm_free changed"
    shrinks "$(fault 13)" "$ROOT/traces/synthetic/random.rep" 6 crashed "NULL dereference"
    shrinks "$(fault 24)" "$DATA/faulty/exercise.rep" 3 invalid "realloc"
    mdriver shrink -m "$(fault 14)" -f "$ROOT/traces/synthetic/random.rep" -o hang.rep --seconds 60
    contains "$(<hang.rep)" "did not return"
    [[ $(grep -vc '^#' hang.rep) -le 6 ]]
}

@test "each line names the line that it came from" {
    printf 'a 7 10\nf 7\n\na 9 6000\nf 9\n' >long.rep
    run -0 --separate-stderr mdriver shrink -m "$(fault 19)" -f long.rep -o -
    [[ ${#lines[@]} == 2 && ${lines[0]} =~ ^a\ 0\ 6000\ +#\ was\ line\ 4$ ]]
}

@test "running out of memory is not faked by cutting the frees" {
    for i in {1..20}; do printf 'a %d 8000\nf %d\n' "$i" "$i"; done >long.rep
    shrinks "$(fault 20)" long.rep 40 out-of-memory NULL --heap-limit 64K
    holds '.traces[0].peak_payload == 8000'
}

@test "blocks that only put the failure at one address are merged" {
    sed 's/^    take(block, needed);/if ((char *)block - (char *)first_block == 4800) return 0;&/' \
        "$ROOT/starter/mm.c" >mm.c
    for i in {0..100}; do echo "a $i 33"; done >long.rep
    shrinks mm.c long.rep 2 invalid NULL
}

@test "a trace with references keeps the stores that matter" {
    shrinks "$DATA/dropin/forgetful.c" "$ROOT/traces/references/tree.rep" 5 invalid reclaimed
    grep -q '^p ' small.rep
}

@test "a passing trace, or an output that is an input, loses nothing" {
    cp "$DATA/faulty/exercise.rep" .
    echo earlier >small.rep
    run -2 mdriver shrink -m explicit -f exercise.rep -o small.rep
    contains "$output" "nothing to shrink"
    [[ $(<small.rep) == earlier ]]
    run -2 mdriver shrink -m "$(fault 1)" -f exercise.rep -o ./exercise.rep
    cmp exercise.rep "$DATA/faulty/exercise.rep"
}
