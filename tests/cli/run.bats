#!/usr/bin/env bats
# The main command: flags, settings, sweeps, thresholds and exit statuses.
# shellcheck disable=SC2154 # bats sets $stderr
load common

SHORT=$DATA/trace-inputs/same/clean.rep
STUDENT=$DATA/class/student.c

# setting NAME: its value and origin, from the JSON in $output
setting() {
    jq -r --arg name "$1" '.settings[] | select(.name == $name) | "\(.value) from \(.origin)"' \
        <<<"$output"
}

# refused MESSAGE ARGUMENT...
refused() {
    run -2 --separate-stderr mdriver "${@:2}"
    contains "$stderr" "$1"
    [[ -z $output ]]
}

# refused_config YAML MESSAGE
refused_config() {
    printf '%b\n' "$1" >c.yaml
    refused "$2" --config c.yaml
}

@test "the score in the JSON follows the formula, and - leaves standard output to it" {
    run -0 --separate-stderr mdriver -m explicit -m implicit -l -f "$SHORT" --weight 0.25 --json -
    [[ $(jq -c '[.allocators[].name]' <<<"$output") == '["explicit","implicit","libc"]' ]]
    jq -e '.allocators[0] | 0.25 * .utilization + 0.75 * ([1, .ops_per_sec / .libc_ops_per_sec] | min)
        - .score | fabs < 1e-12' <<<"$output"
}

@test "-v is a switch or takes a level" {
    run -0 mdriver -m explicit -f "$SHORT" -avg
    contains "$output" clean.rep
    [[ ${lines[-3]} == 'Perf index = '*' (util) + '*' (thru) = '*/100 ]]
    [[ ${lines[-2]} == correct:1 && ${lines[-1]} == perfidx:* ]]
    run -0 mdriver -m explicit -v 0 -f "$SHORT"
    [[ $output != *clean.rep* ]]
    run -0 mdriver -m explicit -v2 -f "$SHORT"
    contains "$output" p99
    run -0 mdriver -m explicit -A -v0 -f "$SHORT"
    jq -e '.scores["Autograded Score"] > 0' <<<"${lines[-1]}"
}

