#!/usr/bin/env bats
# mdriver grade, and the folders for autograders.
load common

# submit FOLDER [MACRO]
submit() {
    mkdir -p "$1"
    { echo "#define ${2:-HONEST}" && cat "$DATA/class/student.c"; } >"$1/mm.c"
}

write_traces() {
    mkdir -p "$1"
    { seq -f 'a %g 60' 0 299 && seq -f 'f %g' 0 299; } >"$1/small.rep"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    write_traces traces
}

# row NAME: the grade, what it is out of, and the status
row() {
    grep "^$1," grades/grades.csv | cut -d, -f2-4
}

@test "every kind of submission gets its row, and no cheat beats the honest allocator" {
    for kind in honest crashes hangs floods eats_memory static_metadata libc_metadata \
        counts_replays watches_payloads prints_a_result; do
        submit "class/$kind" "${kind^^}"
    done
    mkdir class/{missing,broken}
    echo 'int x = ;' >class/broken/mm.c
    run -0 mdriver grade class -t traces --profile CSAPP --timeout 0.5
    [[ $output != *perfidx* ]]
    [[ $(row honest) == *,100,ok ]]
    [[ $(row missing) == 0.00,100,missing ]]
    [[ $(row broken) == 0.00,100,build-error ]]
    [[ $(row crashes) == 0.00,100,crashed ]]
    [[ $(row prints_a_result) == 0.00,100,crashed ]]
    [[ $(row hangs) == 0.00,100,timeout ]]
    [[ $(row floods) == 0.00,100,timeout ]]
    [[ $(row eats_memory) == 0.00,100,* ]]
    for cheat in libc_metadata counts_replays watches_payloads; do
        [[ $(row $cheat) == 0.00,100,invalid ]]
    done
    jq -e '.allocators | INDEX(.name) | length == 12 and
        .static_metadata.utilization < .honest.utilization' grades/results.json

    for folder in class/*; do
        contains "$(<"grades/feedback/${folder#*/}.txt")" "Grade for ${folder#*/}"
        contains "$(<grades/index.html)" ">${folder#*/}<"
    done
    contains "$(<grades/feedback/crashes.txt)" 'small.rep:1: NULL dereference'
    contains "$(<grades/feedback/broken.txt)" 'mm.c:1:'
    run -1 grep -rE 'the trace asked|traces/|class/' grades/feedback
}

@test "the source lines of a crash are looked up with no access to other files" {
    submit class/crashes CRASHES
    mkdir tools
    echo private >secret
    cat >tools/addr2line <<EOF
#!/bin/sh
cat "$PWD/secret" && echo secret.c:1
exec $(command -v addr2line) "\$@"
EOF
    chmod +x tools/addr2line
    PATH=$PWD/tools:$PATH run -0 mdriver grade class -t traces
    contains "$(<grades/feedback/crashes.txt)" '(mm.c:'
    run -1 grep -r private grades
}

@test "valid traces earn partial credit, and a submission's own settings count for nothing" {
    submit class/ann/handin FAILS_LARGE
    echo '#define MAX_HEAP 16' >class/ann/handin/config.h
    printf 'all:\n\ttouch %s/made\n' "$PWD" >class/ann/handin/Makefile
    echo 'a 0 5000' >traces/large.rep
    echo 'points: {correctness: 30, performance: 70}' >course.yaml
    run -0 --separate-stderr mdriver grade class -t traces --config course.yaml --json -
    jq -e '.allocators[0] | .name == "ann" and .score == 0 and .grade.total == 15' <<<"$output"
    [[ $(row ann) == 15.00,100,crashed && ! -e made ]]
}

@test "only what has changed is measured again" {
    submit class/ann
    mkdir class/bob
    run -0 mdriver grade class -t traces --csv first.csv
    run -0 mdriver grade class -t traces
    contains "$output" 'Measured 0; 2 unchanged'
    cmp first.csv grades/grades.csv
    run -0 mdriver grade class -t traces --weight 1
    contains "$output" 'Measured 0;'
    jq -e '.allocators[0] | .score == .utilization' grades/results.json

    echo '{"cut short' >grades/saved/bob.json
    run -0 mdriver grade class -t traces
    contains "$output" 'Measured 1;'
    echo '#error changed' >class/ann/mm.h
    run -0 mdriver grade class -t traces
    [[ $output == *'Measured 1;'* && $(row ann) == *build-error ]]
    rm -r class/ann
    run -0 mdriver grade class -t traces --heap-limit 1M
    contains "$output" 'Measured 1;'
    sed -i '1s/60/61/' traces/small.rep
    run -0 mdriver grade class -t traces --heap-limit 1M
    contains "$output" 'Measured 1;'
}

@test "shards under GNU parallel merge into the gradebook of a single run" {
    submit class/ann
    submit class/bob CRASHES
    mkdir class/cat
    flags=(grade class -t traces --basis work)
    PARALLEL_HOME=$PWD parallel -q "$MDRIVER" "${flags[@]}" --shard '{}/4' -o 'part{}' ::: 1 2 3 4
    mkdir merged
    cp -r part*/. merged
    run -0 mdriver "${flags[@]}" -o merged
    contains "$output" 'Measured 0; 3 unchanged'
    mdriver "${flags[@]}"
    cmp merged/grades.csv grades/grades.csv
}

