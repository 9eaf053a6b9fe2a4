# mdriver explain
load common

ALTERNATING=$ROOT/traces/synthetic/alternating.rep

# The printed shares, in tenths of a percent.
sum_of_shares() {
    grep -E '^  (payload|padding|overhead|holes|tail) ' <<<"$output" | grep -oE '[0-9.]+%' |
        tr -d '.%' | awk '{ sum += $1 } END { print NR, sum }'
}

@test "explain shows the parts, the ceiling, both drawings, the growths and advice" {
    run -0 mdriver explain -m explicit -f "$ALTERNATING"
    contains "$output" "The ceiling at 16-byte alignment is"
    contains "$output" "overhead *"
    contains "$output" "* Inferred"
    contains "$output" "█ payload"
    contains "$output" "address against time"
    contains "$output" "largest hole"
    contains "$output" "1. Keep small blocks apart"
}

@test "the shares sum to 100%, and the payload's is the utilization" {
    for allocator in explicit gc tuned; do
        for trace in short/basic short/every-op references/cyclic-graph; do
            run -0 mdriver explain -m $allocator -f "$ROOT/traces/$trace.rep"
            [ "$(sum_of_shares)" = "5 1000" ]
            share=$(awk '/^  payload/ { print $4 }' <<<"$output")
            contains "$output" "Utilization is $share."
        done
    done
}

@test "growth past a hole is flagged, with its line" {
    printf 'a 0 30000\na 1 30000\na 2 8\nf 0\nf 1\na 3 50000\n' >gap.rep
    run -0 mdriver explain -m segregated:merge=off -f gap.rep
    contains "$(tr -s ' ' <<<"$output")" " 6 48.8 KiB 48.8 KiB 58.6 KiB would fit"
    contains "$output" "erge free"
    run -0 mdriver explain -m segregated -f gap.rep
    contains "$output" "would have fitted at none of them"
}

@test "a user's source needs no changes" {
    run -0 mdriver explain -m "$DATA/faulty/faulty_mm.c" -f "$DATA/faulty/exercise.rep"
    [ "$(sum_of_shares)" = "5 1000" ]
}

@test "it fits a narrow terminal, and prints no control character from a name" {
    cp "$ALTERNATING" $'a\e[2J.rep'
    for columns in 60 80; do
        COLUMNS=$columns mdriver explain -m explicit -f $'a\e[2J.rep' >out
        [ "$(LC_ALL=C.UTF-8 wc -L <out)" -le $columns ]
        contains "$(cat out)" 'a\x1b[2J.rep'
    done
}

@test "what cannot be explained gets a reason" {
    run -2 mdriver explain -m libc -f "$ALTERNATING"
    contains "$output" "does not get its memory from memlib"
    run -2 mdriver explain -m explicit
    contains "$output" "name one trace"
    run -1 mdriver explain -m simple-list -f "$ROOT/traces/synthetic/realloc.rep" --heap-limit 8M
    contains "$output" "failed this trace"
    echo 'a 0 100000' >large.rep
    run -2 mdriver explain -m explicit -f large.rep --heap-limit 4K
    echo 'a 0 0' >empty.rep
    run -0 mdriver explain -m explicit -f empty.rep
    contains "$output" "nothing to explain"
    run -0 mdriver explain --help
}
