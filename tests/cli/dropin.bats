#!/usr/bin/env bats
# shellcheck disable=SC2154 # run sets stderr

load common
load verdict
load dropin

# does_not_build ALLOCATOR WORDS...
does_not_build() {
    judge "$1" "$DATA/dropin/two.rep"
    [[ $status == 1 ]]
    said=$(jq -r '.allocators[0].build_error' result.json)
    local words
    for words in "${@:2}"; do
        contains "$said" "$words"
    done
    [[ $said != *mdriver* ]]
}

# refused STATUS WORDS OPTION...
refused() {
    run "-$1" mdriver -f "$DATA/dropin/two.rep" "${@:3}"
    contains "$output" "$2"
}

@test "a 2002 source runs: mem_sbrk(int), older C, stray globals and calls of mem_init" {
    handout csapp
    runs mm.c
    contains "$output" "the team has no name"
}

@test "config.h is read by compiling it, and its trace folder is found from anywhere" {
    handout csapp
    mkdir traces elsewhere
    cp two.rep traces/first.rep
    cp two.rep traces/second.rep
    cd elsewhere
    mdriver -m ../mm.c --json result.json >out.txt 2>&1
    jq -e '.weight == 0.75' result.json
    holds '.alignment == 16 and [.traces[].name] == ["first.rep", "second.rep"]'
    contains "$(<out.txt)" "3.0 MiB"
}

@test "a config.h that is wrong is named" {
    handout csapp
    echo '#define ALIGNMENT 12' >config.h
    refused 2 "config.h, ALIGNMENT must be a power of two"
    printf '\n#error pick a lab\n' >config.h
    refused 2 "config.h:2:"
}

@test "uint32_t sizes and a static void checker need no headers, with gcc or clang" {
    handout csci380
    runs mm.c -D
    contains "$stderr" "the checker ran"
    holds '.alignment == 8'
    CC=clang runs mm.c
    echo "a 0 $((2 ** 32 + 16))" >huge.rep
    judge mm.c huge.rep --heap-limit 8G
    [[ $(jq -r .status <<<"$row") != ok ]]
    contains "$row" NULL
}

@test "a 2013 source runs: DRIVER, NDEBUG, ALIGNMENT, the order of globals and an int checker" {
    handout cmu-2013
    runs mm.c -D
    holds '.alignment == 16'
    judge mm.c two.rep --cflags -UNDEBUG
    contains "$row" abort
}

@test "bool results and the mm_ names for memlib are understood" {
    handout psu
    runs mm.c -D
    judge mm.c:STARTS=false two.rep
    contains "$row" "mm_init"
    [[ $status == 1 ]]
    judge mm.c:SOUND=false two.rep -D
    verdict invalid 2 checker
}

@test "a static buffer is the heap of a CS170 source" {
    runs "$DATA/dropin/cs170.c"
}

@test "what it takes from sbrk is the heap of a CS3650 source, or of one with libc's names" {
    handout cs3650
    runs mymalloc.c
    [[ $stderr != *Malloc* ]]
    runs "$DATA/dropin/libc-names.c"
}

@test "extra sources are linked, and an undefined function is named with its line" {
    handout split
    runs mm.c --source helper.c
    does_not_build mm.c "mm.c:22: error: helper is used, but is not defined"
}

@test "a source from another folder gets the headers beside it, unless --headers has them" {
    handout csapp
    mkdir lib given
    echo '#define WHOSE 1' >whose.h
    echo '#define WHOSE 2' >lib/whose.h
    echo '#define WHOSE 3' >given/whose.h
    printf '#include "whose.h"\n_Static_assert(WHOSE == %s, "");\n' OF_LIB >lib/extra.c
    printf '#include "whose.h"\n_Static_assert(WHOSE == %s, "");\n' OF_MAIN >>mm.c
    runs mm.c --source lib/extra.c --cflags '-DOF_MAIN=1 -DOF_LIB=2'
    runs mm.c --source lib/extra.c --cflags '-DOF_MAIN=3 -DOF_LIB=3' --headers given
}

