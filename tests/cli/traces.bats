#!/usr/bin/env bats
# Reading, summarising and generating traces.
# shellcheck disable=SC2154 # bats sets $stderr
load common

# Prints the ops and the peak payload in bytes.
figures() {
    mdriver summary "$1" 2>/dev/null | tr -d '(),:' |
        awk '$1 == "ops" { ops = $2 } $1 == "peak" { print ops, $(NF - 1) }'
}

@test "one trace saved in many ways reads the same" {
    for trace in "$DATA"/trace-inputs/same/*.rep; do
        [ "$(figures "$trace")" = "15 4665" ]
        [ -z "$(mdriver summary "$trace" 2>&1 >/dev/null)" ]
    done
}

@test "each odd trace gets one warning, and each broken one a refusal, on its line" {
    for kind in warned:0 refused:2; do
        folder=$DATA/trace-inputs/${kind%:*}
        [ -s "$folder/expected.tsv" ]
        while IFS=$'\t' read -r file line _; do
            run "-${kind#*:}" --separate-stderr mdriver summary "$folder/$file"
            [[ $stderr == "$folder/$file:$line: "* && $stderr != *$'\n'* ]]
        done < <(tail -n +2 "$folder/expected.tsv")
    done
}

@test "every course trace has its known op count and peak" {
    need_course_traces
    while IFS=$'\t' read -r file ops peak; do
        [ "$(figures "$COURSE_TRACES/$file")" = "$ops $peak" ]
    done < <(tail -n +2 "$COURSE_TRACES/expected.tsv")
}

@test "endless input is refused" {
    run -2 mdriver summary /dev/zero
    contains "$output" "/dev/zero:1: this is binary data"
    echo 'a 0 8' | gzip >packed.rep
    run -2 mdriver summary packed.rep
    contains "$output" "packed.rep:1: the file is compressed: unpack it with gzip -dc"
    run -2 mdriver summary <(yes '# nothing')
    contains "$output" "holds no op"
}

@test "summary reads a pipe, and takes an alignment" {
    run -0 mdriver summary - <<<"a 0 8"
    contains "$output" "50.0% utilization"
    run -0 mdriver summary --alignment 8 - <<<"a 0 8"
    contains "$output" "100.0% utilization"
    run -2 mdriver summary --alignment 12 - <<<"a 0 8"
    contains "$output" "--alignment: expected a power of two"
}

@test "summary goes on after a missing trace, and exits 2" {
    run -2 mdriver summary missing.rep "$ROOT/traces/short/basic.rep"
    contains "$output" "cannot read missing.rep"
    contains "$output" "12: 6 malloc, 6 free"
}

@test "the bundled traces are what their workloads generate" {
    mdriver generate "$ROOT/traces/workloads" -o made
    mkdir bundled
    cp "$ROOT"/traces/{synthetic,references}/*.rep bundled
    diff -rq made bundled
}

@test "the bundled traces load without a warning" {
    [ -z "$(mdriver summary "$ROOT"/traces/*/*.rep 2>&1 >/dev/null)" ]
}

@test "another seed changes every trace, and the synthetic ones still suit a course driver" {
    mdriver generate "$ROOT/traces/workloads" --seed 77 -o hidden
    for trace in "$ROOT"/traces/{synthetic,references}/*.rep; do
        run -1 cmp -s "$trace" "hidden/${trace##*/}"
    done
    for trace in "$ROOT"/traces/synthetic/*.rep; do
        for variant in "$trace" "hidden/${trace##*/}"; do
            run -1 env LC_ALL=C grep -Eqv '^([0-9]+|[ar] [0-9]+ [0-9]+|f [0-9]+)$' "$variant"
            [ "$(figures "$variant" | cut -d' ' -f2)" -lt 16000000 ]
        done
    done
}

@test "generate keeps the earlier file when it fails, and never overwrites its workload" {
    echo earlier >out.rep
    printf 'phases:\n  - steps: 5\n    streams:\n      - sise: 8\n' >w.yaml
    run -2 mdriver generate w.yaml -o out.rep
    contains "$output" "w.yaml:4: unknown key"
    [ "$(cat out.rep)" = earlier ]
    sed -i s/sise/size/ w.yaml
    run -2 mdriver generate w.yaml -o ./w.yaml
    run -3 mdriver generate w.yaml -o /dev/full
    [ "$(mdriver generate w.yaml -o - | figures -)" = "10 40" ]
}

@test "two workloads that would give one trace are refused before any is written" {
    mkdir loads
    echo 'phases: [{steps: 5, streams: [{size: 8}]}]' | tee loads/{a.yaml,b.yaml} >loads/b.yml
    run -2 mdriver generate loads -o made
    contains "$output" "loads/b.yaml and b.yml would give the same trace"
    [ ! -e made ]
}

@test "summary and generate explain their usage" {
    for command in summary generate; do
        run -0 mdriver "$command" --help
        contains "$output" "Usage: mdriver $command"
        run -2 mdriver "$command"
        run -2 mdriver "$command" --bogus
    done
}
