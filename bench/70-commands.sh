#!/usr/bin/env bash
# The time to a verdict, and how each command's time grows with its input.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

short=$ROOT/traces/short/basic.rep

# fails COMMAND...: succeeds if an allocator was found at fault.
fails() {
    "$@" || [[ $? == 1 ]]
}

quietly() {
    "$@" 2>log.txt || {
        cat log.txt >&2
        return 1
    }
}

heading "The time to a verdict"
plain=$(best_seconds 2 "$MDRIVER")
figure "five allocators on the bundled suite" "$plain" s at-most 15
figure "  with --report, over that" \
    "$(calculate "$(best_seconds 2 quietly "$MDRIVER" --report report) / $plain")" x at-most 2
figure "one built-in on 12 ops" "$(best_seconds 5 "$MDRIVER" -m explicit -f "$short")" s at-most 0.1
figure "compiling and scoring the starter on 12 ops" \
    "$(best_seconds 5 "$MDRIVER" -m "$ROOT/starter/mm.c" -f "$short")" s at-most 0.3
faulty=$ROOT/tests/data/faulty
figure "compiling and diagnosing a faulty allocator" \
    "$(best_seconds 5 fails "$MDRIVER" -m "$faulty/faulty_mm.c:FAULT=6" -f "$faulty/exercise.rep")" \
    s at-most 0.3

# time_commands OPS: prints each command's name and seconds, on a trace of about that many ops.
time_commands() {
    cat >workload.yaml <<YAML
seed: $1
phases:
  - steps: $(($1 / 2))
    streams:
      - {weight: 6, size: {power_law: 8..2K, exponent: 1.6}, live: $(($1 / 20)), free: random}
      - {weight: 3, size: 24..200, live: 100, free: fifo}
YAML
    echo "generate,$(seconds quietly "$MDRIVER" generate workload.yaml -o trace.rep)"
    echo "summary,$(seconds "$MDRIVER" summary trace.rep)"
    echo "convert,$(seconds quietly "$MDRIVER" convert --from rep trace.rep -o stock.rep)"
    echo "check (-c),$(seconds "$MDRIVER" -m segregated -c trace.rep)"
    echo "score,$(seconds "$MDRIVER" -m segregated -f trace.rep)"
    echo "score with --report,$(seconds quietly "$MDRIVER" -m segregated -f trace.rep --report big)"
    echo "report,$(seconds quietly "$MDRIVER" report big/results.json --report again)"
    echo "explain,$(seconds "$MDRIVER" explain -m segregated -f trace.rep)"
    echo "shrink,$(seconds quietly "$MDRIVER" shrink -m "$faulty/faulty_mm.c:FAULT=6" -f trace.rep -o small.rep)"
    local program=(jq -n "[range($(($1 / 4))) | tostring] | length")
    echo "record jq,$(seconds "$MDRIVER" record -q -o jq.rep -- "${program[@]}")"
    echo "exec jq,$(seconds quietly "$MDRIVER" exec -m tuned -- "${program[@]}")"
}

heading "Each command, in seconds"
for ops in 1000 1000000 10000000; do
    time_commands $ops >"$ops.csv"
done
printf '  %-24s %12s %12s %12s\n' "" "1,000 ops" "1 million" "10 million"
paste -d, 1000.csv 1000000.csv 10000000.csv |
    awk -F, '{ printf "  %-24s %12.3f %12.2f %12.2f\n", $1, $2, $4, $6 }'
figure "the report on 10 million ops" "$(du -sb big | awk '{ print $1 / 1e6 }')" MB at-most 10
