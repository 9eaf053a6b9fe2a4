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
    run -2 mdriver grade class -t traces -o class/
    run -2 mdriver grade class -t traces --cflags '"-O1'
    run -2 mdriver grade class/ann -t traces --cflags --no-such-flag --gradescope results.json
    grep -q 'course staff' results.json
    submit class/bob
    echo 'f -1' >idle.rep
    run -2 mdriver grade class -f idle.rep
    contains "$output" 'these traces give no score'
    [[ ! -e grades/grades.csv ]]
}

@test "a change to any of the instructor's files, or to the compiler, is a change of grade" {
    submit class/ann
    echo '#include "course.h"' >>class/ann/mm.c
    mkdir headers real lib
    ln -s ../real/course.h headers
    echo '#include "util.h"' >lib/util.c
    flags=(grade class -t traces --headers headers --source lib/util.c)
    for header in real/course.h lib/util.h; do
        touch real/course.h lib/util.h
        echo '#error not yet' >$header
        mdriver "${flags[@]}"
        [[ $(row ann) == *build-error ]]
        : >$header
        mdriver "${flags[@]}"
        [[ $(row ann) == *ok ]]
    done
    mkdir tools
    printf '#!/bin/sh\nexec %s -w -D__VERSION__=next "$@"\n' "$(command -v cc)" >tools/cc
    chmod +x tools/cc
    PATH=$PWD/tools:$PATH run -0 mdriver "${flags[@]}"
    contains "$output" 'Measured 1;'
    mdriver "${flags[@]}"
    run -0 mdriver "${flags[@]}" --heap-limit 4G
    contains "$output" 'Measured 1;'
}

@test "saved results get the present reference and weights, and the reference may lie beside the class" {
    submit class/ann
    submit class/bob CRASHES
    mkdir class/cat
    touch class/ann/unused{1..300}.h unused{1..300}.h
    mkdir deep
    echo '#define SPIN 0' >deep/tune.h
    sed 's/misbehave(size);/for (volatile int i = 0; i < SPIN; i++);/; 1i #include "deep/tune.h"' \
        class/ann/mm.c >solution.c
    flags=(grade class -t traces --basis work --reference solution.c)
    mdriver "${flags[@]}"
    echo '#define SPIN 50' >deep/tune.h
    echo 'traces: [{file: small.rep, weight: utilization}]' >course.yaml
    run -0 mdriver "${flags[@]}" --config course.yaml --json resumed.json
    contains "$output" 'Measured 0;'
    mdriver "${flags[@]}" --config course.yaml --json fresh.json -o fresh
    [ "$(jq '.allocators, .traces' resumed.json)" = "$(jq '.allocators, .traces' fresh.json)" ]
}

@test "a submission builds as it does alone: with its own headers, and the course's alignment" {
    submit class/ann
    printf '%s\n' '#include "config.h"' '#include "both.h"' '#include "only.h"' 'student_t x;' \
        '_Static_assert(ALIGNMENT == 16 && MAX_HEAP == 3 << 20, "");' >>class/ann/mm.c
    mkdir lib
    echo 'typedef int student_t;' >class/ann/both.h
    echo 'typedef int course_t;' >lib/both.h
    touch lib/only.h lib/unused{1..300}.h
    printf '#include "both.h"\ncourse_t y;\n' >lib/util.c
    echo 'cflags: null' >course.yaml
    flags=(grade class -t traces --source lib/util.c --alignment 16 --heap-limit 3M --config course.yaml)
    mdriver "${flags[@]}"
    [[ $(row ann) != *build-error ]]
    echo 'int mm_init(void) { return 0; }' >>lib/util.c
    mdriver "${flags[@]}"
    contains "$(<grades/feedback/ann.txt)" 'multiple definition'
    run -1 grep -r unit- grades
}

@test "no output replaces a source, a header, the configuration or the gradebook" {
    submit class/ann
    echo '// mine' >class/ann/mm.h
    echo 'timeout: 9' >course.yaml
    echo 'timeout: [' >faulty.yaml
    mdriver grade class -t traces
    before=$(cat class/ann/* ./*.yaml traces/* grades/{grades.csv,index.html})
    run -2 mdriver grade class -t traces --csv class/ann/mm.c
    run -2 mdriver grade class/ann -t traces --autolab class/ann/mm.c
    run -2 mdriver grade class/ann -t traces --autolab traces/small.rep
    run -2 mdriver grade class/ann -t traces --config course.yaml --gradescope course.yaml
    run -2 mdriver grade class/ann -t traces --config faulty.yaml --gradescope faulty.yaml
    run -2 mdriver -m class/ann/mm.c -t traces --json class/ann/mm.h
    run -2 mdriver report grades/results.json --report grades
    run -2 mdriver report grades/results.json --json class/ann/mm.c
    run -2 mdriver convert --from rep traces/small.rep -o class/ann/mm.c
    run -2 mdriver generate "$ROOT/traces/workloads/tiny.yaml" -o class/ann/mm.h
    ln -s class/ann/mm.c link
    run -2 mdriver record -o link -- true
    [ "$before" = "$(cat class/ann/* ./*.yaml traces/* grades/{grades.csv,index.html})" ]
}

@test "regrading keeps comments on feedback, drops who has left, and tells of a second file" {
    submit class/ann/old CRASHES
    submit class/ann/work/final
    mkdir class/bob "class/$(printf '漢%.0s' {1..80})"
    run -0 mdriver grade class -t traces -o class/first
    contains "$output" 'ann: old/mm.c was graded, and not work/final/mm.c'
    find class/first/feedback | iconv -f UTF-8 -t UTF-8
    echo 'See me.' >>class/first/feedback/ann.txt
    rmdir class/bob
    mdriver grade class -t traces -o class/first
    grep -q 'See me' class/first/feedback/ann.txt.~1~
    [ "$(grep -c 'old/mm.c was graded' class/first/feedback/ann.txt)" = 1 ]
    [ ! -e class/first/feedback/bob.txt ]
    mdriver grade class -t traces
    [ "$(wc -l <grades/grades.csv)" = 3 ]
    submit class/first
    mdriver grade class -t traces
    [[ $(row first) == *ok ]]
}

@test "long names in the leaderboard keep the part that differs" {
    mkdir -p class/CS213-Fall-2026-Section-A_{Alice,Bobby}_assignsubmission_file_malloclab-handin
    run -0 mdriver grade class -t traces
    [[ $output == *_Alice_* && $output == *_Bobby_* ]]
}

@test "flags are tried at the word size that they are for" {
    [[ -x $BUILD/worker32 ]] || skip "this machine builds no 32-bit code"
    submit class/ann
    mdriver grade class -t traces --m32 --cflags -march=i686
    [[ $(row ann) == *ok ]]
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
