# Bash completion for mdriver. Commands, options and names come from the program itself.

# _mdriver_section TITLE: the first word of each row under that heading
_mdriver_section() {
    sed -n "/^$1/,/^\$/s/^  \([a-z][a-z0-9-]*\)\( .*\)\?\$/\1/p"
}

_mdriver() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=() help words='' kind=()
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == -* ]] || command=("${COMP_WORDS[1]}")
    help=$("$program" "${command[@]}" --help 2>/dev/null)
    COMPREPLY=()

    if [[ $previous == -- ]]; then
        kind=(-c)
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
        return
    elif [[ $word == -* ]]; then
        words=$(sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
    elif [[ $previous == -m || $previous == --allocator ]]; then
        words=$("$program" list | _mdriver_section '.*[Aa]llocators')
        kind=(-o plusdirs -f -X '!*.[cs]*')
    elif [[ $previous == --profile ]]; then
        words=$("$program" list | _mdriver_section Profiles)
    elif ((COMP_CWORD == 1)); then
        words=$(_mdriver_section Commands <<<"$help")
    fi
    mapfile -t COMPREPLY < <(
        compgen -W "$words" -- "$word"
        ((${#kind[@]} == 0)) || compgen "${kind[@]}" -- "$word"
    )
}

# With no other match, the shell offers files.
complete -o default -o filenames -F _mdriver mdriver
