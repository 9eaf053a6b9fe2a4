#!/usr/bin/env bats
# Collectors under the driver: the built-in one, libgc, and a user's own with planted bugs.
load common

FAULTY=$DATA/faulty-collector

# planted MACROS [TRACE [OPTION...]]: leaves the trace's result in result.json.
planted() {
    run mdriver -m "$FAULTY/collector.c:BUG=$1" -f "$FAULTY/${2:-graph.rep}" --json all.json "${@:3}"
    jq '.allocators[0].traces[0]' all.json >result.json
}

# holds JQ_CONDITION [FILE]
holds() {
    jq -e "$1" "${2:-result.json}" >/dev/null || {
        printf 'false: %s\nin: %s\n' "$1" "$(head -c 3000 "${2:-result.json}")" >&2
        return 1
    }
}

# fails STATUS LINE WORDS...
fails() {
    [[ $status == 1 ]]
    holds ".status == \"$1\" and .error.line == $2"
    for words in "${@:3}"; do
        contains "$output" "$words"
    done
}

need_libgc() {
    [[ $(PATH=$PATH:/sbin ldconfig -p) == *libgc.so.1* ]] || skip "libgc1 is not installed"
}

@test "the example has exactly the reachable blocks in use after each phase" {
    run -0 "$BUILD/examples/gc_phases"
    [[ $(awk 'NR > 1 { print $(NF - 2) }' <<<"$output" | xargs) == "1000 500 0 1000 1000 0" ]]
}

@test "a correct collector of one's own is valid, and its work is reported" {
    planted NONE graph.rep -V
    [[ $status == 0 ]]
    holds '.status == "ok" and (.collector | .collections == 3 and .surviving_garbage == 0)'
    holds '.collector.bytes_reclaimed == 6 * 48 + 2 * 64'
    holds '.collector | (.pauses | length) == 3 and .total_pause >= .longest_pause'
    contains "$output" "Garbage collection"
}

@test "a missed slot is found at the collection, with the path from a root" {
    planted MISSES_LAST_SLOT
    fails invalid 16 "reclaimed reachable id 11" "root id 10 -> [slot 1] id 11"
}

@test "a missed root is found" {
    planted MISSES_LAST_ROOT roots.rep
    fails invalid 5 "reclaimed reachable id 3" "path: root id 3"
}

@test "a block lost far from its root is shown with the whole path" {
    for bug in STOPS_AT_DEPTH_2 SWEEPS_A_MARKED_BLOCK; do
        planted $bug
        fails invalid 16 "root id 10 -> [slot 1] id 11 -> [slot 0] id 12 -> [slot 0] id 13"
    done
}

@test "without gc_is_live, lost blocks are counted" {
    planted MISSES_LAST_SLOT,NO_IS_LIVE=1
    fails invalid 16 "reclaimed 3 reachable blocks"
}

@test "a block lost in a collection that no g asked for is found when its memory is used again" {
    planted STOPS_AT_DEPTH_2,PERIOD=5 reuse.rep
    fails invalid 12 "id 13" "root id 10 -> [slot 1] id 11 -> [slot 0] id 12 -> [slot 0] id 13"
}

@test "surviving garbage does not make up for lost blocks" {
    planted KEEPS_GARBAGE_FOR_LOST
    fails invalid 19 "reclaimed reachable id 11"
}

@test "a changed payload is blamed on the collection that changed it" {
    planted CHANGES_PAYLOAD
    fails invalid 16 "changed live id 13 from byte 3" "[slot 0] id 12 -> [slot 0] id 13"
}

@test "a changed reference is blamed on the collection that changed it" {
    planted CHANGES_REFERENCE
    fails invalid 16 "changed the references in live id 10" "path: root id 10"
}

@test "slots that do not start as null are invalid" {
    planted SLOTS_NOT_NULL
    fails invalid 2 "id 10" gc_malloc "must start as NULL"
}

@test "garbage that survives g is reported, and is not invalid" {
    for expected in KEEPS_CYCLES:4 KEEPS_MARKS:6 NEVER_SWEEPS:8; do
        planted "${expected%:*}"
        [[ $status == 0 ]]
        holds ".status == \"ok\" and .collector.surviving_garbage == ${expected#*:}"
        contains "$output" "graph.rep:19: garbage survived gc here first; at most, ${expected#*:} "
    done
}

@test "a crash or a hang in a collection has its line" {
    planted FOLLOWS_DATA
    fails crashed 16 "segmentation fault in gc"
    planted LOOPS_ON_CYCLES graph.rep --timeout 0.3
    fails timeout 16 "collector.c:"
}

@test "gc is valid on the reference traces and leaves no garbage, and more growth collects less" {
    local trace checks=()
    for trace in "$ROOT"/traces/references/*.rep; do
        checks+=(-c "$trace")
    done
    mdriver -m gc:growth=25 -m gc:growth=400 "${checks[@]}" --json all.json
    holds '[.allocators[].traces[] | .status == "ok" and .collector.surviving_garbage == 0] | all' all.json
    holds '[.allocators[].traces] | transpose | length == 6 and all(
        .[0].peak_heap < .[1].peak_heap and .[0].collector.collections > .[1].collector.collections)' all.json
}

@test "timed replays clear each root at the same point as the checked one" {
    # This collector refuses a request unless its size says how many roots are held.
    cat >roots.c <<EOF
#define gc_malloc first_fit
#include "$FAULTY/collector.c"
#undef gc_malloc
void *gc_malloc(size_t size, size_t slots)
{
    size_t held = 0;
    for (size_t i = 0; i < root_count; i++)
        held += root_table[i] != NULL;
    return size == 16 * (held + 1) ? first_fit(size, slots) : NULL;
}
EOF
    printf '%s\n' 'a 0 16 1' 'a 1 32 1' 'a 2 48 1' 'a 3 64 1' 'p 0 0 1' 'f 1' 'f 2' 'f 3' 'a 4 32 1' \
        'f 0' 'a 5 32 1' 'g' 'f 4' 'f 5' 'a 6 16 1' >roots.rep
    mdriver -m roots.c -f roots.rep --json all.json
    holds '.allocators[0].traces[0] | .status == "ok" and .ops_per_sec > 0' all.json
}

@test "libgc runs references and every other op, and its collections are counted" {
    need_libgc
    printf 'm 0 4096 100\nr 0 9000\nm 1 64 10\nr 1 0\nc 2 5 5\nf 0\n' >aligned.rep
    mdriver -m boehm -c "$ROOT/traces/references/tree.rep" -c "$ROOT/traces/short/every-op.rep" \
        -c aligned.rep --json all.json
    holds '.allocators[0] | .valid and (.traces[0] | .peak_heap > .peak_payload and
        .collector.collections > 1 and .collector.bytes_reclaimed > .peak_heap)' all.json
}
