#!/usr/bin/env bats
load common
load programs

# The ops of known_calls.c, on one line.
known_ops() {
    local page
    page=$(getconf PAGESIZE)
    echo "a 0 100,c 1 3 40,r 0 500000,f 1,f -1,m 1 64 10,m 2 128 256,m 3 64 7,m 4 $page 11,\
m 5 $page $page,f 5,f 4,f 3,f 2,f 1,r 1 9,r 1 42,r 1 0,a 1 0,f 1"
}

ops_of() {
    grep -v '^#' "$1" | paste -sd,
}

# The reader takes the trace without a warning.
is_valid() {
    local warnings
    warnings=$(mdriver summary "$1" 2>&1 >/dev/null) && [ -z "$warnings" ]
}

# await COMMAND...
await() {
    for _ in {1..1000}; do
        "$@" && return
        sleep 0.02
    done
    return 1
}

has_state() {
    [[ $(<"/proc/$1/stat") == *") $2 "* ]]
}

# Records signals.c in the background, in a process group of its own, as a shell would.
start_job() {
    perl -e 'setpgrp; exec @ARGV' env --default-signal \
        "$MDRIVER" record -q -o app.rep -- "$PROGRAMS/signals" >counts 3>&- &
    await test -s ready
}

@test "a known sequence of calls is recorded exactly" {
    run -0 mdriver record -o app.rep -- "$PROGRAMS/known_calls"
    [ "$output" = "app.rep: 20 ops of known_calls" ]
    [ "$(ops_of app.rep)" = "$(known_ops)" ]
    run -0 mdriver -f app.rep -m libc -m tuned
}

@test "everything is kept up to _exit, a crash or SIGKILL, and the status passes through" {
    for ending in _exit:7 crash:139 kill:137; do
        run "-${ending#*:}" mdriver record -o "$ending" -- "$PROGRAMS/known_calls" "${ending%:*}"
        [ "$(ops_of "$ending")" = "$(known_ops)" ]
    done
}

@test "the signal that ends the program ends mdriver too" {
    # shellcheck disable=SC2016
    run perl -e 'system @ARGV; print $? & 127' "$MDRIVER" record -qo t "$PROGRAMS/known_calls" crash
    [ "$output" = 11 ]
}

@test "an exec frees every block and goes on in the same trace" {
    mdriver record -o app.rep -- "$PROGRAMS/known_calls" exec
    [ "$(ops_of app.rep)" = "$(known_ops),f 0,$(known_ops)" ]
    grep -qx '# exec known_calls' app.rep
}

@test "a forked process has a trace of its own" {
    mdriver record -o app.rep -- "$PROGRAMS/known_calls" fork
    [ "$(ops_of app.rep)" = "$(known_ops),a 1 1,a 2 333" ]
    [ "$(ops_of app.1-known_calls.rep)" = "a 0 222" ]
}

@test "calls from libraries' constructors and fork handlers go to the right process" {
    mdriver record -o app.rep -- "$PROGRAMS/with_library" fork
    [ "$(sed -n 2p app.rep)" = "a 0 12345" ]
    [ "$(grep -c ' 4321$' app.rep)" = 2 ]
    [ "$(ops_of app.1-with_library.rep)" = "a 0 4321,f 0,a 0 222" ]
}

@test "C++ new and delete are recorded" {
    echo 'struct alignas(64) S { char c[192]; }; int main() { delete[] new char[77]; delete new S; }' |
        g++ -std=c++17 -x c++ - -o new
    mdriver record -o app.rep ./new
    contains "$(ops_of app.rep)" "a 1 77,f 1,m 1 64 192,f 1"
}

# The sizes that operators.cc asks for, if each is freed by the op after it.
operator_sizes() {
    awk '$1 == "f" && $2 == id { printf "%s ", request } { id = "" }
        $NF ~ /^77[0-9][0-9]$/ && $1 != "f" { id = $2; request = ($1 == "m" ? $3 ":" : "") $NF }' "$1"
}

OPERATOR_SIZES="7701 7702 7703 7704 7705 7706 64:7744 64:7744 64:7744 64:7744 64:7744 64:7744 7707 "

@test "C++ new and delete are recorded, even where a malloc library has its own" {
    for library in libc.so.6 $(malloc_libraries); do
        build_operators "-l:$library"
        run -0 mdriver record -q -o app.rep ./operators
        [ -z "$output" ]
        [ "$(operator_sizes app.rep)" = "$OPERATOR_SIZES" ]
        run mdriver record -q -o app.rep ./operators fail
        [ "$output" = "$(./operators fail)" ]
    done
}

