#!/usr/bin/env bash
# Records real programs: record.sh [FOLDER [SCALE]]
#
# With no arguments it replaces the bundled traces. SCALE multiplies each job's input.
# Debian packages: gcc python3 perl sqlite3 jq cmake git.
set -euo pipefail

jobs=$(cd "$(dirname "$0")" && pwd)
mdriver=$(realpath "${MDRIVER:-$jobs/../../../mdriver}")
folder=$(realpath -m "${1:-$jobs/..}")
scale=${2:-1}
[[ $scale =~ ^[1-9][0-9]*$ ]] || {
    echo "usage: $0 [FOLDER [SCALE]], where SCALE is a whole number above 0" >&2
    exit 2
}
mkdir -p "$folder"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$jobs"/* .

# Debian's own builds, with none of the user's settings.
plainly() {
    env -i PATH=/usr/bin:/bin LC_ALL=C HOME="$scratch" TMPDIR="$scratch" PYTHONHASHSEED=0 \
        PERL_HASH_SEED=0 "$@"
}

# record NAME COMMAND...: keeps the trace of the process that runs NAME.
record() {
    plainly "$mdriver" record -q -o "$1.rep" -- "${@:2}" >/dev/null
    local child=$1.1-$1.rep
    [[ ! -f $child ]] || mv "$child" "$1.rep"
    cp "$1.rep" "$folder"
}

# log LINES: a web server's log, in JSON lines.
log() {
    plainly awk -v lines="$1" -f log.awk
}

for ((copy = 0; copy < scale; copy++)); do
    sed "s/\bheap_/heap${copy}_/g" heap.c.in
done >heap.c
record cc1 gcc -O1 -S heap.c

log $((1500 * scale)) >python.log
record python3 python3 -S sessions.py python.log

log $((400 * scale)) >perl.log
record perl perl index.pl perl.log

log $((1200 * scale)) >sqlite.log
record sqlite3 sqlite3 :memory: '.read report.sql'

log $((170 * scale)) >jq.log
record jq jq --slurp --from-file pages.jq jq.log

log $((40 * scale)) >cmake.log
record cmake cmake -P tally.cmake

plainly git init --quiet --initial-branch=main repository
log $((6000 * scale)) | split --lines=15 --suffix-length=6 - repository/part-
plainly git -C repository add .
record git git -C repository grep --cached --threads=4 --count '"status":404'
