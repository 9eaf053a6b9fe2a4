#!/usr/bin/env bash
# tuned against the system allocators, on the course traces in $COURSE_TRACES.
# shellcheck source=peers.bash
source "$(dirname "$0")/peers.bash"

# row TITLE UTILIZATION_TARGET TRACE...
row() {
    heading "tuned on $1"
    race "${@:3}"
    show_race 1
    figure "utilization" "$(from_race 'tuned | points(.utilization)')" % at-least "$2"
}

if [[ ! -d ${COURSE_TRACES:-} ]]; then
    heading "tuned on the course traces"
    skipped "cmu-2016 and classic" "COURSE_TRACES does not name a folder"
    exit
fi

programs=("$COURSE_TRACES"/{cmu-2013/{bash,boat,chrome,firefox,ls,perl}.rep,mit/*,stanford/trace-*})
scored=() others=("$COURSE_TRACES"/{cmu-2013,mit,stanford}/* "$COURSE_TRACES"/classic/short*)
for trace in "$COURSE_TRACES"/cmu-2016/*.rep; do
    read -r weight <"$trace"
    case $weight:$trace in
    1*) scored+=("$trace") ;;
    *giant* | *largemem*) ;; # beyond the default heap limit
    *) others+=("$trace") ;;
    esac
done

row "cmu-2016, the ${#scored[@]} traces of weight 1" 80 "${scored[@]}"
row "classic, the long traces" 96 "$COURSE_TRACES"/classic/[!s]*.rep
program_row "the ${#programs[@]} program traces of the other courses" "${programs[@]}" \
    2> >(grep -v ": warning: " >&2)

heading "tuned on the ${#others[@]} course traces outside the first two rows, some of only ten ops"
race "${others[@]}" 2> >(grep -v ": warning: " >&2)
show_slowest
figure "traces under libc's speed" \
    "$(from_race '[tuned.traces[] | select(.ops_per_sec < .libc_ops_per_sec)] | length')" "" at-most 0