@test "a C program's plug-in in C++ is recorded, and its new can throw" {
    build_operators -shared -fPIC
    echo '#include <dlfcn.h>
        int main(void) { return ((int (*)(int))dlsym(dlopen("./operators", 2), "main"))(2); }' |
        cc -x c - -o loader
    run -0 mdriver record -q -o app.rep ./loader
    [ "$output" = "handler, bad_alloc, null" ]
    [ "$(operator_sizes app.rep)" = "$OPERATOR_SIZES" ]
}

@test "a library's own operator new is still called" {
    echo '#include <cstdio>
        #include <cstdlib>
        void *operator new(size_t size) { puts("own"); return malloc(size); }' |
        g++ -shared -fPIC -x c++ - -o own.so
    echo 'int main() { delete[] new char[5]; }' | g++ -x c++ - -x none -o program \
        -Wl,--no-as-needed "$PWD/own.so"
    run -0 mdriver record -q -o app.rep ./program
    [ "$output" = own ]
}

@test "a plug-in's new that fails in a tail call returns NULL" {
    printf '%s\n' '#include <new>' \
        'extern "C" void *get(long n) { return operator new(n, std::nothrow); }' >plug.cc
    g++ -O2 -shared -fPIC -o plug.so plug.cc
    printf '%s\n' '#include <dlfcn.h>' 'int main(void) {' \
        'void *(*get)(long) = dlsym(dlopen("./plug.so", RTLD_NOW), "get"); return get(1L << 60) != 0; }' >host.c
    cc -w -o host host.c
    mdriver record -o app.rep -- ./host
}

@test "a program is recorded though it allocates before its libraries start" {
    printf '%s\n' '#include <stdlib.h>' 'static void early(void) { free(malloc(11)); }' \
        '__attribute__((section(".preinit_array"), used)) static void (*first)(void) = early;' \
        'int main(void) { free(malloc(22)); }' >early.c
    cc -fno-builtin -o early early.c
    mdriver record -o app.rep -- ./early
    grep -qx 'a 0 22' app.rep
}

@test "a malloc library without memalign gets its own blocks back" {
    printf '%s\n' '#include <stdlib.h>' 'static _Alignas(64) char heap[1 << 20], *top = heap;' \
        'void *malloc(size_t n) { return (top += (n + 64) & -64) - ((n + 64) & -64); }' \
        'void free(void *p) { if (p && (size_t)((char *)p - heap) > sizeof heap) abort(); }' \
        'int posix_memalign(void **p, size_t a, size_t n) { return !(*p = malloc(n)); }' >own.c
    cc -w -fno-builtin -shared -fPIC -o own.so own.c
    printf '%s\n' '#include <stdlib.h>' 'int main(void) { void *p; posix_memalign(&p, 64, 9); free(p); }' >main.c
    cc -w -fno-builtin -o main main.c "$PWD/own.so"
    mdriver record -o app.rep -- ./main
    grep -qx 'm 0 64 9' app.rep
}

@test "a jump out of a call is told, or else the later calls are there" {
    build_program handlers
    for _ in 1 2 3 4; do
        run -0 mdriver record -o app.rep -- "$PROGRAMS/handlers" jump
        [[ $output == *"cut short"* ]] || grep -qx 'f 0' app.rep
    done
}

@test "a signal for the program's parent goes to mdriver's, and not back" {
    # shellcheck disable=SC2016 # for the inner shell
    echo 'kill -USR1 $PPID; until [ -e told ]; do sleep 0.01; done' >tell.sh
    # shellcheck disable=SC2016 # likewise
    run -0 timeout 60 bash -c 'trap ">told" USR1; "$0" record -q -o app.rep -- sh tell.sh &
        wait $!; wait $!' "$MDRIVER"
    [ -e told ]
}

@test "the trace does not replace the file that takes the program's output" {
    echo old >log
    mdriver record -q -o /dev/stdout -- sh -c 'echo new' >>log
    [ "$(head -n 3 log)" = $'old\nnew\n# recorded from sh' ]
    cp log before
    # The second starts as a file in /dev/shm does.
    for name in log "/dev/..$PWD/log"; do
        run -2 bash -c "${MDRIVER@Q} record -o ${name@Q} -- sh -c 'echo new' >>log"
        cmp log before
    done
    mdriver record -q -o /proc/self/fd/1 -- sh -c 'echo new' >>log
    [ "$(grep -cx new log)" = 2 ]
}

@test "eight threads give a valid trace with every call in it" {
    for _ in $(seq "${STRESS_RUNS:-10}"); do
        run -0 mdriver record -q -o app.rep -- "$PROGRAMS/threads" 5000 0
        [ -z "$output" ]
        is_valid app.rep
        [ "$(grep -c '^[acmr] .* 10[0-9][0-9]$' app.rep)" = 40000 ]
    done
}

