#!/usr/bin/env bash
# gc against libgc: on the bundled reference traces, and on longer workloads of small blocks alone.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

# ratios RESULT FIELD: gc's figure over libgc's, for each trace.
ratios() {
    jq --arg field "$2" '[.allocators[].traces] | transpose | map(.[0][$field] / .[1][$field])' "$1"
}

# mean_ratio RESULT FIELD
mean_ratio() {
    ratios "$@" | jq 'map(log) | add / length | exp'
}

# compare FOLDER
compare() {
    local name speed heap
    "$MDRIVER" -m gc -m boehm -t "$1" --json result.json >/dev/null
    paste <(jq -r '.allocators[0].traces[].name' result.json) \
        <(ratios result.json ops_per_sec | jq '.[]') <(ratios result.json peak_heap | jq '.[]') |
        while read -r name speed heap; do
            figure "$name: throughput" "$speed" x
            figure "$name: peak heap" "$heap" x
        done
    figure "throughput, geometric mean" "$(mean_ratio result.json ops_per_sec)" x at-least 2
    figure "peak heap, geometric mean" "$(mean_ratio result.json peak_heap)" x at-most 1
}

# workload NAME STEPS STREAMS
workload() {
    echo "{seed: 7, phases: [{steps: $2, streams: [$3]}]}" >"$1.yaml"
    "$MDRIVER" generate "$1.yaml" -o "small/$1.rep" >/dev/null
}

# binary_trees NODE_SIZE: the classic benchmark. One large tree goes at once and one stays to the
# end, while trees of four depths come and go, with about as many nodes at each depth.
binary_trees() {
    local tree="shape: tree, size: $1, nodes" depth
    {
        echo "phases:"
        echo "- {steps: 1, streams: [{$tree: 32767}]}"
        echo "- {steps: 1, streams: [{$tree: 16383, until: end}]}"
        for depth in 4 7 10 13; do
            echo "- {steps: $((1 << (17 - depth))), streams: [{$tree: $(((2 << depth) - 1)), live: 1}]}"
        done
    } >trees.yaml
    "$MDRIVER" generate trees.yaml -o "trees/nodes-of-$1.rep" >/dev/null
}

heading "gc against libgc, on the bundled reference traces"
if ! "$MDRIVER" -m boehm -f "$ROOT/traces/short/basic.rep" >/dev/null 2>&1; then
    skipped "throughput and peak heap" "needs libgc1"
    exit
fi
compare "$ROOT/traces/references"

heading "gc against libgc, on about 500,000 blocks of 16 to 96 bytes"
mkdir small
workload tree 120 '{shape: tree, nodes: 1023..8191, size: 24, live: 12}'
workload list 500 '{shape: list, nodes: 1..2000, size: 16, live: 50, free: random}'
workload graph 5000 '{shape: graph, nodes: 10..200, slots: 3, size: 32..96, live: 300, free: random}'
workload hash 200000 '{shape: list, nodes: 1..4, size: 24..64, table: true, live: 16384, free: random}'
workload young 500000 '{weight: 30, size: 16..96, live: 16}, {size: 16..96, live: 8000, free: random}'
compare small

heading "gc against libgc, on binary trees"
mkdir trees
binary_trees 16
binary_trees 24
compare trees
