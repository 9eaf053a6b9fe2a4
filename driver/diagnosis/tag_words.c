#include "driver/diagnosis/tag_words.h"

#include <inttypes.h>

#define SAY(...) arena_format(arena, __VA_ARGS__)

static struct fault_words stale_global(const struct pairing *pairing, const struct fault *fault,
                                       const char *function, struct arena *arena)
{
    const char *name = symbols_variable_at(pairing->subject->library, fault->address, arena).name;
    return (struct fault_words){
        .message = SAY("%s left %s pointing into the middle of the block at %s", function,
                       name ? name : "a global", address_words(fault, fault->block_address, arena)),
        .evidence = SAY("tags (their format is inferred): it points to %s, where a block began "
                        "before this call",
                        address_words(fault, fault->found, arena)),
        .cause = "The block that it pointed to was merged into another: move it to the start of "
                 "the merged block."};
}

struct fault_words tag_words(const struct pairing *pairing, const struct failure *failure,
                             struct arena *arena)
{
    const struct fault *fault = &failure->fault;
    const char *function = failure_function(pairing, failure);
    const char *place = address_words(fault, fault->block_address, arena);
    const char *live = fault->block == NO_OP
                           ? NULL
                           : SAY("live id %" PRId64, trace_id(pairing->trace, fault->block));
    const char *block = live ? live : SAY("the block at %s", place);
    const char *word = SAY("tags (their format is inferred): the word at %s",
                           address_words(fault, fault->address, arena));
    const char *tag = SAY("%s is 0x%" PRIx64, word, fault->found);
    const char *link = SAY("%s points to %s", word, address_words(fault, fault->found, arena));

    uint64_t size = live ? op_size(pairing->trace->ops[fault->block], pairing->trace->operands) : 0;
    if (fault->value == RULE_USED_FOOTER && fault->block == failure->op &&
        fault->address - fault->block_address < size)
        return (struct fault_words){
            SAY("%s returned %s with no room for its footer", function, block), TOO_SMALL_CAUSE,
            SAY("%s is inside the payload, and the header is 0x%" PRIx64, word, fault->expected)};

    switch (fault->value) {
    case RULE_GLOBAL:
        return stale_global(pairing, fault, function, arena);
    case RULE_LINK:
        return (struct fault_words){
            SAY("%s left a link in %s that leads to no free block", function, block),
            "A block that was merged away or handed out was not taken off the free list, or a link "
            "to it was not updated.",
            link};
    case RULE_BACK_LINK:
        return (struct fault_words){
            SAY("%s left a link in %s to a block that does not link back", function, block),
            "An insertion or a removal updated only one direction of the list, or a block was "
            "inserted while it was still on a list.",
            link};
    case RULE_PREVIOUS_BIT:
        return (struct fault_words){
            SAY("%s left %s with a header that says that the block before it is %s", function,
                block, fault->expected ? "free, but it is in use" : "in use, but it is free"),
            "When a block is handed out or freed, the bit for it in the next header has to change "
            "too.",
            tag};
    case RULE_FREE_FOOTER:
    case RULE_USED_FOOTER:
        return (struct fault_words){
            SAY("%s left %s with a footer that does not match its header", function, block),
            "After a merge or a split, one of the two tags got the wrong size, or was written at "
            "an address found from a size that had already changed.",
            SAY("%s, and the header is 0x%" PRIx64, tag, fault->expected)};
    default:
        break;
    }
    if (fault->value == RULE_HEADER && fault->block == failure->op)
        return (struct fault_words){
            SAY("%s returned %s with a header that does not suit it", function, block),
            "The block is smaller than the request and its header together, or is not marked as in "
            "use.",
            tag};
    if (fault->value == RULE_CHAIN && live)
        return (struct fault_words){
            SAY("%s left a free block at %s that covers %s, allocated on line %lu", function, place,
                live, trace_line(pairing->trace, fault->block)),
            "A merge took in a neighbour that is in use, or a merge or a split got a size wrong.",
            tag};
    return (struct fault_words){
        SAY("%s left %s with a header that cannot be right", function, block),
        "A merge or a split wrote a wrong size, or wrote a tag at the wrong address.", tag};
}
