#!/usr/bin/env bash
# Fails if an include runs against the flow of data that docs/architecture.md draws.
set -euo pipefail
cd "$(dirname "$0")/.."
status=0

# allow FOLDER PATH...: its files may include its own, and those that start with one of the paths.
allow() {
    local folder=$1 allowed
    allowed=$(IFS='|' && echo "$*")
    if grep -rnE '#include "(\.\./)*(driver|reports|allocators|memlib|adapter|tests)/' "$folder" |
        grep -vE "#include \"(\\.\\./)*($allowed)"; then
        echo "$folder may include only: $*" >&2
        status=1
    fi
}

# only_in PATTERN FILE
only_in() {
    if grep -rlE "$1" --include='*.[ch]' driver reports | grep -vx "$2"; then
        echo "only $2 may have $1" >&2
        status=1
    fi
}

base=driver/base
protocol=driver/worker/protocol.h
allow memlib
allow allocators
allow peers allocators/mm.h allocators/collector.h
allow adapter memlib driver/worker/adapter.h
allow $base
allow driver/trace $base
allow driver/generate $base driver/trace
allow driver/convert $base driver/trace
allow driver/record $base driver/trace driver/convert driver/worker/a{dapter,llocator}.h
allow driver/worker $base/{amounts,clock}.h driver/trace/op.h allocators/collector.h
allow driver/result $base driver/trace/{summary,weight}.h
allow driver/subject $base adapter driver/worker/adapter.h
allow driver/session $base $protocol driver/{trace,subject}
allow driver/anatomy $base $protocol driver/{trace,result}
allow driver/diagnosis $base $protocol driver/{trace,subject,session,result}
allow driver/bench $base $protocol driver/{trace,subject,session,anatomy,diagnosis,result}
allow reports $base driver/result
allow driver/grade $base driver/{subject,session,bench,result} reports
only_in '<yaml\.h>' $base/document.c
only_in '[{]"gnuplot"' reports/gnuplot.c
exit $status
