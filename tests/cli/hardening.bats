#!/usr/bin/env bats
# Faults around the driver. None may leave a process or a temporary file behind, damage an earlier
# output, or change a number.
load common

# Each writes the file `out`. The others only print.
WRITERS=(
    "-m explicit -c t.rep --json out"
    "report saved.json --csv out"
    "generate w.yaml -o out"
    "convert --from rep t.rep -o out"
    "shrink -m ./wrong.so -f t.rep -o out"
    "record -q -o out -- ls"
)
PRINTERS=("-m explicit -c t.rep" "list" "summary t.rep" "explain -m explicit -f t.rep"
    "report saved.json" "generate w.yaml -o -" "convert --from rep t.rep -o -"
    "shrink -m ./wrong.so -f t.rep -o -" "grade class -f t.rep --csv -")
COMPILERS=("-m mine.c -f t.rep --json out" "explain -m mine.c -f t.rep" "debug -m mine.c -f t.rep"
    "shrink -m mine.c -f t.rep -o out" "exec -m mine.c -- true" "grade class -f t.rep --csv out")

setup_file() {
    mkdir -p "$BATS_FILE_TMPDIR/inputs/"{class/ada,stuck,tmp} && cd "$BATS_FILE_TMPDIR/inputs" || return
    cp "$DATA/faulty/exercise.rep" t.rep
    cp "$ROOT/traces/workloads/tiny.yaml" w.yaml
    tee mine.c <"$ROOT/starter/mm.c" >class/ada/mm.c
    touch mm.h
    cc -w -shared -fPIC -I. -I"$ROOT/memlib" -DFAULT=3 -o wrong.so "$DATA/faulty/faulty_mm.c"
    cc -w -shared -fPIC -I. -I"$ROOT/memlib" -DFAULT=14 -o endless.so "$DATA/faulty/faulty_mm.c"
    rm mm.h
    "$MDRIVER" -m explicit -m segregated -f t.rep --json saved.json >/dev/null
    printf '#!/bin/sh\nsleep 600\nexit 1\n' | tee stuck/cc >stuck/gnuplot
    chmod +x stuck/*
    echo earlier >out
}

# Only mdriver and what it starts ever have $WORK as their folder, which is how they are found.
setup() {
    WORK="$(realpath "$BATS_TEST_TMPDIR")/my work"
    cp -R "$BATS_FILE_TMPDIR/inputs" "$WORK"
    cd "$BATS_TEST_TMPDIR" || return
    unset CC
}

teardown() {
    # shellcheck disable=SC2046
    kill -KILL $(processes) 2>/dev/null || true
}

# inside 'ARGUMENTS' [PREFIX...]: becomes mdriver, so call it through `run` or in a subshell.
inside() {
    cd "$WORK" || return
    # shellcheck disable=SC2086
    TMPDIR=$WORK/tmp exec "${@:2}" "$MDRIVER" $1 3>&-
}

processes() {
    find /proc/[0-9]*/cwd -maxdepth 0 -lname "$WORK*" 2>/dev/null | cut -d/ -f3
}

# process_named NAME
process_named() {
    local pid
    for pid in $(processes); do
        [ "$(cat "/proc/$pid/comm" 2>/dev/null)" != "$1" ] || return 0
    done
    return 1
}

eventually() {
    for _ in {1..3000}; do
        ! "$@" || return 0
        sleep 0.01
    done
    echo "never came true: $*" >&2
    return 1
}

working_or_finished() {
    process_named worker || [ -s log ]
}

no_processes() {
    [ -z "$(processes)" ]
}

nothing_left() {
    eventually no_processes
    run -0 find "$WORK" -path "$WORK/tmp/*" -o -name '.mdriver-????????????????'
    [ -z "$output" ]
}

no_harm() {
    nothing_left
    [ "$(cat "$WORK/out")" = earlier ]
}

# start 'ARGUMENTS' [PREFIX...]: as a job at a terminal is, in a process group of its own.
start() {
    inside "$1" "${@:2}" env --default-signal=INT setsid >log 2>&1 &
    job=$!
}

