# Shared by the tests of users' sources.

# handout FAMILY: puts that folder's files here.
handout() {
    cp "$DATA/dropin/$1"/* "$DATA/dropin/bump.h" "$DATA/dropin/two.rep" .
}

# runs ALLOCATOR [OPTION...]: it is valid on two.rep, with the heap that bump.h should take.
runs() {
    judge "$1" "$DATA/dropin/two.rep" "${@:2}"
    cat result.json
    verdict ok null
    holds '.traces[0] | .peak_payload == 80 and .peak_heap == 144'
}