@test "-c checks without timing, and -T prints only a table" {
    run -0 mdriver -m explicit -D -c "$SHORT" --json -
    jq -e '.allocators[0] | .valid and .ops_per_sec == null and .score == null' <<<"$output"
    run -0 mdriver -m explicit -T -c "$SHORT"
    [[ ${#lines[@]} == 2 && ${lines[1]} == $'explicit\tclean.rep\tok\t'* ]]
}

@test "bad usage is named" {
    refused 'unknown option -x' -x
    refused 'unknown or ambiguous option --nonsense' --nonsense
    refused '-f needs a value' -f
    refused '--plot takes no value' --plot=1
    refused 'unknown command' gade
    refused 'unexpected argument' -v a.rep
    refused '--weight: expected a number from 0 to 1' --weight 60
    refused 'power of two' --alignment 24
    refused 'expected a size' --heap-limit lots
    refused 'cmu-2013, cmu-2016, csapp' --profile MIT
    refused 'K/N' --shard 3/2
    refused 'standard output to itself' --json - --csv -
    refused 'cannot write no/such.json' --json no/such.json
    refused 'name one allocator' debug -f "$SHORT"
    run -0 mdriver --version
    [[ $output == 'mdriver '[0-9]* ]]
    run -0 mdriver --help
    contains "$output" '-t, --trace-folder DIR'
}

@test "a bad configuration is refused with its line" {
    refused_config 'weight: 0.5\nwieght: 1' "c.yaml:2: unknown key \`wieght\`"
    refused_config '\ntimeout: [1]' 'c.yaml:2: timeout: expected a number'
    refused_config 'traces:\n- absent.rep' 'c.yaml:2: cannot read the trace absent.rep'
    refused_config "traces: $SHORT\nallocators:\n- explicit: {fit: [best, worst]}" 'c.yaml:3:'
    contains "$stderr" 'first, next or best'
    refused_config 'utilization_ramp: {zero: 0.7, full: 0.5}' 'c.yaml:1: utilization_ramp'
    refused_config 'throughput_ramp: {full: 600e3}' 'unit: ops_per_sec'
    refused_config "allocators: [a.c: {A: &v [$(seq -s, 99)], B: *v, C: *v, D: *v}]" 'more than 1024'
}

@test "a flag beats the configuration, the profile, config.h and the defaults, in that order" {
    mkdir lab
    cp "$STUDENT" lab/mm.c
    cp "$SHORT" lab/one.rep
    printf '#define %s\n' 'ALIGNMENT 4' 'MAX_HEAP (1 << 20)' 'UTIL_WEIGHT .1' 'TRACEDIR "./"' \
        'AVG_LIBC_THRUPUT 5E3' 'DEFAULT_TRACEFILES "one.rep"' >lab/config.h
    printf 'alignment: 8\nheap_limit: 2M\nweight: 0.2\n' >lab/p.yaml
    printf 'profile: p.yaml\nallocators: [mm.c]\nalignment: 16\nweight: 0.3\n' >lab/c.yaml
    run -0 --separate-stderr mdriver --config lab/c.yaml --weight 0.4 --json -
    [[ $(setting weight) == '0.4 from --weight' ]]
    [[ $(setting alignment) == '16 from lab/c.yaml:3' ]]
    [[ $(setting heap_limit) == '2.0 MiB from lab/p.yaml:2' ]]
    [[ $(setting throughput_ramp) == '0 to 5 Kops from lab/config.h' ]]
    [[ $(setting timeout) == '60 s from default' ]]
    jq -e '[.allocators[].traces[].name] == ["one.rep"]' <<<"$output"

    cd lab
    sed -i 's|"./"|"/afs/course/traces/"|' config.h
    refused '-t DIR'
    run -0 mdriver -t .
    contains "$output" 'Settings in force'
}

@test "a folder's traces are all run, and its other files are not" {
    mkdir -p t/sub
    cp "$SHORT" t/trace_c10
    cp "$SHORT" t/trace_c9
    cp "$SHORT" t/sub/trace_c9
    echo words | tee t/{README,Makefile,.hidden,expected.tsv,gen.pl,gen.cpp,lab.docx,all.tar.gz,trace_c9~} >/dev/null
    run -0 mdriver -m explicit -t t --json -
    jq -e '[.allocators[].traces[].name] == ["trace_c9", "trace_c10"]' <<<"$output"
    run -0 mdriver -m explicit -c t/trace_c9 -c t/sub/trace_c9 --json -
    jq -e '[.allocators[].traces[].name] == ["t/trace_c9", "sub/trace_c9"]' <<<"$output"
}

@test "a configuration gives traces their weights" {
    printf 'a 0 4000\n' >big.rep
    printf 'allocators: explicit\ntraces: [{file: big.rep, weight: 0}, {file: %s, weight: Both}]\n' \
        "$SHORT" >c.yaml
    run -0 mdriver --config c.yaml --json -
    jq -e '.allocators[0] | .utilization == .traces[1].utilization' <<<"$output"
}

@test "a sweep is every combination, and shards divide it" {
    echo 'allocators: [libc, explicit: {fit: [first, best], order: [lifo, address]}]' >c.yaml
    run -0 mdriver --config c.yaml -c "$SHORT" --shard 2/3 --json -
    jq -e '[.allocators[].name] == ["explicit:fit=first,order=lifo", "explicit:fit=best,order=address"]' \
        <<<"$output"
}

@test "a missed threshold is exit status 1" {
    run -0 mdriver -m explicit -f "$SHORT" --min-utilization 0.01 --min-ops-per-sec 1
    echo 'min_utilization: 1' >c.yaml
    run -1 mdriver -m explicit -f "$SHORT" --config c.yaml
    contains "$output" 'below the threshold of 1'
}

@test "one allocator's failure leaves the others, and is status 0 only for a grading script" {
    echo 'int x = ;' >bad.c
    run -1 mdriver -m bad.c -m explicit -f "$SHORT" --json r.json
    contains "$output" 'bad.c:1:'
    jq -e '[.allocators[].valid] == [false, true]' r.json
    run -1 --separate-stderr mdriver -m "$STUDENT:PRINTS_A_RESULT=1" -f "$SHORT"
    contains "$stderr" 'printed: perfidx:100'
    run -0 mdriver -m "$STUDENT:PRINTS_A_RESULT=1" -f "$SHORT" -g
    [[ ${lines[-1]} == perfidx:0 && $output != *perfidx:100* ]]
}

@test "with every trace skipped there is no score" {
    run -2 mdriver -m explicit -f "$SHORT" --heap-limit 1K -g
    [[ $output == *'no score'* && $output != *perfidx* ]]
}

@test "a full disk or a closed pipe is an error, and costs no other output" {
    full() { mdriver "$@" >/dev/full; }
    run -3 full -m explicit -c "$SHORT" --json r.json
    contains "$output" 'cannot write standard output'
    jq -e .allocators r.json
    closed() {
        exec {pipe}> >(:)
        wait $!
        mdriver "$@" >&"$pipe"
    }
    run -2 closed -m explicit -c "$SHORT"
    contains "$output" 'Broken pipe'
}

@test "no output replaces an input, or another output" {
    mkdir -p class/ann
    cp "$ROOT/traces/short/basic.rep" "$ROOT/starter/mm.c" "$DATA/results/schema-1.json" .
    echo 'weight: 0.5' >course.yaml
    echo '@ a + 0x10 0x20' >malloc.log
    before=$(cat ./*.*)
    while read -ra words; do
        run -2 mdriver "${words[@]}"
        contains "$output" 'would overwrite an input'
    done <<'END'
-f basic.rep --csv ./mm.c
-m explicit -f basic.rep --json basic.rep
-m explicit -f basic.rep --config course.yaml --json course.yaml
grade class -f basic.rep --csv basic.rep
report schema-1.json --csv schema-1.json
convert --from mtrace malloc.log -o malloc.log
END
    [ "$(cat ./*.*)" = "$before" ]
    run -2 mdriver -f basic.rep --json new --csv class/../new
    contains "$output" 'the same file'
}

@test "help COMMAND shows that command's help, in 80 columns" {
    for command in '' list explain debug shrink report summary record exec generate convert grade; do
        mdriver help $command >help.txt
        mdriver $command --help | cmp - help.txt
        (($(wc -L <help.txt) <= 80))
    done
    (($(COLUMNS=80 mdriver list | wc -L) <= 80))
}
