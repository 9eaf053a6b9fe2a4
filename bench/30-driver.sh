#!/usr/bin/env bash
# The driver's own speed: a whole run of tuned with its libc baseline.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

# generate OPS: writes OPS.rep, with a tenth of its ops live at once.
generate() {
    echo "{phases: [{steps: $(($1 / 2)), streams: [{size: 8..128, live: $(($1 / 10)), free: random}]}]}" \
        >workload.yaml
    "$MDRIVER" generate workload.yaml -o "$1.rep" >/dev/null
}

# run TRACE
run() {
    "$MDRIVER" -m tuned --json result.json -f "$1" >/dev/null
}

# family PID: that process and all below it.
family() {
    local child
    echo "$1"
    for child in $(pgrep -P "$1"); do
        family "$child"
    done
}

# peak_bytes COMMAND...: the most memory that its processes were seen to hold together, with shared
# pages counted once. Looking slows the command, so this run is not the timed one.
peak_bytes() {
    "$@" &
    local top=$!
    while [[ -d /proc/$top ]]; do
        # A process may end between the listing and the reading.
        family "$top" | sed 's|.*|/proc/&/smaps_rollup|' | { xargs cat 2>/dev/null || true; } |
            awk '$1 == "Pss:" { kib += $2 } END { printf "%.0f\n", kib * 1024 }'
    done >samples
    wait "$top"
    jq -s max samples
}

heading "The driver, running tuned and libc"
generate 1000000
figure "1 million ops" "$(best_seconds 3 run 1000000.rep)" s at-most 1
figure "the replay loop's own cost" \
    "$(jq -r '.machine[] | select(.name == "replay loop").value | split(" ")[0]' result.json)" ns/op

generate 10000000
figure "10 million ops" "$(seconds run 10000000.rep)" s at-most 10
peak=$(peak_bytes run 10000000.rep)
heap=$(jq '.allocators[0].traces[0].peak_heap' result.json)
figure "  memory beyond tuned's heap, with libc's heap" "$(calculate "($peak - $heap) / 1e6")" MB at-most 300

for _ in {1..10}; do
    "$MDRIVER" -m tuned --json result.json >/dev/null
    jq '.allocators[0] | .ops_per_sec / .libc_ops_per_sec' result.json
done >ratios
figure "T/Tlibc on the bundled suite, mean of ten runs" "$(jq -s 'add / length' ratios)" x
figure "  the run furthest from the mean" \
    "$(jq -s '(add / length) as $mean | map(. / $mean - 1 | fabs * 100) | max' ratios)" % at-most 2
