# mdriver list, and the variants that it promises.
load common

@test "list shows the seven built-ins in order, their parameters, the peers and the profiles" {
    run -0 mdriver list
    names=$(awk '/^  [a-z]/ { print $1 }' <<<"$output" | xargs)
    contains "$names" "implicit explicit segregated gc tuned address-ordered simple-list libc"
    contains "$names" "libc mimalloc jemalloc tcmalloc boehm"
    contains "$output" "fit=first        which free block serves a request: first, next or best"
    contains "$output" "$(sed -n '1s/^# //p' "$ROOT/profiles/csapp.yaml")"
    run -0 mdriver list --help
    run -2 mdriver list extra
}

@test "each default that list shows is the one that the source has" {
    mdriver list | awk '/^  [a-z]/ { name = $1 } /^    [a-z]/ { print name ":" $1 }' >defaults
    [ "$(wc -l <defaults)" -ge 17 ]
    for name in $(cut -d: -f1 defaults | uniq); do
        all=$name:$(sed -n "s/^$name://p" defaults | paste -sd,)
        mdriver -m "$name" -m "$all" -c "$ROOT/traces/synthetic/random.rep" --json out.json
        jq -e '[.allocators[].traces[0].peak_heap] | .[0] > 0 and .[0] == .[1]' out.json
    done
}

@test "parameters change where blocks go, in any letter case" {
    mdriver -m explicit -m explicit:Order=ADDRESS,fit=best -m explicit:merge=off \
        -m explicit:step=64M -c "$ROOT/traces/synthetic/random.rep" --json out.json
    jq -e '[.allocators[].traces[0].peak_heap] |
        .[1] < .[0] and .[0] < .[2] and .[3] == 64 * 1048576 + 16' out.json
}

@test "an unknown parameter or value lists the valid ones" {
    trace=$ROOT/traces/short/basic.rep
    run -2 mdriver -m explicit:colour=red -f "$trace"
    contains "$output" "explicit has no parameter 'colour'; it takes fit, order, merge or step"
    run -2 mdriver -m segregated:fit=next -f "$trace"
    contains "$output" "fit cannot be 'next'; expected first or best"
    run -2 mdriver -m implicit:step=-1 -f "$trace"
    contains "$output" "expected 0 to 1073741824"
    run -2 mdriver -m tuned:fit=best -f "$trace"
    contains "$output" "it takes none"
}

@test "each example experiment runs" {
    for experiment in "$ROOT"/experiments/*.yaml; do
        mdriver --config "$experiment" --shard 5/6 -c "$ROOT/traces/short/every-op.rep" --json out.json
        jq -e '.allocators | length == 1 and all(.valid)' out.json
    done
}

@test "no built-in has static data that counts as heap" {
    mdriver -c "$ROOT/traces/short/basic.rep" --json out.json \
        -m implicit -m explicit -m segregated -m gc -m tuned -m address-ordered -m simple-list
    jq -e '[.. | .static_bytes? // empty] | length >= 7 and max == 0' out.json
}
