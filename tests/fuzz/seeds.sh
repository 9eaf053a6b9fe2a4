#!/bin/bash
# Usage: seeds.sh TARGET FOLDER
# Fills FOLDER with a fuzz target's first inputs, and writes the words of its format to FOLDER.dict.
set -euo pipefail
target=$1
corpus=$2
mdriver=${MDRIVER:-./mdriver}

copy() { cp --backup=numbered -t "$corpus" "$@"; }
small_traces() { copy traces/short/*.rep tests/data/trace-inputs/*/*; }
# Lower-case string literals, which are the keys and choices that the sources know.
words_in() { grep -oh '"[a-z_0-9-]\{2,\}"' "$@" | sort -u; }

# With two of everything that is listed, so that one change can matter.
save_result() {
    local name=$1
    shift
    "$mdriver" "$@" --report "$corpus.report" >/dev/null 2>&1 || true
    jq -c 'walk(if type == "array" and (length > 40 or (.[0] | type) == "object") then .[:2] else . end)' \
        "$corpus.report/results.json" >"$corpus/$name.json"
    rm -r "$corpus.report"
}

rm -rf "$corpus" && mkdir -p "$corpus"
printf '"%s"\n' 0 -1 4294967296 9223372036854775807 18446744073709551615 1e308 1e-320 >"$corpus.dict"
case $target in
trace)
    small_traces
    for trace in traces/references/*.rep; do
        sed -n 5,100p "$trace" >"$corpus/${trace##*/}"
    done
    ;;
convert)
    small_traces
    copy tests/fuzz/seeds/*.log
    ;;
config)
    copy profiles/*.yaml traces/suite.yaml tests/fuzz/seeds/*.yaml
    words_in driver/cli/{settings,rubric,trace_list,thresholds}.c >>"$corpus.dict"
    ;;
workload)
    for workload in traces/workloads/*.yaml; do
        sed -E 's/(steps|live|nodes): [0-9_]{3,}/\1: 20/g' "$workload" >"$corpus/${workload##*/}"
    done
    words_in driver/generate/{workload,distribution}.c >>"$corpus.dict"
    ;;
result)
    save_result plain -m explicit -f traces/short/basic.rep
    save_result collector -m gc -m libc -f traces/short/every-op.rep
    save_result failed -m implicit -c traces/short/merge.rep -c traces/short/resize.rep --heap-limit 4K
    words_in reports/schema.c >>"$corpus.dict"
    ;;
esac
