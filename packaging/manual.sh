#!/bin/bash
# Usage: manual.sh PROGRAM
# Prints the man page: mdriver.1.in, with the commands and options that PROGRAM's --help gives.
set -euo pipefail
program=$1

commands() { "$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'; }

# Usage and indented lines keep their layout, and each option becomes a tagged paragraph.
help_as_roff() {
    "$program" "$@" --help | sed -e '/^Help:$/,/^$/d' -e 's/\\/\\e/g' -e "s/^[.']/\\\\\&&/" | awk '
        function literal(on) { if (on != verbatim) print on ? ".nf" : ".fi"; verbatim = on }
        function show(text) { gsub(/-/, "\\-", text); print text }
        /^$/ { literal(0); print ".PP"; next }
        match($0, /^  (-., |    )--[^ ]+( [A-Z[][^ a-z]*| [a-z]+\|[a-z|]+)? /) {
            literal(0)
            flag = substr($0, 1, RLENGTH - 1); about = substr($0, RLENGTH)
            sub(/^ +/, "", flag); sub(/^ +/, "", about)
            print ".TP"; show("\\fB" flag "\\fR"); show("\\&" about)
            next
        }
        /^            / && !verbatim { sub(/^ +/, ""); show("\\&" $0); next }
        /^Usage: / { literal(1); show($0); next }
        /^ / { literal(1); show($0); next }
        { literal(0); show($0) }
        END { literal(0) }'
}

version=$("$program" --version)
while IFS= read -r line; do
    case $line in
    @MAIN@) help_as_roff ;;
    @COMMANDS@)
        for command in $(commands); do
            echo ".SS mdriver $command"
            help_as_roff "$command"
        done
        ;;
    *) printf '%s\n' "${line/@VERSION@/$version}" ;;
    esac
done <"$(dirname "$0")/mdriver.1.in"
