#!/usr/bin/env bats
# With no checker, a diagnosis names the line at which the allocator's own checker sees damage.
# shellcheck disable=SC2154 # judge sets row
load common
load verdict

TEXTBOOK=conduct/textbook.c
SEGREGATED=WORD=8,LISTS=8,FOOTERLESS=1

# A seeded mix of allocations and frees, over 100 ids.
setup_file() {
    awk 'function next_below(n) { state = (state * 75 + 74) % 65537; return state % n }
         BEGIN {
             for (op = 0; op < 1500; op++) {
                 id = op < 100 ? op : next_below(100)
                 if (live[id]) print "f", id; else print "a", id, 1 + next_below(300)
                 live[id] = !live[id]
             }
         }' >"$BATS_FILE_TMPDIR/mix.rep"
}

# traced_back SETTINGS WORDS...: on the ops in start.rep, if there is one, and then the mix.
traced_back() {
    touch start.rep
    cat start.rep "$BATS_FILE_TMPDIR/mix.rep" >all.rep
    judge "$DATA/$TEXTBOOK:$1" all.rep -D
    contains "$row" "own checker"
    local line
    line=$(jq .error.line <<<"$row")
    judge "$DATA/$TEXTBOOK:$1" all.rep
    verdict "$(jq -r '.status | sub("^ok$"; "a failure")' <<<"$row")" "$line" "${@:2}"
}

@test "a merge that gets a footer wrong" {
    traced_back BUG=MERGE_OMITS_NEXT_SIZE "mm_free left" footer
    traced_back LISTS=1,BUG=MERGE_WRITES_MIDDLE_FOOTER "mm_free left" footer
    traced_back "$SEGREGATED,BUG=MERGE_FORGETS_FOOTER" "mm_free left" footer
}

@test "a merge that leaves a block on the free list" {
    traced_back LISTS=1,BUG=NEXT_STAYS_LISTED "left a link"
    traced_back LISTS=1,BUG=NEXT_STAYS_LISTED_IF_BOTH "mm_free left a link"
}

@test "a merge that leaves next fit's rover behind" {
    printf 'a 200 64\na 201 64\na 202 400\nf 201\nf 202\n' >start.rep
    traced_back ROVER=1,BUG=ROVER_NEVER_MOVED "mm_free left rover pointing into the middle"
}

@test "a wrong bit for the block before" {
    printf 'a 200 64\na 201 64\na 202 64\nf 201\na 203 64\nf 202\n' >start.rep
    traced_back "$SEGREGATED,BUG=EXACT_FIT_FORGETS_BIT" "is free, but it is in use"
}

@test "sound tags, and a stale global that is never used, are not blamed for another bug" {
    { cat "$BATS_FILE_TMPDIR/mix.rep" && echo "a 500 77777"; } >late.rep
    for style in ROVER=1 LISTS=1 "$SEGREGATED"; do
        judge "$DATA/$TEXTBOOK:$style,BUG=FAILS_LATE" late.rep
        verdict crashed 1501 "NULL dereference in mm_malloc"
        [[ $row != *earlier* ]]
    done
}

@test "a region that is carved as it is needed is not blamed for a short copy" {
    printf 'a 0 5000\na 1 100\na 2 100\nr 1 1000\n' >carve.rep
    judge "$DATA/conduct/slabs.c:COPIED=8" carve.rep
    verdict invalid 4 "lost the data of id 1 from byte 8"
    [[ $row != *earlier* ]]
}

@test "a block with no room for its header is blamed on the call that returned it" {
    printf 'a 0 5000\na 1 128\na 2 100\n' >tight.rep
    judge "$DATA/conduct/slabs.c:OVERHEAD=0" tight.rep
    verdict invalid 2 "returned live id 1 with a header that does not suit it"
}

@test "a footer that lies in its payload is blamed on the block's size" {
    printf 'a 0 40\na 1 40\na 2 42\na 3 40\nf 3\n' >tight.rep
    judge "$DATA/$TEXTBOOK:BUG=NO_ROOM_FOR_FOOTER" tight.rep
    contains "$row" "live id 2 with no room for its footer"
    contains "$row" "check the overhead"
}

@test "a realloc that shrinks a block and copies too much is told so" {
    printf 'a 0 400\na 1 8\na 2 100\nf 1\nr 0 8\nf 2\n' >shrink.rep
    cat "$DATA/$TEXTBOOK" - >long.c <<<'
void *mm_realloc(void *old, size_t size) { return memcpy(mm_malloc(size), old, 100); }'
    judge long.c shrink.rep
    verdict invalid 5 "copied more bytes" "on line 6: live id 2 was found changed"
}