@test "forking among threads gives valid traces" {
    run -0 mdriver record -q -o app.rep -- "$PROGRAMS/threads" 20000 12
    [ -z "$output" ]
    for trace in app.rep app.{1..12}-threads.rep; do
        is_valid "$trace"
    done
}

@test "a long run is recorded whole, across an exec" {
    run -0 mdriver record -q -o app.rep -- env "$PROGRAMS/threads" 100000 0
    [ -z "$output" ]
    [ "$(sed '1,/^# exec threads/d' app.rep | grep -c '^[acmr] .* 10[0-9][0-9]$')" = 800000 ]
}

@test "a program that closes every descriptor is recorded, and finds none of ours" {
    mdriver record -o app.rep -- "$PROGRAMS/known_calls" close
    [ "$(grep -cx 'a 1 24' app.rep)" = 50000 ]
}

@test "input, output, descriptors and the folder are as without mdriver" {
    mkdir empty
    cd empty
    script='cat; echo complaint >&2; ls -A . /proc/self/fd; grep "^Sig[BI]" /proc/self/status'
    trap '' USR1
    [ "$(echo in | mdriver record -q -o t sh -c "$script" 2>&1 7<&0)" = \
        "$(rm ./t*; echo in | sh -c "$script" 2>&1 7<&0)" ]
}

@test "a signal reaches the program once, sent to mdriver or to the group" {
    start_job
    kill -RTMIN $!
    await grep -Eq '^ShdPnd:\s0+$' /proc/$!/status
    await has_state $! S
    kill -RTMIN -- -$!
    kill -RTMAX $!
    wait $!
    [ "$(<counts)" = "0 interrupts, 2 queued" ]
}

@test "Ctrl-C at a terminal reaches the program once, and the trace is written" {
    {
        await test -s ready
        printf '\003'
        await test -e interrupted
        kill -RTMAX "$(<ready)"
    } | SHELL=/bin/sh script -qec "exec ${MDRIVER@Q} record -o app.rep ${PROGRAMS@Q}/signals" screen
    grep -q "1 interrupts, 0 queued" screen
    is_valid app.rep
}

@test "mdriver stops and continues with the program" {
    start_job
    for target in $! -$!; do
        kill -TSTP -- "$target"
        await has_state $! T
        has_state "$(<ready)" T
        kill -CONT -- "$target"
        await has_state "$(<ready)" S
        await has_state $! S
    done
    kill -RTMAX $!
    wait $!
    is_valid app.rep
}

@test "no temporary file or process is left, even if mdriver is killed" {
    mkdir scratch
    TMPDIR=scratch run -139 mdriver record -o app.rep -- "$PROGRAMS/known_calls" crash
    [ -z "$(ls -A scratch)" ]
    TMPDIR=scratch "$MDRIVER" record -o app.rep -- "$PROGRAMS/signals" 3>&- &
    await test -s ready
    kill -KILL $!
    await rmdir scratch
    await eval "! has_state $(<ready) S"
    [ "$(ops_of app.rep)" = "$(known_ops)" ]
}

@test "a process that outlives the command runs on, with a warning" {
    # shellcheck disable=SC2016
    mdriver record -q -o app.rep -- sh -c '"$0" >counts & until [ -s ready ]; do :; done' \
        "$PROGRAMS/signals" 2>warnings 3>&-
    kill -RTMAX "$(<ready)"
    contains "$(<warnings)" "signals (pid $(<ready)) outlives the command"
    await test -s counts
}

@test "so does one that has only just been started" {
    for _ in {1..20}; do
        mdriver record -q -o app.rep -- sh -c 'sleep 5 & echo $! >pid' >/dev/null 2>warnings 3>&-
        kill "$(<pid)"
        contains "$(<warnings)" "(pid $(<pid)) outlives the command"
    done
}

@test "the trace never replaces the program, an argument or the input" {
    cp "$PROGRAMS/known_calls" app
    echo text >notes
    run -2 mdriver record -o app -- ./app
    contains "$output" "would overwrite an input, ./app"
    run -2 mdriver record -o notes -- cat "$PWD/notes"
    # shellcheck disable=SC2094
    run -2 mdriver record -o notes -- cat <notes
    cmp app "$PROGRAMS/known_calls"
    [ "$(<notes)" = text ]
    mdriver record -o /dev/null -- cat /dev/null </dev/null
}

@test "traces that an earlier recording left beside the new ones are pointed out" {
    for _ in 1 2; do
        run -0 mdriver record -q -o 'a[1].rep' -- "$PROGRAMS/known_calls" fork
        [ -z "$output" ]
    done
    run -0 mdriver record -q -o 'a[1].rep' -- "$PROGRAMS/known_calls"
    contains "$output" "a[1].N-PROGRAM.rep, an earlier recording left 1"
}

