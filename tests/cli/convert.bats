#!/usr/bin/env bats
load common

setup_file() {
    cc -w -D_GNU_SOURCE -fno-builtin -o "$BATS_FILE_TMPDIR/known calls" "$DATA/programs/known_calls.c"
}

# converted ARGUMENT...: the trace on one line.
converted() {
    mdriver convert -o - "$@" | paste -sd,
}

@test "a log from the real mtrace" {
    echo 'void mtrace(void); __attribute__((constructor)) void start(void) { mtrace(); }' |
        cc -shared -fPIC -x c - -o start.so
    MALLOC_TRACE=log LD_PRELOAD=libc_malloc_debug.so.0:./start.so "$BATS_FILE_TMPDIR/known calls"
    run -0 converted --from mtrace log
    [[ $output == "a 0 100,a 1 120,r 0 500000,f 1,a 1 10,a 2 256,a 3 7,a 4 11,a 5 "*",f 5,f 4,f 3,f 2,f 1,a 1 9,r 1 42,f 1,a 1 0,f 1" ]]
}

@test "logs from the real heaptrack, interpreted and raw" {
    export DISPLAY='' WAYLAND_DISPLAY=''
    heaptrack -o usual "$BATS_FILE_TMPDIR/known calls" $'two\nlines' >/dev/null 2>&1
    heaptrack --raw -o bare "$BATS_FILE_TMPDIR/known calls" $'two\nlines' >/dev/null 2>&1
    for log in usual.zst bare.raw.zst; do
        run -2 mdriver convert --from heaptrack "$log" -o app.rep
        contains "$output" "zstd -dc $log | mdriver convert --from heaptrack - -o TRACE"
        zstd -dc "$log" | mdriver convert --from heaptrack - -o "$log.rep"
        contains "$(paste -sd, "$log.rep")" "a 1 100,a 2 120,f 1,a 1 500000,f 2,a 2 10,a 3 256,"
    done
    cmp usual.zst.rep bare.raw.zst.rep
}

@test "frees of unknown blocks are counted and skipped" {
    printf '1: free 0x10\n1: malloc 0x20 5\n2: free 0x30\n1: free 0x20\n' >log
    run -0 mdriver convert --from android log -o app.rep
    [ "${lines[0]}" = "log: skipped 2 frees of blocks that were never seen" ]
    [ "$(paste -sd, app.rep)" = "a 0 5,f 0" ]
}

@test "a bad log names its line, and the earlier trace stays" {
    printf '= Start\n@ [0x1] + 0x10 0x8\n@ [0x1] + 0x20 many\n' >log
    echo earlier >app.rep
    run -2 mdriver convert --from mtrace log -o app.rep
    [ "$output" = "log:3: expected a size in hex, found 'many'" ]
    [ "$(<app.rep)" = earlier ]
    run -2 mdriver convert --from android /dev/zero -o app.rep
    contains "$output" "binary data"
}

@test "rep writes each family's header, dense ids and only a, r and f" {
    printf 'c 70 2 8\nm 9 64 5\nw 9 1\nf -1\nr 70 0\nr 70 30\nr 9 6\n' >in.rep
    body="a 0 16,a 1 5,f 0,a 2 30,r 1 6"
    [ "$(converted --from rep in.rep)" = "36,3,5,1,$body" ]
    [ "$(converted --from rep in.rep --header cmu-2013)" = "1,3,5,0,$body" ]
    [ "$(converted --from rep in.rep --header cmu-2016)" = "1,3,5,36,$body" ]
    [ "$(converted --from rep in.rep --header none --balance)" = "$body,f 1,f 2" ]
    [ "$(converted --from rep in.rep --first 2 --balance)" = "21,2,4,1,a 0 16,a 1 5,f 0,f 1" ]
}

@test "rep frees a block when it becomes unreachable" {
    printf 'a 0 16 1\na 1 24\np 0 0 1\nf 1\na 1 8\ng\np 0 0 -1\n' >in.rep
    [ "$(converted --from rep in.rep --header none --balance)" = "a 0 16,a 1 24,a 2 8,f 1,f 0,f 2" ]
}

@test "rep resizes no id whose low byte the CS:APP driver takes for negative" {
    # Blocks, how often one is resized, and the ids that this takes.
    for case in "700 3 700" "256 2 256" "129 129 129" "130 0 130" "300 1 556"; do
        read -r blocks every ids <<<"$case"
        seq "$blocks" | awk -v every="$every" \
            '{ print "a", $1, 8 } every && $1 % every == 0 { print "r", $1, 9 }' >in.rep
        mdriver convert --from rep in.rep -o out.rep
        [ "$(sed -n 2p out.rep)" = "$ids" ]
        [ "$(awk '$1 == "a" { print $2 }' out.rep | sort -nu | sed -n '$p;$=' | xargs)" = \
            "$((ids - 1)) $blocks" ]
        [ -z "$(awk '$1 == "r" && $2 % 256 >= 128' out.rep)" ]
    done
}

@test "rep avoids the sizes that stock drivers cannot take" {
    printf 'a 0 0\na 1 3000000000\n' >in.rep
    run -2 mdriver convert --from rep in.rep -o out.rep
    contains "$output" "in.rep:2: 3000000000 bytes"
    run -0 mdriver convert --from rep in.rep --first 1 -o out.rep
    contains "$output" "requests for 0 bytes now ask for 1"
    [ "$(paste -sd, out.rep)" = "4,1,1,1,a 0 1" ]
}

@test "bad usage" {
    echo '1: malloc 0x20 5' >log
    run -2 mdriver convert log -o t
    run -2 mdriver convert --from valgrind log -o t
    run -2 mdriver convert --from android log
    run -2 mdriver convert --from android log log -o t
    run -2 mdriver convert --from android missing -o t
    run -2 mdriver convert --from android log --balance -o t
    run -2 mdriver convert --from rep log --first -1 -o t
    [ ! -e t ]
}

@test "a trace is not rewritten in place, as the result holds less" {
    printf 'c 0 2 8\na 1 5\nf 0\n' | tee kept >t.rep
    run -2 mdriver convert --from rep t.rep --first 1 -o ./t.rep
    contains "$output" "would overwrite an input"
    # shellcheck disable=SC2094
    run -2 mdriver convert --from rep - -o t.rep <t.rep
    cmp t.rep kept
}
