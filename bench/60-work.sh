#!/usr/bin/env bash
# How well counted work tracks time, over allocators that range from slow to fast.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

options=()
for allocator in segregated implicit implicit:fit=next explicit explicit:fit=best \
    explicit:order=address address-ordered tuned gc; do
    options+=(-m "$allocator")
done
for trace in "$ROOT"/traces/synthetic/*.rep; do
    options+=(-f "$trace")
done
"$MDRIVER" "${options[@]}" --json time.json >/dev/null
for run in 1 2; do
    "$MDRIVER" "${options[@]}" --basis work --json "work$run.json" >/dev/null
done

# For each allocator but the reference: the logarithms of its speed over the reference's.
jq -s '[.[0].allocators, .[1].allocators] | .[0][0].ops_per_sec as $reference | transpose[1:] |
    map({time: (.[0].ops_per_sec / $reference | log), work: (.[1].relative_speed | log)})' \
    time.json work1.json >speeds.json

heading "Counted work against time, for 8 allocators on the synthetic traces"
figure "correlation of the logarithms of their speeds" "$(jq '
    def centred: (add / length) as $mean | map(. - $mean);
    def dot($other): [., $other] | transpose | map(.[0] * .[1]) | add;
    (map(.time) | centred) as $time | (map(.work) | centred) as $work |
    ($time | dot($work)) / (($time | dot($time)) * ($work | dot($work)) | sqrt)' speeds.json)" ""
errors='map(.time - .work | fabs | exp) | sort'
figure "speed by work is off by a factor of, median" "$(jq "$errors | .[length / 2 | floor]" speeds.json)" x
figure "  at worst" "$(jq "$errors | last" speeds.json)" x
figure "counts that differ between two runs" "$(jq -s 'map([.allocators[].traces[].work]) |
    transpose | map(select(.[0] != .[1])) | length' work1.json work2.json)" "" at-most 0
