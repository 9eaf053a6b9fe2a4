#!/usr/bin/env bats
# Input past each limit in docs/limits.md is refused within a cap on memory and processor time.
load common

BASIC=$ROOT/traces/short/basic.rep
MEBIBYTES=100
SECONDS_ALLOWED=5

capped() {
    # AddressSanitizer needs terabytes of address space, and several times the time.
    if [ -n "${SANITIZE:-}" ]; then
        ulimit -t $((6 * SECONDS_ALLOWED))
    else
        ulimit -t "$SECONDS_ALLOWED" -v $((MEBIBYTES << 10))
    fi
    exec "$MDRIVER" "$@"
}

# refused WORDS ARGUMENT...
refused() {
    run "-${STATUS:-2}" capped "${@:2}"
    contains "$output" "$1"
}

# repeated TEXT COUNT
repeated() {
    yes "$1" | head -n "$2" | tr -d '\n'
}

# stream TEXT: a workload with one such stream
stream() {
    echo "phases: [{steps: ${STEPS:-1}, streams: [{$1}]}]"
}

need_slow_tests() {
    [ -n "${SLOW_TESTS:-}" ] || skip "SLOW_TESTS is not set"
    MEBIBYTES=1500 SECONDS_ALLOWED=60
}

@test "traces: lines, comments, numbers, slots, and a header's promise" {
    refused "64.0 KiB" summary <(yes a | tr -d '\n')
    refused "16.0 MiB" summary <(yes '# comment')
    refused ":1: " summary /dev/zero
    refused ":1: " summary <(echo "a 9223372036854775808 1")
    refused ":1: " summary <(echo "a 0 18446744073709551616")
    refused ":1: " summary <(echo "c 0 4294967296 4294967296")
    refused "1000000000 slots" summary <(echo "a 0 9000000000 1000000001")
    refused ":3: the header promises 120000001 ops" summary <(printf '%s\n' 1 1 120000001 1 && yes 'f -1')
}

@test "traces: a few ops take little memory, however large their numbers" {
    run -0 capped summary <(printf '%s\n' "a 9223372036854775807 8000000000 1000000000" "a 0 8" \
        "p 9223372036854775807 999999999 0" "f 0" "f 9223372036854775807")
}

@test "traces: ops, held blocks and lines" {
    need_slow_tests
    refused "120000000 ops" summary <(yes 'f -1')
    refused "50000000 live blocks" summary <(seq -f 'a %.0f 1' 0 60000000)
    refused "1000000000 lines" summary <(yes "f -1$(repeated x 99 | tr x '\n' && echo '#')")
}

@test "traces: 100 million ops are within the limits" {
    need_slow_tests
    run -0 capped summary <(yes $'a 0 8\nf 0' | head -n 100000000)
}

@test "logs: lines, and text without a call" {
    for format in mtrace heaptrack android; do
        refused "4.0 MiB" convert --from $format <(yes a | tr -d '\n') -o out.rep
        refused "128.0 MiB in a row" convert --from $format <(yes "#$(repeated x 999)") -o out.rep
    done
    [ ! -e out.rep ]
}

@test "YAML: size, depth, anchors and aliases, as settings, as a profile and as a workload" {
    repeated '[' 1000000 >deep.yaml
    seq -f '- &a%.0f x' 1001 >anchors.yaml
    { echo '- &a0 x' && for i in {1..20}; do echo "- &a$i [$(repeated "*a$((i - 1))," 9) x]"; done; } >bomb.yaml
    for use in --config --profile "generate -o out.rep"; do
        read -ra words <<<"$use"
        refused "larger than 4.0 MiB" "${words[@]}" /dev/zero
        refused "nested more than 32 deep" "${words[@]}" deep.yaml
        refused "more than 1,000 anchors" "${words[@]}" anchors.yaml
        refused "more than 500,000 values" "${words[@]}" bomb.yaml
    done
}

@test "a run: allocators, their settings and traces" {
    refused "more than 1024 allocators" --config \
        <(echo "allocators: [a.c: {A: &v [$(seq -s, 999)], B: *v, C: *v, D: *v, E: *v}]")
    refused "more than 4096 bytes" --config <(echo "allocators: [a.c: {$(seq -f 'M%.0f: 1,' 9999)}]")
    refused "more than 2000 traces" --config <(echo "traces: [$(repeated "'$BASIC'," 2001)]")
}

@test "workloads: ops, streams, repeats, sizes, nodes and slots" {
    refused "120000000 ops" generate -o - <(echo "repeat: 1000" && STEPS=1000000 stream "size: 8")
    refused "1000 streams" generate -o - <(stream "$(repeated 'size: 8}, {' 1000)size: 8")
    refused "100000" generate -o - <(echo "repeat: 100001" && stream "size: 8")
    refused 1099511627776 generate -o - <(stream "size: 1025G")
    refused 10000000 generate -o - <(stream "size: 8, shape: list, nodes: 10000001")
    refused 1000000 generate -o - <(stream "size: 8, shape: list, nodes: 1, slots: 1000001")
    SECONDS_ALLOWED=20 refused "120000000 ops" generate -o - \
        <(STEPS=1000 stream "size: 8, shape: list, nodes: 10000000")
}

@test "saved results: size, values, depth, allocators and traces" {
    MEBIBYTES=400 refused "256.0 MiB" report /dev/zero
    refused "12000000 values" report <(repeated "$(repeated '[],' 1000)" 6001)
    refused "depth" report <(repeated '[' 100000)
    for counts in "10001 1" "1 10001"; do
        read -r allocators traces <<<"$counts"
        refused 10000 report <(jq -nc "{schema: 1, weight: 1, allocators: [range($allocators) |
            {name: \"a\", valid: true, traces: [range($traces) | {name: \"t\", status: \"ok\"}]}]}")
    done
}

@test "sources and classes: size, expansion, files and submissions" {
    MEBIBYTES=600
    truncate -s 1G large.c large.so
    refused "File too large" -m ./large.so -f "$BASIC"
    STATUS=1 refused "larger than 4 MiB" -m large.c -f "$BASIC"
    printf '#define A "%s"\n#define B %s\n%s' "$(repeated x 10000)" "$(repeated 'A ' 50)" \
        "$(repeated 'B ' 40)" >macros.c
    STATUS=1 refused "over 16 MiB" -m macros.c -f "$BASIC"
    mkdir -p class/ada && touch class/ada/{mm.c,{1..500}.h}
    run -0 capped grade class -f "$BASIC"
    grep -rq "more than 500 source files" grades
    mkdir class/{1..10000}
    refused "more than 10000 submissions" grade class -f "$BASIC"
}
