# Runs one allocator on one trace, and asserts on the result that it saves.

# judge ALLOCATOR TRACE [OPTION...]
judge() {
    run --separate-stderr mdriver -m "$1" -f "$2" --json result.json "${@:3}"
    row=$(jq -c '.allocators[0].traces[0] | {status, error}' result.json)
}

# verdict STATUS LINE [WORDS...]: LINE is a regular expression, and the words are in the diagnosis.
verdict() {
    echo "$row"
    [[ $(jq -r .status <<<"$row") == "$1" ]]
    [[ $(jq -r .error.line <<<"$row") =~ ^($2)$ ]]
    local diagnosis words
    diagnosis=$(jq -r '.error // {} | .[] | strings' <<<"$row")
    for words in "${@:3}"; do
        contains "$diagnosis" "$words"
    done
    # shellcheck disable=SC2154 # run sets status
    if [[ $1 == ok ]]; then
        [[ $status == 0 ]]
    else
        [[ $status == 1 ]]
        jq -e '.allocators[0] | .score == 0 and (.valid | not) and .traces[0].ops_per_sec == null' \
            result.json
    fi
}

# holds JQ_EXPRESSION, about the first allocator
holds() {
    jq -e ".allocators[0] | $1" result.json
}
