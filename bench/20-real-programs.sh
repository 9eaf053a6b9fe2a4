#!/usr/bin/env bash
# tuned against the system allocators, on programs that are recorded afresh.
# shellcheck source=peers.bash
source "$(dirname "$0")/peers.bash"

# row TITLE FOLDER
row() {
    local name gap
    heading "tuned on $1"
    race "$2"/*.rep
    show_race 1.2
    from_race '[tuned.traces[] | [.name, (.ceiling - .utilization) * 100]] | max_by(.[1]) | @tsv' |
        while read -r name gap; do
            figure "furthest under its ceiling: $name" "$gap" points
        done
    figure "utilization under the ceiling" \
        "$(from_race 'tuned | points(.ceiling - .utilization)')" points at-most 5
}

# record COMMAND...: keeps the trace of the command's own process.
record() {
    "$MDRIVER" record -q -o "$1.rep" -- "$@" >/dev/null
    mv "$1.rep" others
}

"$ROOT/traces/programs/jobs/record.sh" bundled 8
row "the bundled programs, with 8 times the input (it was tuned on smaller runs)" bundled

mkdir others
awk -v lines=20000 -f "$ROOT/traces/programs/jobs/log.awk" >log
cc -S -g -O1 -D_GNU_SOURCE -I"$ROOT/memlib" -o tuned.s "$ROOT/allocators/tuned.c"
# shellcheck disable=SC2016 # the variables belong to the recorded programs
{
    record as -o tuned.o tuned.s
    record awk '{ seen[$0] = NR } END { for (line in seen) print line }' log
    record bash -c 'declare -A seen; for ((i = 0; i < 3000; i++)); do read -r line; seen[$line]=$i; done <log'
    record find /usr/include -name '*.h'
    record gnuplot -e 'set terminal svg; set isosamples 60; set hidden3d; splot sin(x) * y'
    record make -C "$ROOT" --dry-run --always-make all
    record objdump --disassemble --line-numbers tuned.o
    record sed -E 's/"([a-z]+)":([0-9]+)/\2=\1/g; 1000q' log
}
row "eight other programs" others
