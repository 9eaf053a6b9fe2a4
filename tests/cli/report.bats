#!/usr/bin/env bats
# mdriver report: rendering, merging and comparing saved results.
load common

# A real run, saved by release 1.0. Every later release must open it, so it never changes.
SAVED=$DATA/results/schema-1.json

# variant FILE FILTER: the saved result without its faulty allocator, changed by jq
variant() {
    jq "del(.allocators[3]) | $2" "$SAVED" >"$1"
}

@test "a schema 1 result opens, with its failure and its exit status" {
    run -1 mdriver report "$SAVED" -V
    contains "$output" "exercise.rep:19: the payload from mm_malloc overlaps live id 5"
    contains "$output" "Latency of each call"
    contains "$output" "Garbage collection"
    contains "$output" "~ by resident memory"
}

@test "a run's JSON is saved again byte for byte, and gives the run's CSV" {
    mdriver -m gc -f "$ROOT/traces/short/every-op.rep" --json run.json --csv run.csv -V
    mdriver report run.json --json again.json --csv again.csv
    cmp run.json again.json
    cmp run.csv again.csv
}

@test "a file with a BOM and CRLF, or on standard input, reads the same" {
    variant plain.json .
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.json; } >windows.json
    [ "$(mdriver report - <windows.json)" = "$(mdriver report plain.json)" ]
}

@test "bad input exits 2 and leaves earlier output alone" {
    echo earlier >out.csv
    head -n 20 "$SAVED" >cut.json
    run -2 mdriver report cut.json --csv out.csv
    contains "$output" "cut.json:21: not valid JSON"
    iconv -t UTF-16 "$SAVED" >wide.json
    run -2 mdriver report wide.json
    contains "$output" "wide.json:1: the file is in UTF-16"
    run -2 mdriver report missing.json
    contains "$output" "cannot read missing.json"
    [ "$(cat out.csv)" = earlier ]
}

@test "shards merge into what one run would have given" {
    variant whole.json .
    variant a.json '.allocators |= .[:1]'
    variant b.json '.allocators |= .[1:]'
    [ "$(mdriver report a.json b.json --json -)" = "$(mdriver report whole.json --json -)" ]
}

@test "namesakes are told apart by file, and differences in settings are named" {
    variant a.json '.allocators |= .[:1]'
    variant b.json '.allocators |= .[:2] | (.settings[] | select(.name == "alignment").value) = "64"'
    mdriver report a.json b.json --json merged.json >table
    [ "$(jq -c '[.allocators[].name]' merged.json)" = '["explicit (a.json)","explicit (b.json)","gc"]' ]
    contains "$(cat table)" "the runs differ in: alignment"
}

@test "an allocator that lacks a trace of the merge is not ranked" {
    variant a.json '.allocators |= .[:1]'
    variant b.json '.allocators |= .[1:2] | del(.traces[0], .allocators[].traces[0])'
    mdriver report b.json a.json --json merged.json >table
    jq -e '.allocators[0] | .score == null and [.traces[].status] == ["ok", "skipped"]' merged.json
    jq -e '.allocators[1] | .score > 0 and .traces[1].name == "exercise.rep"' merged.json
    contains "$(cat table)" "it ran only 1 of these traces"
}

@test "a trace that one file skipped counts as lacking, unless all did" {
    local skip='.allocators[0].traces[0] += {status: "skipped", error: {message: "too large"}}'
    variant whole.json '.allocators |= .[:1]'
    variant a.json ".allocators |= .[1:2] | $skip"
    variant b.json ".allocators |= .[:1] | $skip"
    mdriver report a.json whole.json --json - | jq -e '[.allocators[].score > 0] == [false, true]'
    mdriver report a.json b.json --json - | jq -e '[.allocators[].score > 0] == [true, true]'
}

@test "merging a merged file again keeps names apart, and each note once" {
    variant all.json '.allocators |= .[:1] | del(.traces[0], .allocators[].traces[0]) | .settings[0].value = "64"'
    variant more.json '.allocators |= .[:1] | .allocators[0].traces[0].ops += 1'
    variant last.json '.allocators |= .[:1]'
    for file in more more more last; do
        mdriver report all.json $file.json --json all.json >/dev/null
    done
    jq -e '[.allocators[].name] | unique | length == 5' all.json
    jq -e '.allocators[0].notes | map(.[:13]) == ["it ran only 1", "compare with "]' all.json
}

@test "a merge shows what any of its files measured" {
    variant a.json '.allocators |= .[:1] | del(.traces[0], .allocators[].traces[0]) | .traces[0].summary = null'
    variant b.json '.allocators |= .[1:2] | del(.traces[1], .allocators[].traces[1])
        | .allocators[0].traces[0].libc_ops_per_sec = 98.7e6'
    run -0 mdriver report a.json b.json --report both
    grep -q '^exercise.rep.* 98.7$' <<<"$output"
    [ "$(grep -c 'utilization, once blocks are aligned' both/index.html)" = 2 ]
    mdriver report a.json "$SAVED" --json - | jq -e 'all(.traces[]; .summary != null)'
    mdriver -m tuned -f "$ROOT/traces/short/basic.rep" --json - | jq -e '.traces[0].summary.peak_blocks > 0'
}

@test "a merge that could not be read back is refused" {
    jq -n '{schema: 1, weight: 0.6, allocators: [range(5001) | {name: "\(.)", valid: true, traces: []}]}' >many.json
    run -2 mdriver report many.json many.json --json many.json
    contains "$output" "at most 10000 allocators"
}

