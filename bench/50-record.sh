#!/usr/bin/env bash
# What `mdriver record` adds to a program's wall time, text included, beside what heaptrack adds.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

heading "Recording real programs"
command -v heaptrack >/dev/null || {
    skipped "overhead" "heaptrack is not installed"
    exit
}

under_heaptrack() {
    DISPLAY='' WAYLAND_DISPLAY='' heaptrack -o heaptrack "$@" 2>/dev/null
}

# compare LABEL COMMAND...
compare() {
    local alone recorded tracked ops
    rm -f ./*.seconds
    # In turns, so that a change in the machine's load falls on all three alike.
    for _ in 1 2 3; do
        seconds "${@:2}" >>alone.seconds
        seconds "$MDRIVER" record -q -o app.rep -- "${@:2}" >>recorded.seconds
        seconds under_heaptrack "${@:2}" >>tracked.seconds
    done
    alone=$(jq -s min alone.seconds)
    recorded=$(jq -s min recorded.seconds)
    tracked=$(jq -s min tracked.seconds)
    ops=$(grep -vc '^#' app.rep)
    figure "$1: overhead for each of $ops ops" "$(calculate "($recorded - $alone) * 1e9 / $ops")" ns
    figure "$1: overhead / heaptrack's" \
        "$(calculate "($recorded - $alone) / ($tracked - $alone)")" x at-most 0.25
}

jobs=$ROOT/traces/programs/jobs
awk -v lines=5000 -f "$jobs/log.awk" >sqlite.log
cc -O2 -D_GNU_SOURCE -pthread -o threads "$ROOT/tests/data/programs/threads.c"

compare sqlite3 sqlite3 :memory: ".read '$jobs/report.sql'"
compare jq jq --slurp --from-file "$jobs/pages.jq" sqlite.log
# Threads that do not wait for each other are the worst case for the recorder's lock.
compare "8 threads" ./threads 100000 0 apart
