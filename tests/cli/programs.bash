# The programs that `record` and `exec` are tried on.

# build_program NAME [FLAG...]: from tests/data/programs/NAME.c, as $PROGRAMS/NAME.
build_program() {
    export PROGRAMS=$BATS_FILE_TMPDIR
    cc -w -D_GNU_SOURCE -fno-builtin -pthread -o "$PROGRAMS/$1" "$DATA/programs/$1.c" "${@:2}"
}

setup_file() {
    build_program early -shared -fPIC
    build_program known_calls -Wl,--no-as-needed "$PROGRAMS/early"
    mv "$PROGRAMS/known_calls" "$PROGRAMS/with_library"
    build_program known_calls -static
    mv "$PROGRAMS/known_calls" "$PROGRAMS/static_calls"
    build_program known_calls
    build_program threads -O1
    build_program signals
    build_program servers
    ulimit -c 0
}

# build_operators FLAG...: a C++ program that uses each form of new and delete, as ./operators.
build_operators() {
    g++ -w -std=c++17 -o operators "$DATA/programs/operators.cc" -Wl,--no-as-needed "$@"
}

malloc_libraries() {
    echo libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2
}

# real_programs PREFIX...: runs four real programs, each behind PREFIX, and prints what they made.
real_programs() {
    local jobs=$ROOT/traces/programs/jobs PATH=/usr/bin:$PATH
    awk -v lines=200 -f "$jobs/log.awk" >sqlite.log
    "$@" gcc -O1 -c -x c "$jobs/heap.c.in" -o heap.o
    cksum heap.o
    PYTHONMALLOC=malloc "$@" python3 "$jobs/sessions.py" sqlite.log
    "$@" sqlite3 :memory: <"$jobs/report.sql"

    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    rm -rf repository
    git init --quiet repository
    split --lines=10 sqlite.log repository/part-
    "$@" git -C repository add .
    "$@" git -C repository write-tree
    "$@" git -C repository grep --threads=4 --count 404
}