@test "different traces of one name stay apart" {
    variant a.json '.allocators |= .[:1]'
    variant b.json '.allocators |= .[1:2] | .allocators[0].traces[0].ops += 1'
    [ "$(mdriver report a.json b.json --json - | jq -c '[.traces[].name]')" = \
        '["exercise.rep","basic.rep","exercise.rep (b.json)"]' ]
}

@test "results with different weights do not merge" {
    variant a.json .
    variant b.json '.weight = 0.5'
    run -2 mdriver report a.json b.json
    contains "$output" "cannot merge b.json: its weight is 0.5"
}

# at_speed FILE FACTOR SPREAD: the first allocator alone, that much faster and that noisy
at_speed() {
    variant "$1" ".allocators |= .[:1] | (.. | objects | select(has(\"spread\")).spread) = $3
        | (.. | objects | select(has(\"ops_per_sec\")).ops_per_sec) *= $2"
}

@test "a change in speed counts only beyond the noise" {
    at_speed old.json 1 0.01
    at_speed slower.json 0.8 0.01
    at_speed noisy.json 0.8 0.2
    at_speed faster.json 1.5 0.01
    run -1 mdriver report slower.json --baseline old.json --max-regression 0.1
    contains "$output" "-20.0%  slower"
    contains "$output" "explicit: overall: its speed fell by 20.0%, and 10% is allowed"
    run -0 mdriver report slower.json --baseline old.json --max-regression 0.2
    run -0 mdriver report noisy.json --baseline old.json --max-regression 0.1
    contains "$output" "-20.0%  within noise"
    run -0 mdriver report faster.json --baseline old.json --max-regression 0
    contains "$output" "+50.0%  faster"
    contains "$output" "+50.0%  too short"
}

@test "a slower machine is no regression" {
    variant old.json .
    variant new.json '(.. | objects | select(has("ops_per_sec")) | .ops_per_sec, .libc_ops_per_sec) /= 2'
    run -0 mdriver report new.json --baseline old.json --max-regression 0
}

@test "utilization lost on one trace, or no longer measured, is a regression" {
    variant old.json .
    variant new.json '.allocators[1].traces[1].utilization *= 0.9'
    run -1 mdriver report new.json --baseline old.json --max-regression 0.05
    contains "$output" "gc: basic.rep: its utilization fell by 10.0%"
    variant new.json '.allocators[0].ops_per_sec = null'
    run -1 mdriver report new.json --baseline old.json --max-regression 0.05
    contains "$output" "explicit: overall: its speed was not measured"
}

@test "a baseline with nothing in common is an error, not a pass" {
    variant old.json '.allocators[].name += "-old"'
    variant new.json .
    run -2 mdriver report new.json --baseline old.json --max-regression 0.05
    contains "$output" "nothing to compare"
    run -2 mdriver report new.json --max-regression 0.05
    contains "$output" "needs --baseline"
}

@test "a renamed allocator or trace does not escape the check, but one may be added or dropped" {
    variant old.json '.allocators |= .[:2]'
    variant more.json .
    variant fewer.json '.allocators |= .[:1] | del(.traces[0], .allocators[].traces[0])'
    run -0 mdriver report more.json --baseline old.json --max-regression 0
    run -0 mdriver report fewer.json --baseline old.json --max-regression 0
    variant new.json '.allocators |= .[:2] | .allocators[0].name = "renamed"'
    run -1 mdriver report new.json --baseline old.json --max-regression 0
    contains "$output" "renamed: it is not in the baseline"
    variant new.json '.allocators |= .[:2] | .allocators[].traces[0].ops += 1'
    run -1 mdriver report new.json --baseline old.json --max-regression 0
    contains "$output" "gc: some of its traces are not in the baseline"
}

@test "a comparison names the settings that differ, and work against another reference is not compared" {
    local counted='.allocators |= .[:1] | .allocators[0].traces[] += {work: 10, reference_work: 10}'
    variant old.json "$counted"' | .settings += [{name: "reference", value: "implicit"}] | .allocators[0].relative_speed = 50
        | .allocators[0].traces[].reference_work = 500'
    variant new.json "$counted"' | .settings += [{name: "reference", value: "segregated"}]'
    run -1 mdriver report new.json --baseline old.json --max-regression 0.05 --report page
    contains "$output" "its speed was not measured as it was in the baseline"
    contains "$output" "the runs differ in: reference"
    grep -q "the runs differ in: reference" page/index.html
    variant moved.json "$counted"' | .settings += [{name: "reference", value: "./segregated.c"}]'
    run -0 mdriver report new.json --baseline moved.json --max-regression 0
    jq '.settings[-1].value = "segregated"' old.json >edited.json
    run -1 mdriver report new.json --baseline edited.json --max-regression 0.05
    contains "$output" "The reference's work has changed"
    contains "$output" "its speed was not measured as it was"
}

@test "a report does not replace the baseline that it is compared with" {
    variant old.json .
    variant new.json '.allocators[0].utilization /= 2'
    mdriver report old.json --report kept
    cp kept/results.json before.json
    run -2 mdriver report new.json --baseline kept/results.json --report ./kept/
    contains "$output" "would overwrite an input"
    cmp before.json kept/results.json
}

@test "thresholds set the exit status" {
    variant a.json '.allocators |= .[:1] | .allocators[0] += {score: 0.7, utilization: 0.6}'
    run -0 mdriver report a.json --min-score 0.7 --min-utilization 0.6
    run -1 mdriver report a.json --min-score 0.71
    run -1 mdriver report a.json --min-utilization 0.61
}
