#!/bin/bash
# Grades a class of segregated-list allocators on the classic traces. CLASS_SIZE sets how many.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

size=${CLASS_SIZE:-200}
heading "Grading a class"
if [[ ! -d ${COURSE_TRACES:-}/classic ]]; then
    skipped "$size submissions" "COURSE_TRACES has no classic folder"
    exit
fi

for ((student = 1; student <= size; student++)); do
    mkdir -p "class/$student"
    cp -r "$ROOT"/allocators/{core,mm.h} "class/$student"
    { cat "$ROOT/allocators/segregated.c" && echo "int student = $student;"; } >"class/$student/mm.c"
done
grade() {
    "$MDRIVER" grade class --profile csapp -t "$COURSE_TRACES/classic" 2>log.txt || {
        cat log.txt >&2
        return 1
    }
}

target=()
((size != 200)) || target=(at-most 240)
figure "$size submissions" "$(seconds grade)" s "${target[@]}"
figure "valid submissions" "$(jq '[.allocators[] | select(.valid)] | length' grades/results.json)" \
    "" at-least "$size"
figure "resuming with nothing left to measure" "$(seconds grade)" s