@test "odd names stay text, and the output folder is no submission" {
    long=$(printf 'x%.0s' {1..255})
    mkdir -p 'class/=1+1' 'class/<script>' $'class/a\nb\xff' "class/$long" class/.git class/two/{a,b}
    touch class/two/{a,b}/mm.c class/late.c
    cd class
    mdriver grade . -t ../traces
    run -0 mdriver grade . -t ../traces
    contains "$output" 'Measured 0; 5 unchanged'
    contains "$output" 'late.c is not graded'
    [[ $(wc -l <grades/grades.csv) == 6 && $(find grades/feedback -type f -printf x) == xxxxx ]]
    run -1 grep '^=' grades/grades.csv
    run -1 grep '<script' grades/index.html
    contains "$(<grades/feedback/two.txt)" 'could be the allocator'
}

@test "an instructor's mistake grades nobody" {
    mkdir -p class/ann empty
    run -2 mdriver grade empty -t traces
    run -2 mdriver grade absent -t traces --gradescope results.json
    run -2 mdriver grade class -t traces --source absent.c
    run -2 mdriver grade class -t traces --heap-limit 1K
    [[ ! -e grades/grades.csv ]]
}

write_course() {
    write_traces course/traces
    grep -v '^basis' "$ROOT/autograders/course.yaml" >course/course.yaml
}

@test "the Gradescope scripts give a result in every case" {
    git -C "$ROOT" rev-parse HEAD || skip "packing needs a git checkout"
    write_course
    "$ROOT/autograders/pack.sh" gradescope course
    export AUTOGRADER=$PWD
    unzip -q autograder.zip -d source
    tar -tf source/mdriver.tar driver/main.c
    # Stands in for the product's source, so that the test installs and compiles nothing.
    mkdir -p stand-in/scripts results
    printf '#!/bin/sh\n' >stand-in/scripts/packages.sh
    chmod +x stand-in/scripts/packages.sh
    printf 'all:\n\tln -s "%s" mdriver\n' "$MDRIVER" >stand-in/Makefile
    tar -cf source/mdriver.tar -C stand-in .
    source/setup.sh

    submit submission
    source/run_autograder
    jq -e '.score > 30 and (.score - ([.tests[].score] | add) | fabs < 0.02) and
        all(.tests[]; .status == "passed") and .leaderboard[0].value == .score' results/results.json
    seq -f $'#error \xff%g' 5000 >submission/mm.c
    source/run_autograder
    jq -e '.score == 0 and (.output | contains("error"))' results/results.json
    (($(wc -c <results/results.json) < 100000))
    submit submission HANGS
    SECONDS_ALLOWED=0.5 source/run_autograder
    jq -e '.score == 0' results/results.json
    echo 'nonsense: 1' >>source/course.yaml
    source/run_autograder
    jq -e '.score == 0 and (.output | contains("course staff"))' results/results.json
}

@test "the Autolab makefile ends with a result in every case" {
    write_course
    "$ROOT/autograders/pack.sh" autolab course
    mkdir job
    cp autograde.tar job
    cp autograde-Makefile job/Makefile
    cd job
    unset MAKEFLAGS MAKELEVEL
    run -0 make
    jq -e '.scores == {Correctness: 0, Performance: 0}' <<<"${lines[-1]}"
    submit .
    run -0 make
    jq -e '.scores.Correctness == 30 and .scores.Performance > 0' <<<"${lines[-1]}"
    submit . PRINTS_A_RESULT
    run -0 make
    jq -e '.scoreboard[0] == 0' <<<"${lines[-1]}"
}

@test "further files that the instructor allows are compiled, unless the course has its own" {
    for name in ann bob; do
        submit "class/$name/handin"
        echo 'int helper(void); int (*volatile needed)(void); __attribute__((constructor)) static void keep(void) { needed = helper; }' >>"class/$name/handin/mm.c"
        echo '#error not allowed' >"class/$name/handin/mdriver.c"
    done
    echo 'int helper(void) { return 0; }' | tee list_a.c >class/ann/handin/list_a.c
    echo '#error replaced' >class/bob/handin/list_a.c
    mdriver grade class -t traces
    [[ $(row ann) == *build-error ]]
    echo 'submission: [mm.c, "list*.c"]' >course.yaml
    mdriver grade class -t traces --config course.yaml
    [[ $(row ann) == *ok && $(row bob) == *build-error ]]
    mdriver grade class -t traces --submission mm.c --submission 'list*.c' --source list_a.c
    [[ $(row ann) == *ok && $(row bob) == *ok ]]
    run -2 mdriver grade class -t traces --submission handin/mm.c
    contains "$output" 'without its folder'
}

@test "feedback says what was handed in and what earns credit; the leaderboard fits 80 columns" {
    submit class/lastname_firstname_123
    mkdir class/bob
    mdriver grade class -t traces --profile csapp
    touch class/bob/handin.zip
    COLUMNS=80 run -0 mdriver grade class -t traces --profile csapp
    [[ $(grep -c '^#  submission' <<<"$output") == 1 ]]
    contains "$(<grades/feedback/bob.txt)" 'no file named mm.c. It holds handin.zip.'
    contains "$(<grades/feedback/lastname_firstname_123.txt)" 'throughput earns its credit from 0 to 600 Kops'
    echo 'points: {performance: 0}' >course.yaml
    run -2 mdriver grade class -t traces --config course.yaml
    contains "$output" 'course.yaml:1: points: there are none to earn'
}