@test "without room for the calls, the program runs on and the start is kept" {
    ulimit -f 300
    run -3 mdriver record -o app.rep -- "$PROGRAMS/known_calls" churn
    contains "$output" "app.rep: the recording is cut short"
    contains "$output" "File too large"
    contains "$(ops_of app.rep)" "$(known_ops),a 1 24,f 1"
    is_valid app.rep
    ulimit -f 8
    run -3 mdriver record -o none.rep -- sh -c 'echo ran'
    [ "${lines[0]}" = ran ]
    contains "$output" "none.rep: not written"
}

@test "the trace that is cut short is the one named" {
    run -3 mdriver record -q -o app.rep -- "$PROGRAMS/servers" limited-worker
    [ "${lines[0]}" = "app.1-servers.rep: the recording is cut short" ]
    contains "${lines[1]}" "Too many open files"
    [ "$(ops_of app.rep)" = "a 0 1,f 0" ]
    run -3 mdriver record -q -o sh.rep -- sh -c '(ulimit -f 8; sqlite3 :memory: ""); true'
    [ "${lines[0]}" = "sh.rep: calls of the command or of another process are missing" ]
}

@test "a launcher's calls do not pass for those of the program that it starts" {
    run -0 mdriver record -q -o app.rep -- env X=1 true
    contains "$output" "true made no calls to the C library's malloc, so all the ops are of the program"
}

@test "when TMPDIR fills up, the program runs on and the start is kept" {
    mkdir small
    unshare -rm mount -t tmpfs none small || skip "cannot mount a small file system"
    for size in 100k 3m; do
        TMPDIR=small run -3 unshare -rm sh -c "mount -t tmpfs -o size=$size none small && \"\$@\"" - \
            "$MDRIVER" record -o "$size.rep" -- "$PROGRAMS/threads" 30000 0
        contains "$output" "$size.rep: the recording is cut short"
        contains "$output" "No space left on device (set TMPDIR"
        is_valid "$size.rep"
    done
}

@test "a full disk under the trace gets a message" {
    run -3 mdriver record -o /dev/full -- "$PROGRAMS/known_calls"
    contains "$output" "cannot write /dev/full: No space left on device"
}

@test "a static binary gets a message, and the earlier trace stays" {
    echo earlier >app.rep
    run -2 mdriver record -o app.rep -- "$PROGRAMS/static_calls"
    contains "$output" "statically linked"
    [ "$(<app.rep)" = earlier ]
    run -0 mdriver record -o app.rep -- env "$PROGRAMS/static_calls"
    contains "$output" "env became static_calls"
}

@test "the command's own options are left to it" {
    mdriver record -o app.rep sort -o sorted -h <<<"b"
    [ "$(<sorted)" = b ]
    is_valid app.rep
}

@test "bad usage is refused before the program runs" {
    run -2 mdriver record -o missing/app.rep -- touch ran
    run -2 mdriver record -- touch ran
    [ ! -e ran ]
    run -2 mdriver record -o app.rep
    run -127 mdriver record -o app.rep -- no-such-program
    contains "$output" "cannot run no-such-program"
    run -0 mdriver record --help
    contains "$output" "single-threaded"
}

@test "record and exec work from a folder with a space and a colon in its name" {
    [ "$MDRIVER" = "$ROOT/mdriver" ] || skip "this build cannot be moved"
    mkdir -p 'a b:c/build'
    cp "$MDRIVER" 'a b:c'
    cp -r "$BUILD/preload" "$BUILD/allocators" "$BUILD"/worker{,.so} 'a b:c/build'
    export TMPDIR=$PWD/'a b:c'
    'a b:c/mdriver' record -o app.rep -- "$PROGRAMS/known_calls" exec
    [ "$(ops_of app.rep)" = "$(known_ops),f 0,$(known_ops)" ]
    run -0 'a b:c/mdriver' exec -m tuned -- "$PROGRAMS/known_calls" exec
    contains "$output" "11 allocations"
}

record_by_name() {
    mdriver record -q -o "$(mktemp -u "$PWD/$1-XXXXXX").rep" -- "$@"
}

@test "gcc, python3, sqlite3 and git give the same output" {
    real_programs env >alone
    real_programs record_by_name >recorded 2>&1
    cmp alone recorded
    is_valid gcc*.1-cc1.rep
}

@test "the script records the bundled programs afresh" {
    "$ROOT/traces/programs/jobs/record.sh" fresh
    [ "$(cd fresh && echo *.rep)" = "$(cd "$ROOT/traces/programs" && echo *.rep)" ]
    [ "$(head -qn1 fresh/*.rep)" = "$(head -qn1 "$ROOT"/traces/programs/*.rep)" ]
    (($(cat "$ROOT"/traces/programs/*.rep | wc -c) <= 5000000))
}