# interrupt NAME 'ARGUMENTS' [PREFIX...]: Ctrl-C, then SIGKILL, each once NAME is running.
interrupt() {
    echo "mdriver $2"
    for signal in INT KILL; do
        start "${@:2}"
        eventually process_named "$1"
        if [ $signal = INT ]; then kill -INT -- "-$job"; else kill -KILL "$job"; fi
        status=0
        wait "$job" 2>/dev/null || status=$?
        [ "$status" = $((128 + $(kill -l $signal))) ]
        no_harm
    done
}

# limited OPTION AMOUNT 'ARGUMENTS'
limited() {
    ulimit "$1" "$2"
    inside "$3"
}

# on_small_disk FOLDER SIZE 'ARGUMENTS': then lists the folder, and prints any file `out` in it.
on_small_disk() {
    # shellcheck disable=SC2016
    inside "$3" unshare -rm sh -c 'mount -t tmpfs -o "size=$2" none "$1" || exit
        folder=$1; shift 2; echo earlier >"$folder/out"; "$@"; status=$?
        echo "left: $(ls -A "$folder") $(cat "$folder/out")"; exit $status' - "$1" "$2"
}

measurements() {
    jq -c '[.allocators[] | .valid, .utilization, (.traces[] | .status, .ops, .peak_heap)]' "$1"
}

@test "Ctrl-C or a killed parent, while an allocator runs" {
    for command in "--json out --report report" explain debug "shrink -o out"; do
        interrupt worker "$command -m ./endless.so -f t.rep"
    done
    { echo '#define FAULT 14' && cat "$DATA/faulty/faulty_mm.c"; } >"$WORK/class/ada/mm.c"
    interrupt worker "grade class -f t.rep --csv out"
}

@test "Ctrl-C or a killed parent, while the compiler's own children run" {
    for command in "${COMPILERS[@]}"; do
        interrupt sleep "$command" env CC="'$WORK/stuck/cc'"
    done
    cc -v 2>&1 | grep -q '^gcc' || return 0
    mkfifo "$WORK/never.h"
    echo '#include "never.h"' >>"$WORK/mine.c"
    interrupt cc1 "-m mine.c -f t.rep --cflags -I."
}

@test "Ctrl-C or a killed parent, while plots are drawn, keeps the earlier report" {
    run -0 inside "report saved.json --report report"
    cp -R "$WORK/report" earlier
    for command in "report saved.json --plot" "-m gc -f t.rep --report report"; do
        interrupt sleep "$command" env PATH="$WORK/stuck:$PATH"
    done
    diff -r earlier "$WORK/report"
}

@test "Ctrl-C or a killed parent, while a trace is written" {
    mkfifo "$WORK/pipe"
    exec 8<>"$WORK/pipe"
    interrupt janitor "convert --from mtrace pipe -o out"
    echo 'phases: [{steps: 50000000, streams: [{size: 8, live: 1}]}]' >"$WORK/w.yaml"
    interrupt janitor "generate w.yaml -o out"
    for command in "record -o out" "exec -m explicit"; do
        start "$command -- sleep 600"
        eventually process_named sleep
        kill -KILL "$job"
        no_harm
    done
}

@test "being suspended for longer than the timeout changes nothing" {
    cp "$ROOT/traces/synthetic/random.rep" "$WORK/t.rep"
    run -0 inside "-m implicit -f t.rep --json plain.json"
    start "-m implicit -f t.rep --timeout 1 --json out"
    eventually working_or_finished
    kill -STOP -- "-$job" && sleep 1.2 && kill -CONT -- "-$job"
    wait "$job"
    [ "$(measurements "$WORK/out")" = "$(measurements "$WORK/plain.json")" ]
    nothing_left
}

@test "a full disk under an output" {
    unshare -rm mount -t tmpfs none "$WORK/tmp" || skip "cannot mount a small file system"
    mkdir "$WORK/small"
    for command in "${WRITERS[@]}" "report saved.json --report small"; do
        run -3 on_small_disk small 4k "${command/ out/ small/out}"
        contains "$output" "No space left on device"
        [ "${lines[-1]}" = "left: out earlier" ]
    done
    no_harm
}

