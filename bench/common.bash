# Sourced by every bench/NN-*.sh. The script then runs in an empty folder of its own, with ROOT,
# MDRIVER and BUILD set. It fails if a command does; a missed target is printed, and is no failure.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT
export MDRIVER=${MDRIVER:-$ROOT/mdriver}
export BUILD=${BUILD:-$ROOT/build}
[[ -z ${COURSE_TRACES:-} ]] || COURSE_TRACES=$(realpath -m "$COURSE_TRACES")

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

# heading TEXT
heading() {
    printf '\n%s\n' "$1"
}

# skipped LABEL REASON
skipped() {
    printf '  %-52s skipped: %s\n' "$1" "$2"
}

# figure LABEL VALUE UNIT [at-least|at-most TARGET]
figure() {
    local line verdict=MISSED
    [[ $2 =~ ^-?[0-9] ]] || {
        echo "no figure for '$1': '$2'" >&2
        return 1
    }
    printf -v line '  %-52s %9.2f' "$1" "$2"
    if (($# == 3)); then
        echo "$line $3"
        return
    fi
    case $4 in
    at-least) [[ $(calculate "$2 >= $5") == false ]] || verdict=met ;;
    at-most) [[ $(calculate "$2 <= $5") == false ]] || verdict=met ;;
    *) return 1 ;;
    esac
    printf '%s %-7s %-20s %s\n' "$line" "$3" "${4/-/ } $5" "$verdict"
}

# calculate JQ_EXPRESSION
calculate() {
    jq -n "$1"
}

# seconds COMMAND...: prints the wall time of one run, and drops the command's standard output.
seconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null
    calculate "$EPOCHREALTIME - $start"
}

# best_seconds RUNS COMMAND...: the least of that many.
best_seconds() {
    local run
    for ((run = 0; run < $1; run++)); do
        seconds "${@:2}"
    done | jq -s min
}
