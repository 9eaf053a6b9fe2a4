#!/usr/bin/env bash
# tuned against the system allocators, on programs that are recorded afresh.
# shellcheck source=peers.bash
source "$(dirname "$0")/peers.bash"

# record COMMAND...: keeps the trace of the command's own process in $folder.
record() {
    "$MDRIVER" record -q -o "$1.rep" -- "$@" >/dev/null
    mkdir -p "$folder"
    mv "$1.rep" "$folder"
}

"$ROOT/traces/programs/jobs/record.sh" bundled 8
program_row "the bundled programs, with 8 times the input" bundled/*.rep

folder=others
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
program_row "eight other programs" others/*.rep

# Loops in which a few strings of many sizes are all that changes.
folder=small-heaps
# shellcheck disable=SC2016 # as above
{
    record awk '{ n = split($0, part, "\""); s = ""; while (n) s = s part[n--] }' log
    record bash -c 'for ((i = 0; i < 2500; i++)); do read -r line; line=${line//\"/}; head=${line%%note*}; done <log'
    record dash -c 'while read -r line; do tail=${line#*path}; copy=$tail$tail; done <log'
}
program_row "three loops in small heaps" small-heaps/*.rep

# Nothing is ever tuned on these: they show how far the other figures carry over.
folder=held-out
heaptrack -o profile jq -c .user log >/dev/null 2>&1
nm "$MDRIVER" | awk '$2 == "T" { print "0x" $1 }' >addresses
awk '{ print NR, int(NR / 3) }' log >edges
head -n 1000 log >short-log
record addr2line --functions --inlines --exe "$MDRIVER" <addresses
record ar rcs objects.a "$BUILD"/obj/driver/*/*.o
record heaptrack_print profile.*
record localedef -i de_DE -f UTF-8 ./de_DE
record ptx short-log
record rsvg-convert "$ROOT/docs/images/tradeoff.svg"
record tsort edges
record zip -qr headers.zip /usr/include/linux
program_row "eight programs that it was never tuned on" held-out/*.rep