@test "a full disk under TMPDIR is not blamed on the source" {
    unshare -rm mount -t tmpfs none "$WORK/tmp" || skip "cannot mount a small file system"
    for command in "${COMPILERS[@]}"; do
        for size in 4k 80k; do
            run -3 on_small_disk tmp $size "$command"
            contains "$output" "No space left on device"
            [ "${lines[-1]}" = "left: out earlier" ]
        done
    done
    no_harm
}

@test "a class is graded twice at once, and then where there is no room" {
    cp "$ROOT/traces/short/basic.rep" "$WORK/t.rep"
    inside "grade class -f t.rep" >first.log 2>&1 &
    job=$!
    run -0 inside "grade class -f t.rep"
    wait "$job"
    [ -z "$(find "$WORK" -name '*~')" ]
    cp -R "$WORK/grades" earlier
    grep -q '^ada,' earlier/*.csv
    run -3 limited -f 8 "grade class -f t.rep --weight 0.1"
    contains "$output" "cannot write grades/"
    diff -r earlier "$WORK/grades"
    nothing_left
}

@test "a limit on the size of files" {
    for command in "${WRITERS[@]}"; do
        run -3 limited -f 0 "$command"
        contains "$output" "File too large"
    done
    for command in "${COMPILERS[@]}"; do
        run -3 limited -f 40 "$command"
        contains "$output" "ulimit -f"
    done
    no_harm
}

@test "standard output that is full, closed, or a pipe without a reader is an error" {
    mkfifo pipe
    # shellcheck disable=SC2094
    exec 7<>pipe 8>pipe 7<&-
    for command in "${PRINTERS[@]}"; do
        for redirection in '>/dev/full' '>&-' '>&8'; do
            run inside "$command" sh -c "exec \"\$@\" $redirection" -
            echo "mdriver $command $redirection: status $status"
            [[ $status == [23] ]]
            contains "$output" "cannot write standard output"
        done
    done
    no_harm
}

@test "with standard input and error closed, and SIGCHLD ignored, every output is as usual" {
    for command in "${WRITERS[@]:1}" "-m mine.c -f t.rep --json out"; do
        run -0 inside "$command"
        mv "$WORK/out" usual
        run -0 inside "$command" bash -c 'exec env --ignore-signal=CHLD --block-signal "$@" <&- 2>&-' -
        case $command in
        -m*) [ "$(measurements usual)" = "$(measurements "$WORK/out")" ] ;;
        record*) run -0 mdriver summary "$WORK/out" ;;
        *) cmp usual "$WORK/out" ;;
        esac
    done
    run -0 inside "-m explicit -c t.rep --json -" sh -c 'exec "$@" <&- 2>&-' -
    jq -e '.allocators[0].valid' <<<"$output"
    echo 'not C' >>"$WORK/mine.c"
    run -1 inside "-m mine.c -f t.rep" env --ignore-signal=CHLD
    contains "$output" "error: "
    nothing_left
}

@test "a folder that cannot be written" {
    local user=()
    [ "$(id -u)" != 0 ] || user=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    "${user[@]}" true || skip "root cannot give up its right to write anywhere"
    chmod a-w "$WORK"
    for command in "${WRITERS[@]}" "report saved.json --report report" "grade class -f t.rep"; do
        run -2 inside "$command" "${user[@]}"
        contains "$output" "Permission denied"
    done
    run -0 inside "-m mine.c -f t.rep" "${user[@]}"
    chmod u+w "$WORK"
    run -3 inside "-m mine.c -f t.rep --json out" env TMPDIR=nowhere
    contains "$output" "set TMPDIR"
    no_harm
}

@test "runs at once, into the same files, leave one whole result" {
    local jobs=()
    for allocator in explicit mine.c gc; do
        inside "-m $allocator -f t.rep --json out --report report" >"$allocator.log" 2>&1 &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
    jq -e '.allocators | length == 1' "$WORK/out"
    name=$(jq -r '.allocators[0].name' "$WORK/report/results.json")
    grep -q "^$name," "$WORK/report/results.csv"
    grep -q ">$name<" "$WORK/report/index.html"
    grep -q ">$name<" "$WORK/report/score.svg"
    [ -z "$(find "$WORK" -name '*~')" ]
    nothing_left
}

@test "a locale with a decimal comma changes no byte" {
    mkdir locales
    localedef -i de_DE -f ISO-8859-1 locales/de_DE || skip "the package locales is not installed"
    local german=(env LOCPATH="$PWD/locales" LC_ALL=de_DE)
    [ "$("${german[@]}" printf %.1f 1)" = 1,0 ]
    echo 'phases: [{steps: 99, streams: [{size: 1.5K}]}]' >"$WORK/w.yaml"
    for command in "summary t.rep" "explain -m explicit -f t.rep" "generate w.yaml -o -" \
        "report saved.json --csv -" "report saved.json --min-score 0.25 --plot --report report"; do
        usual=$(inside "$command")
        [ "$(inside "$command" "${german[@]}")" = "$usual" ]
    done
    mv "$WORK/report" german
    run -0 inside "report saved.json --report report"
    diff -r german "$WORK/report"
    run -0 inside "-m mine.c -f t.rep --weight 0.25 --json out" "${german[@]}"
    jq -e '.weight == 0.25 and .allocators[0].valid' "$WORK/out"
}

@test "under ulimit -v, a run gives the usual figures or says that memory is short" {
    [ -z "${SANITIZE:-}" ] || skip "AddressSanitizer needs terabytes of address space"
    run -0 inside "-m mine.c -m gc -f t.rep --json usual.json"
    for kilobytes in 6000 12000 25000 45000 200000; do
        run limited -v $kilobytes "-m mine.c -m gc -f t.rep --json out"
        echo "$kilobytes: status $status: $output"
        if [ "$status" = 3 ]; then no_harm; else [ "$status" = 0 ]; fi
        [ "$(cat "$WORK/out")" = earlier ] ||
            [ "$(measurements "$WORK/out")" = "$(measurements "$WORK/usual.json")" ]
        echo earlier >"$WORK/out"
    done
    run -0 limited -v 200000 "-m mine.c -m gc -m libc -m jemalloc -m boehm -f t.rep"
    for peer in jemalloc boehm; do
        run -3 limited -v 30000 "-m $peer -f t.rep"
        contains "$output" "ulimit -v"
    done
}

@test "under ulimit -v, a report is whole or absent" {
    [ -z "${SANITIZE:-}" ] || skip "AddressSanitizer needs terabytes of address space"
    jq '.allocators[0].notes = [range(1500) | "x" * 1000]' "$WORK/saved.json" >"$WORK/large.json"
    run -3 inside "report large.json --csv - --report whole" env PATH=/nowhere
    for kilobytes in {8000..24000..1000}; do
        run -3 inside "report large.json --csv - --report $kilobytes" prlimit --as=$((kilobytes << 10)) \
            env PATH=/nowhere
        [ -z "$(ls "$WORK/$kilobytes" 2>/dev/null)" ] || diff -rq "$WORK/whole" "$WORK/$kilobytes"
    done
    no_harm
}

@test "without a compiler or gnuplot, what needs neither works and the rest names the package" {
    for command in "${COMPILERS[@]}"; do
        run -3 inside "$command" env PATH=/nowhere
        contains "$output" "package gcc"
    done
    no_harm
    run -3 inside "-m explicit -f t.rep --json out --plot" env PATH=/nowhere
    contains "$output" gnuplot-nox
    jq -e '.allocators[0].valid' "$WORK/out"
    run -1 inside "-m ./wrong.so -f t.rep" env PATH=/nowhere
    contains "$output" "t.rep:"
    run -3 inside "debug -m ./wrong.so -f t.rep" env PATH=/nowhere
    contains "$output" "package gdb"
    nothing_left
}
