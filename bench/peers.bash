# For the scripts that set tuned against the system allocators.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

# A missing peer is an error: tuned is never compared with fewer than all four.
# race TRACE...
race() {
    local trace traces=()
    for trace; do
        traces+=(-f "$trace")
    done
    "$MDRIVER" -m tuned -m libc -m mimalloc -m jemalloc -m tcmalloc "${traces[@]}" \
        --json race.json >/dev/null
}

# from_race FILTER
from_race() {
    jq -r 'def mean: add / length;
        def speed: [.traces[].ops_per_sec | log] | mean | exp / 1e6;
        def points(field): [.traces[] | field] | mean * 100;
        def tuned: .allocators[0];
        def peers: .allocators[1:][];'"$1" race.json
}

# show_race SPEED_TARGET: all but the verdict on utilization.
show_race() {
    local name speed utilization
    from_race '.allocators[] | [.name, speed, points(.utilization)] | @tsv' |
        while read -r name speed utilization; do
            printf -v utilization '%.1f%%' "$utilization"
            [[ $name == tuned ]] || utilization+=" of resident memory"
            figure "$name: throughput, geometric mean" "$speed" "Mops/s, filling $utilization"
        done
    speed=$(from_race '(tuned | speed) / ([peers | speed] | max)')
    figure "throughput over the fastest peer's" "$speed" x at-least "$1"
    figure "  the further goal" "$speed" x at-least 1.4
    show_slowest
    figure "utilization ceiling" "$(from_race 'tuned | points(.ceiling)')" %
}

show_slowest() {
    local name ratio
    from_race '[tuned.traces[] | [.name, .ops_per_sec / .libc_ops_per_sec]] | min_by(.[1]) | @tsv' |
        while read -r name ratio; do
            figure "slowest against libc: $name" "$ratio" x at-least 1
        done
}

# program_row TITLE TRACE...: with the targets for real programs.
program_row() {
    local name gap
    heading "tuned on $1"
    race "${@:2}"
    show_race 1.2
    from_race '[tuned.traces[] | [.name, (.ceiling - .utilization) * 100]] | max_by(.[1]) | @tsv' |
        while read -r name gap; do
            figure "furthest under its ceiling: $name" "$gap" points
        done
    figure "utilization under the ceiling" \
        "$(from_race 'tuned | points(.ceiling - .utilization)')" points at-most 5
}