@test "a source's macros may have the names of the compiler's attributes" {
    handout csapp
    printf '#define constructor 1\n#define visibility(x) 2\n' >>mm.c
    runs mm.c
}

@test "memory from libc fails the op that asks for it" {
    handout split
    judge 'mm.c:CALL=strdup("x")' two.rep
    verdict invalid 2 strdup
    judge 'mm.c:CALL=sbrk(size)' two.rep
    verdict invalid 2 "calls sbrk"
}

@test "a macro is overridden in the source or its header, and never silently ignored" {
    handout psu
    sed -i '/ifndef HEADER/d; /endif/d' bump.h
    judge mm.c:HEADER=32 two.rep
    holds '.traces[0].peak_heap == 192'
    refused 2 "never uses a macro HAEDER" -m mm.c:HAEDER=32
    refused 2 "NAME=VALUE" -m mm.c:HEADER
    refused 2 "sets HEADER twice" -m mm.c:HEADER=16,HEADER=32
    handout csci380
    echo 'int rounded = ALIGNMENT(1);' >>mm.c
    refused 2 "cannot set ALIGNMENT" -m mm.c:ALIGNMENT=16
}

@test "--headers beats the source's own headers" {
    handout psu
    mkdir theirs
    mv bump.h theirs
    echo '#error the wrong one' >bump.h
    runs mm.c --headers theirs
}

@test "a BOM, CRLF, no last newline and an odd path change nothing" {
    mkdir 'my "lab": 1'
    cd 'my "lab": 1'
    handout psu
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$DATA/dropin/psu/mm.c" && printf '// end'; } >mm.c
    runs "$PWD/mm.c:SOUND=1"
    iconv -t UTF-16 "$DATA/dropin/psu/mm.c" >mm.c
    does_not_build mm.c "mm.c:1:" UTF-16
}

@test "a macro is overridden in a file whose name is not ASCII, with gcc or clang" {
    handout psu
    printf '#define START 0\nint start = START;\n' | cat mm.c - >josé.c
    CC=gcc runs josé.c:START=1
    CC=clang runs josé.c:START=1
}

@test "a packed struct is not the body of the prototype before it" {
    handout psu
    cat >>mm.c <<'END'
void *mm_calloc(size_t count, size_t size);
typedef struct __attribute__((packed)) { int size; } header;
END
    runs mm.c
}

@test "the stand-in mm.h declares a function that is inline or has attributes" {
    handout csci380
    sed -i 's/^void \*mm_malloc/__attribute__((hot)) inline void *(mm_malloc)/' mm.c
    runs mm.c
}

@test "the stand-in mm.h makes way for a source's own bool" {
    local definition
    for definition in 'typedef int bool;\n#define true 1' 'typedef enum { false, true } bool;'; do
        handout csci380
        sed -i "s/^int mm_init/$definition\nbool mm_checkheap(int line) { return true; }\n&/" mm.c
        runs mm.c -D
    done
}

@test "the stand-in mm.h declares a function that takes ssize_t" {
    handout csci380
    sed -i 's/uint32_t/ssize_t/' mm.c
    runs mm.c
}

@test "an ALIGNMENT with a stray semicolon is read" {
    handout csci380
    sed -i 's/^#define ALIGNMENT.*/#define ALIGNMENT 16;/' mm.c
    runs mm.c
    holds '.alignment == 16'
}

@test "a global may have a name that another course gives to a function of memlib" {
    handout csci380
    sed -i 's/^int mm_init/char *mm_heap_lo; size_t mm_pagesize = 1;\n&/' mm.c
    sed -i 's/return 0;/mm_heap_lo = mem_heap_lo(); mm_pagesize = mem_pagesize(); &/' mm.c
    runs mm.c
}

@test "a checker that takes a pointer is not called, however that is written" {
    local head
    for head in 'void mm_check(char at[])' 'typedef char *text; void mm_check(text at)' \
        'void mm_check(at) char *at;'; do
        handout csci380
        sed -i "s/^static void mm_check(void)/$head/" mm.c
        runs mm.c -D
        [[ $stderr != *"the checker ran"* ]]
    done
    handout csci380
    sed -i 's/^static void mm_check(void)/char *at; void mm_check(int at)/' mm.c
    runs mm.c -D
    contains "$stderr" "the checker ran"
}

