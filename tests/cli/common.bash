# Loaded by every test file. Each test starts in an empty folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export ROOT
export DATA=$ROOT/tests/data
export MDRIVER=${MDRIVER:-$ROOT/mdriver}
export BUILD=${BUILD:-$ROOT/build}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

mdriver() {
    "$MDRIVER" "$@"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
        return 1
    }
}

need_course_traces() {
    [[ -d ${COURSE_TRACES:-} ]] || skip "COURSE_TRACES does not name a folder"
}
