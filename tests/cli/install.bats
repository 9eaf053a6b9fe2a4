#!/usr/bin/env bats
# make install, make dist, the man page and completion. All use the build that is already there.
load common

project() {
    env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" -o all "$@"
}

setup_file() {
    export STAGE="$BATS_FILE_TMPDIR/a stage" INSTALLED="$BATS_FILE_TMPDIR/it's moved"
    (umask 077 && project install DESTDIR="$STAGE" PREFIX="/opt/my tools" \
        PROGRAM="$(realpath --relative-to="$ROOT" "$MDRIVER")" \
        BUILD="$(realpath --relative-to="$ROOT" "$BUILD")")
    mv "$STAGE/opt/my tools" "$INSTALLED"
}

commands() {
    grep -o '{"[a-z]*", command_' "$ROOT/driver/main.c" | cut -d'"' -f2
}

# completions WORD...: what the shell offers for the last word.
completions() {
    # shellcheck source=packaging/completion.bash
    source "$INSTALLED/share/bash-completion/completions/mdriver"
    COMP_WORDS=("$MDRIVER" "$@") COMP_CWORD=$#
    _mdriver "$MDRIVER" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    echo "${COMPREPLY[*]}"
}

@test "the installed program works from any folder, and changes nothing in its own" {
    [ -z "${SANITIZE:-}" ] || skip "the sanitized program is tied to the source folder"
    local home=$INSTALLED/lib/mdriver program=$INSTALLED/bin/mdriver
    find "$INSTALLED" -printf '%p %T@\n' >before
    cp "$home/traces/short/basic.rep" "a trace.rep"
    run -0 "$program" -m tuned -m gc:growth=50 -m boehm -f "a trace.rep" --report "a report" --json all.json
    [ -s "a report/score.svg" ]
    run -0 "$program" -m tuned --json suite.json
    jq -e --arg home "$home" 'all(.traces[]; .path | startswith($home))' suite.json
    cp "$home/starter/mm.c" .
    run -0 "$program" record -o "my ls.rep" -- ls
    run -0 "$program" -f "my ls.rep" --profile csapp
    contains "$output" "Perf index"
    [ ! -e "$BUILD/worker32" ] || run -0 "$program" -f "my ls.rep" --m32
    run -0 "$program" exec -m mm.c -- ls
    mkdir -p "a class/a student" && cp mm.c "a class/a student"
    run -0 "$program" grade "a class" -f "a trace.rep" --csv -
    contains "$output" "a student,"
    find "$INSTALLED" -printf '%p %T@\n' | diff before -
}

@test "everyone can read the installation, and only its owner can change it" {
    [ -z "$(find "$INSTALLED" ! -type l \( -perm /022 -o ! -perm -044 \))" ]
    [ -z "$(find "$INSTALLED" -xtype l -o -type d ! -perm -055)" ]
}

@test "every folder of the project is installed, or is only for working on it" {
    cd "$ROOT"
    [ -e .git ] || skip "this is not a git clone"
    for folder in $(git ls-tree -d --name-only HEAD); do
        [[ $folder == @(.ci|bench|mk|packaging|peers|reports|scripts|tests) ]] ||
            [ -d "$INSTALLED/lib/mdriver/$folder" ]
    done
}

@test "uninstall removes what install wrote, and nothing else" {
    cp -R "$INSTALLED" prefix
    touch prefix/bin/other
    project uninstall PREFIX="$PWD/prefix"
    [ "$(find prefix ! -type d)" = prefix/bin/other ]
    mkdir prefix/lib/mdriver && touch prefix/lib/mdriver/Makefile
    run ! project uninstall PREFIX="$PWD/prefix"
    [ -e prefix/lib/mdriver/Makefile ]
}

@test "every command has --help and --version, and a place in the man page and in completion" {
    version=$(mdriver --version)
    [[ $version == "mdriver "[0-9]*.*.* ]]
    manual=$(sed 's/\\-/-/g' "$INSTALLED/share/man/man1/mdriver.1")
    [ "$(commands | wc -l)" -ge 11 ]
    for command in $(commands); do
        [ "$(mdriver "$command" --version)" = "$version" ]
        run -0 mdriver "$command" --help
        contains "$output" "Usage: mdriver $command"
        contains "$output" "Example"
        contains "$manual" ".SS mdriver $command"
        [ "$(completions "$command")" = "$command" ]
        contains "$(completions "$command" --)" --help
    done
    contains "$manual" $'.TP\n\\fB-m, --allocator A\\fR'
    contains "$manual" $'.TP\n\\fB--basis time|work\\fR'
    contains "$manual" $'...],\n\\&FILE.so'
}

@test "completion offers options, allocators, profiles and sources" {
    touch mine.c mine.rep
    [ "$(completions --heap)" = --heap-limit ]
    [ "$(completions generate --se)" = --seed ]
    [ "$(completions explain -m seg)" = segregated ]
    [ "$(completions -m mi)" = "mimalloc mine.c" ]
    [ "$(completions --profile cmu)" = "cmu-2013 cmu-2016" ]
    [ -z "$(completions record -o x -- ls --)" ]
}

@test "NO_COLOR turns off the colours that a terminal gets" {
    # shellcheck disable=SC2016
    local command='"$MDRIVER" report "$DATA/results/schema-1.json"'
    contains "$(TERM=xterm NO_COLOR='' script -qc "$command" /dev/null)" $'\e['
    run env TERM=xterm NO_COLOR=1 script -qc "$command" /dev/null
    contains "$output" overall
    [[ $output != *$'\e'* ]]
}