@test "compiler errors name the user's lines, and are neither buried nor endless" {
    export CC=gcc
    handout psu
    for i in {1..100}; do echo "char *warned$i = $i;"; done >>mm.c
    for i in {1..100}; do echo "int wrong$i = missing$i;"; done >>mm.c
    does_not_build mm.c "mm.c:137:" missing1 "further errors are left out"
    [[ $said != *warned* && $(wc -l <<<"$said") -le 41 ]]
    sed '$d' "$DATA/dropin/psu/mm.c" >mm.c
    does_not_build mm.c "mm.c:" "end of input"
}

@test "a source that fits no interface is told what is missing" {
    handout psu
    sed 's/mm_free/mm_fre/' mm.c >typo.c
    does_not_build typo.c "there is no function mm_free"
    sed 's/mm_init(void)/mm_init(int size)/' mm.c >extra.c
    does_not_build extra.c "mm_init must take 0 parameters"
    : >empty.c
    does_not_build empty.c "no allocator here"
}

@test "a source that only clang accepts is built with it, unless CC is set" {
    unset CC
    [[ $(cc --version) != *clang* ]] || skip "cc is clang"
    handout psu
    echo 'static const int classes = 4; int lists[classes];' >>mm.c
    runs mm.c
    contains "$output$stderr" "built with clang"
    CC=gcc does_not_build mm.c "mm.c:37:"
}

@test "a source that is right only as 32-bit code is told so, and runs with --m32" {
    [[ -x $BUILD/worker32 ]] || skip "this machine builds no 32-bit code"
    judge "$DATA/dropin/narrow.c" "$DATA/dropin/two.rep"
    [[ $status == 1 ]]
    contains "$output" "--m32"
    runs "$DATA/dropin/narrow.c" --m32
    judge explicit:fit=best "$DATA/dropin/two.rep" --m32
    verdict ok null
}

@test "plain char is signed, whatever the compiler's default" {
    handout csapp
    echo '_Static_assert((char)-1 < 0, "as on x86");' >>mm.c
    CC="cc -funsigned-char" runs mm.c
}

@test "a missing compiler, or a missing 32-bit one, is the machine's lack" {
    CC=./absent refused 3 "Install the package gcc" -m "$DATA/dropin/cs170.c"
    CC=false refused 3 gcc-multilib -m "$DATA/dropin/cs170.c" --m32
}

@test "a library is told from a malloc library by its symbols, and bad names are refused" {
    cp "$BUILD/allocators/explicit.so" mine.so.2
    judge ./mine.so.2 "$DATA/dropin/two.rep"
    verdict ok null
    holds '.resident | not'
    echo text >text.so
    head -c 100 mine.so.2 >cut.so
    refused 2 "not compiled code" -m text.so
    run ! mdriver -m cut.so -f "$DATA/dropin/two.rep"
    [[ $status -le 2 ]]
    refused 2 "cannot read absent.c" -m absent.c
    refused 2 "segregated, " -m segregate
    refused 2 "libc has no parameters" -m libc:fit=best
}

@test "a library for another processor is refused as that" {
    cp "$BUILD/allocators/explicit.so" foreign.so
    # Byte 18 is e_machine, and 243 is RISC-V.
    printf '\363' | dd of=foreign.so bs=1 seek=18 conv=notrunc status=none
    refused 2 "another kind of processor" -m foreign.so
}

@test "a copy of a built-in allocator or collector runs as a user's source" {
    cp "$ROOT/allocators/gc.c" collector.c
    judge collector.c "$DATA/dropin/two.rep"
    verdict ok null
    holds '.traces[0].collector != null and .alignment == 16'
}

@test "the starter passes its own checker and every edge case" {
    cp "$ROOT/starter/mm.c" .
    mdriver -D -t "$ROOT/traces/short" --json result.json
    holds '.valid and (.edge_cases | length > 0 and all(.passed))'
}
