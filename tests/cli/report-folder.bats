#!/usr/bin/env bats
# --report and --plot: the page, the plots, and care for the folder.
load common

SAVED=$DATA/results/schema-1.json
# shellcheck disable=SC2016
HOSTILE='=a"b'\''`touch ran`$(touch ran)<script>x</script>%s%n_1^2@x]]>&amp;\n'$'\n''EOD'$'\e[31m'

# Sizes and times of change, to show that nothing was touched.
snapshot() {
    find "$1" -type f -printf '%p %s %T@\n' | sort
}

hostile_result() {
    jq --arg name "$HOSTILE" '(.. | objects | select(has("name")).name) += $name
        | (.. | objects | select(has("message")) | .message, .details, .cause) = $name
        | (.. | objects | select(has("origin")).value) = $name | .allocators[0].notes = [$name]
        | .allocators[0].name = $name' "$SAVED" >hostile.json
}

@test "a run's report holds the page, the results, each plot and its script" {
    mdriver -m explicit -m gc -f "$ROOT/traces/short/every-op.rep" -f "$DATA/faulty/exercise.rep" \
        --report out --png
    for plot in score tradeoff {utilization,throughput}{,-by-trace} \
        by-trace/01-every-op-{utilization,throughput,timeline,map,latency,pauses}; do
        rsvg-convert "out/$plot.svg" >/dev/null
        [ "$(head -c 4 "out/$plot.png" | tail -c 3)" = PNG ]
        [ -s "out/gnuplot/${plot#*/}.dat" ]
    done
    [ "$(grep -c '<img' out/index.html)" = "$(find out -name '*.svg' | wc -l)" ]
    contains "$(cat out/index.html)" "commonest sizes"
    mdriver report out/results.json --csv - | cmp - out/results.csv

    cd out/gnuplot
    sed -i 's/#0072b2/#ff0000/' style.gp
    contains "$(gnuplot score.gp)" "rgb(255,   0,   0)"
}

@test "hostile names stay text in every output" {
    hostile_result
    run -1 mdriver report hostile.json -V --plot --report out --baseline hostile.json
    contains "$output" '<script>x</script>%s%n_1^2@x'
    [[ $output != *$'\e'* ]]
    [ -z "$(find . -name ran)" ]
    run -1 grep -l '<script' out/index.html out/*.svg out/by-trace/*.svg
    for plot in out/*.svg out/by-trace/01-*.svg; do
        rsvg-convert "$plot" >/dev/null
    done
    # shellcheck disable=SC2016
    contains "$(cat out/score.svg)" '=a"b'\''`touch ran`'
    contains "$(cat out/score.svg)" '%s%n_1^2@x'
    [ "$(wc -l <out/results.csv)" = 9 ]
    contains "$(sed -n 2p out/results.csv)" "\"'=a\"\"b"
    [ "$(jq -r '.allocators[0].name' out/results.json)" = "$HOSTILE" ]
}

@test "a file name that is not UTF-8 is spelled out" {
    cp "$ROOT/traces/short/basic.rep" $'caf\xe9.rep'
    mdriver -m explicit -f $'caf\xe9.rep' --report out --plot >table
    for file in table out/{index.html,results.csv} out/by-trace/01-caf--map.svg; do
        iconv -f UTF-8 -t UTF-8 "$file" | grep -qF 'caf\xe9.rep'
    done
    [ "$(jq -r '.traces[0].name' out/results.json)" = 'caf\xe9.rep' ]
}

@test "a browser shows every image, with no errors, colliding labels or sideways scrolling" {
    command -v chromium >/dev/null || skip "chromium is not installed"
    hostile_result
    run -1 mdriver report hostile.json --report out
    cp "$DATA/results/inspect-page.html" out/
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --user-data-dir="$PWD/profile"
        --allow-file-access-from-files --enable-logging=stderr --dump-dom)
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    HOME=$PWD run -0 timeout 120 chromium "${flags[@]}" "file://$PWD/out/inspect-page.html"
    contains "$output" "images $(find out -name '*.svg' | wc -l), broken 0, scripts 0, overflow 0"
    contains "$output" "colliding labels: none."
    [[ $output != *CONSOLE* ]]
}

@test "results with little or nothing measured still draw" {
    jq '{schema, weight, allocators: [.allocators[] | {name, valid, traces: [.traces[] | {name, status}]}]}' \
        "$SAVED" >bare.json
    jq '(.. | numbers) = 0 | .schema = 1' "$SAVED" >zero.json
    jq '(.. | numbers) = 1e19 | .schema = 1 | .weight = 1' "$SAVED" >huge.json
    for name in bare zero huge; do
        run -1 mdriver report $name.json --report $name --plot
        rsvg-convert $name/score.svg >/dev/null
    done
}

@test "a second report removes our stale plots and keeps the user's files" {
    run -1 mdriver report "$SAVED" --report out
    echo mine | tee out/mine.svg out/by-trace/02-basic-map.svg >out/gnuplot/style.gp
    jq 'del(.traces[1], .allocators[].traces[1])' "$SAVED" >fewer.json
    run -1 mdriver report fewer.json --report out
    [ "$(find out -name '02-*')" = out/by-trace/02-basic-map.svg ]
    [ ! -e out/utilization-by-trace.svg ]
    [ "$(cat out/mine.svg out/by-trace/02-basic-map.svg out/gnuplot/style.gp.~1~ | uniq)" = mine ]
    contains "$output" "kept as out/gnuplot/style.gp.~1~"
    [ -z "$(find out -name '.mdriver-*' -type d)" ]
}

@test "a report that cannot be written leaves the earlier one whole" {
    run -1 mdriver report "$SAVED" --report out
    before=$(snapshot out)
    jq '.allocators[0].name = "other"' "$SAVED" >other.json
    # shellcheck disable=SC2016
    run -3 bash -c 'trap "" XFSZ; ulimit -f 64; "$MDRIVER" report other.json --report out'
    contains "$output" "cannot write out/"
    [ "$(snapshot out)" = "$before" ]
}

@test "without gnuplot the rest is written, and the message names the package" {
    run -3 env PATH=/nowhere "$MDRIVER" report "$SAVED" --report out --plot --csv out.csv
    contains "$output" "apt install gnuplot-nox"
    contains "$output" "overall"
    contains "$(cat out/index.html)" "Ranking"
    cmp out.csv out/results.csv
    jq -e '.schema == 1' out/results.json
}

@test "--plot draws a bar for each allocator, in proportion" {
    jq '.allocators[0].utilization = 1 | .allocators[1].utilization = 0.5' "$SAVED" >a.json
    run -1 mdriver report a.json -v0 --plot
    bars=$(sed -n '/^utilization (%/,/+--/p' <<<"$output")
    full=$(grep '^explicit' <<<"$bars" | tr -cd '#|' | wc -c)
    half=$(grep '^gc' <<<"$bars" | tr -cd '#' | wc -c)
    ((full > 40 && 2 * half >= full - 2 && 2 * half <= full + 2))
}

@test "the page compares with the baseline" {
    jq '.allocators[0].traces[].utilization = 0.123' "$SAVED" >old.json
    run -1 mdriver report "$SAVED" --baseline old.json --report out
    contains "$(sed -n '/Against the baseline/,/All traces/p' out/index.html)" '<td>12.3%</td>'
}

@test "a page with too many heap maps leaves some out, but results.json is whole" {
    mdriver -m explicit -c "$ROOT/traces/short/basic.rep" --report one
    jq '.traces |= [range(11) as $i | .[0]] | .allocators[0].traces |= [range(11) as $i | .[0]]
        | .allocators |= [range(12) as $i | .[0] | .name = "a\($i)"]' one/results.json >many.json
    run -3 env PATH=/nowhere "$MDRIVER" report many.json --report out --json whole.json
    cmp whole.json out/results.json
    contains "$(<out/index.html)" 'cover only the best 10.'
    [ "$(grep -c 'with image' out/gnuplot/01-basic-map.gp)" = 10 ]
}

@test "runs that share a folder take turns, and leave one whole report" {
    mkdir out
    local lock runs=()
    exec {lock}<out
    flock "$lock"
    for name in a b c; do
        jq --arg name $name '.allocators |= .[:1] | .allocators[0].name = $name' "$SAVED" >$name.json
        mdriver report $name.json --report out >/dev/null {lock}<&- &
        runs+=($!)
    done
    # The manifest is the last thing drafted.
    for _ in {1..600}; do
        drafts=(out/.mdriver-*/.mdriver-files)
        ((${#drafts[@]} < 3)) || break
        sleep 0.1
    done
    early=$(find out -maxdepth 1 -type f)
    exec {lock}<&-
    for id in "${runs[@]}"; do wait "$id"; done
    [[ ${#drafts[@]} == 3 && -z $early ]]
    mdriver report out/results.json --report alone
    diff -r out alone
}
