#include "driver/worker/tag_audit.h"

#include "driver/worker/fault.h"

/* Smaller free blocks often do without a footer. */
enum { SMALLEST_FULL_BLOCK = 32, END_MARKER_ROOM = 16 };
enum { USED = 1, PREVIOUS_USED = 2, THIRD_FLAG = 4 };

/* Static, because a confined worker can map no memory. Audits take turns with them. */
static struct chain chains[2];

struct walk {
    const struct tag_format *format;
    const struct ledger *ledger;
    const unsigned char *first, *end; /* the lowest payload so far, and the break */
    struct chain *chain;
    struct tag_audit *audit;
    bool tested[TAG_RULES][RULE_CASES];
    struct fault broken[TAG_RULES][RULE_CASES];
};

static uint64_t read_tag(const struct tag_format *format, const unsigned char *address)
{
    uint64_t tag = 0;
    memcpy(&tag, address, format->width);
    return tag;
}

static uint64_t tag_size(const struct tag_format *format, uint64_t tag)
{
    return format->unit == 1 ? tag & ~UINT64_C(7) : (tag & ~UINT64_C(1)) * format->unit;
}

static uint64_t header_of(const struct walk *walk, const unsigned char *payload)
{
    return read_tag(walk->format, payload - walk->format->width);
}

static size_t size_of(const struct walk *walk, const unsigned char *payload)
{
    return (size_t)tag_size(walk->format, header_of(walk, payload));
}

/* What a fault would say. A whole struct fault is too large to fill in for every block. */
struct witness {
    const unsigned char *payload, *word;
    uint64_t block, found, expected;
};

static void test(struct walk *walk, enum tag_rule rule, size_t rule_case, bool holds,
                 struct witness witness)
{
    walk->tested[rule][rule_case] = true;
    if (!holds && !walk->broken[rule][rule_case].kind)
        walk->broken[rule][rule_case] = (struct fault){.kind = FAULT_TAGS,
                                                       .value = rule,
                                                       .block = witness.block,
                                                       .block_address = (uintptr_t)witness.payload,
                                                       .address = (uintptr_t)witness.word,
                                                       .found = witness.found,
                                                       .expected = witness.expected};
}

static struct witness header_witness(const struct walk *walk, const unsigned char *payload,
                                     uint64_t block)
{
    return (struct witness){payload, payload - walk->format->width, block, header_of(walk, payload),
                            0};
}

static bool header_suits(const struct walk *walk, const struct block *block)
{
    uint64_t header = header_of(walk, block->start), size = tag_size(walk->format, header);
    return (header & USED) && size >= block->size + walk->format->width &&
           size <= (size_t)(walk->end - block->start) + walk->format->width;
}

static void test_footer(struct walk *walk, enum tag_rule rule, struct witness witness)
{
    uint64_t header = witness.expected = witness.found, size = tag_size(walk->format, header);
    witness.word = witness.payload + size - 2 * walk->format->width;
    witness.found = read_tag(walk->format, witness.word);
    test(walk, rule, size < SMALLEST_FULL_BLOCK ? (size_t)size / 8 : 0,
         tag_size(walk->format, witness.found) == size && !((witness.found ^ header) & USED),
         witness);
}

static void test_live_blocks(struct walk *walk)
{
    for (size_t cell = 0; cell < walk->ledger->cell_count; cell++) {
        const struct block *block = &walk->ledger->blocks[cell];
        if (!block->live || !block->size)
            continue;
        struct witness witness = header_witness(walk, block->start, block->op);
        bool suits = header_suits(walk, block);
        test(walk, RULE_HEADER, 0, suits, witness);
        if (suits)
            test_footer(walk, RULE_USED_FOOTER, witness);
    }
}

/* Could `payload` start a free block? A block that was merged away fails on its footer. */
static bool looks_free(const struct walk *walk, const unsigned char *payload)
{
    uint64_t header = header_of(walk, payload), size = tag_size(walk->format, header);
    size_t width = walk->format->width;
    return !(header & USED) && size >= 2 * width && size <= (size_t)(walk->end - payload) + width &&
           (size < SMALLEST_FULL_BLOCK ||
            tag_size(walk->format, read_tag(walk->format, payload + size - 2 * width)) == size);
}

static bool has_room_for_links(const struct walk *walk, const unsigned char *payload)
{
    return !(header_of(walk, payload) & USED) &&
           size_of(walk, payload) >= 2 * walk->format->width + LINKS * sizeof(void *);
}

static uintptr_t read_link(const unsigned char *payload, size_t link)
{
    uintptr_t pointer;
    memcpy(&pointer, payload + link * sizeof pointer, sizeof pointer);
    return pointer;
}

static bool holds_pointer_to(const struct walk *walk, const void *table, size_t size,
                             const unsigned char *payload)
{
    for (size_t i = 0; i < (size < FREE_STATIC_BYTES ? size : FREE_STATIC_BYTES) / sizeof table;
         i++)
        if (chain_names(walk->chain, read_link(table, i), (uintptr_t)payload))
            return true;
    return false;
}

/* Lists start from a global, or from a table below the first block. */
static bool heads_a_list(const struct walk *walk, const unsigned char *payload)
{
    const struct rig *rig = walk->ledger->rig;
    return holds_pointer_to(walk, rig->image.statics, rig->image.statics_size, payload) ||
           holds_pointer_to(walk, rig_heap_start(rig), walk->ledger->lowest, payload);
}

/* Many leave the backward link of a list's head stale, since they never follow it. */
static void test_link_rule(struct walk *walk, enum tag_rule rule, size_t link, bool holds,
                           struct witness witness)
{
    if (holds || !walk->audit->leads_back[link] || !heads_a_list(walk, witness.payload))
        test(walk, rule, link, holds, witness);
}

/* The free block that the link names, or NULL. */
static const unsigned char *follow(const struct walk *walk, const unsigned char *payload,
                                   size_t link)
{
    uintptr_t pointer = read_link(payload, link), found = chain_block_at(walk->chain, pointer);
    const unsigned char *target = (const unsigned char *)found;
    return chain_names(walk->chain, pointer, found) && !(header_of(walk, target) & USED) ? target
                                                                                         : NULL;
}

/* Neither junk nor a payload holds NULL, so a NULL shows that the word is a link. */
static void test_link(struct walk *walk, const unsigned char *payload, size_t link)
{
    const struct chain *chain = walk->chain;
    uintptr_t pointer = read_link(payload, link), found = chain_block_at(chain, pointer);
    struct witness witness = {payload, payload + link * sizeof pointer, NO_OP, pointer, 0};
    if (!pointer)
        test(walk, RULE_LINK, link, true, witness);
    if (!found || found == chain->payloads[chain->count - 1])
        return;

    const unsigned char *target = follow(walk, payload, link);
    test_link_rule(walk, RULE_LINK, link, target != NULL, witness);
    if (!target || !has_room_for_links(walk, target))
        return;
    size_t other = LINKS - 1 - link;
    bool mutual = chain_names(chain, read_link(target, other), (uintptr_t)payload);
    test_link_rule(walk, RULE_BACK_LINK, link, mutual, witness);
    bool *leads_back = walk->audit->leads_back;
    if (mutual && !leads_back[link] && !leads_back[other] && !follow(walk, payload, other))
        leads_back[other] = heads_a_list(walk, payload);
}

static void test_lists(struct walk *walk)
{
    for (size_t i = 0; i + 1 < walk->chain->count; i++) {
        const unsigned char *payload = (const unsigned char *)walk->chain->payloads[i];
        for (size_t link = 0; link < LINKS && has_room_for_links(walk, payload); link++)
            test_link(walk, payload, link);
    }
}

/*
 * With a third flag set, it is not clear which of the two tells of the block before. A clear bit
 * after a free block proves nothing, as an allocator without the bit has that too.
 */
static void test_previous_bit(struct walk *walk, const unsigned char *payload, bool previous_used)
{
    struct witness witness = header_witness(walk, payload, NO_OP);
    bool bit = witness.found & PREVIOUS_USED;
    witness.expected = previous_used;
    if (walk->format->unit == 1 && !(witness.found & THIRD_FLAG) && (bit || previous_used))
        test(walk, RULE_PREVIOUS_BIT, size_of(walk, payload) == 0, bit == previous_used, witness);
}

/* The smallest free blocks of some allocators keep a link where the header would be. */
static bool is_heap_address(const struct walk *walk, uint64_t word)
{
    return word >= (uintptr_t)rig_heap_start(walk->ledger->rig) && word <= (uintptr_t)walk->end;
}

/* Follows the headers from the lowest live block, or from the first block if none is live. */
static void test_chain(struct walk *walk)
{
    const struct ledger *ledger = walk->ledger;
    size_t width = walk->format->width;
    const struct block *lowest =
        ledger_find(ledger, (uintptr_t)walk->first, (size_t)(walk->end - walk->first));
    const unsigned char *payload = walk->first;
    if (lowest && !looks_free(walk, payload))
        payload = lowest->start;

    while (payload < walk->end - END_MARKER_ROOM) {
        struct witness witness = header_witness(walk, payload, NO_OP);
        uint64_t size = tag_size(walk->format, witness.found);
        bool used = witness.found & USED;
        bool sound = size >= 2 * width && size <= (size_t)(walk->end - payload) + width;
        if (sound && !used && !ledger_is_free(ledger, payload, (size_t)size - width)) {
            const struct block *covered = ledger_find(ledger, (uintptr_t)payload, (size_t)size);
            witness.block = covered ? covered->op : NO_OP;
            sound = false;
        }
        if (sound || !is_heap_address(walk, witness.found))
            test(walk, RULE_CHAIN, 0, sound, witness);
        if (!sound) {
            walk->chain->count = 0;
            return;
        }
        if (!used)
            test_footer(walk, RULE_FREE_FOOTER, witness);
        chain_add(walk->chain, payload);
        payload += size;
        if (payload <= walk->end)
            test_previous_bit(walk, payload, used);
    }
    chain_add(walk->chain, payload);
}

static const struct tag_format *guess_format(struct walk *walk)
{
    static const struct tag_format formats[] = {{8, 1}, {4, 1}, {4, 8}};
    const struct block *block = ledger_find(walk->ledger, (uintptr_t)walk->first, 1);
    for (size_t i = 0; block && i < sizeof formats / sizeof *formats; i++) {
        walk->format = &formats[i];
        if (walk->ledger->lowest >= formats[i].width && header_suits(walk, block))
            return walk->format;
    }
    return NULL;
}

/*
 * A rule that held only briefly, and that the allocator then long did without, was never its own.
 * No design has use for tags that contradict each other or a live payload, though.
 */
static bool is_credible(const struct walk *walk, const struct fault *broken)
{
    enum { OPS_ANY_DAMAGE_MAY_HIDE = 64, OPS_PER_OP_KEPT = 16 };
    uint64_t kept = walk->ledger->rig->report->op;
    return broken->value == RULE_FREE_FOOTER || broken->value == RULE_USED_FOOTER ||
           (broken->value == RULE_CHAIN && broken->block != NO_OP) ||
           walk->audit->failing_op <= kept * OPS_PER_OP_KEPT + OPS_ANY_DAMAGE_MAY_HIDE;
}

static void judge(struct tag_audit *audit, const struct walk *walk)
{
    for (size_t rule = 0; rule < TAG_RULES; rule++)
        for (size_t i = 0; i < RULE_CASES; i++) {
            const struct fault *broken = &walk->broken[rule][i];
            if (broken->kind && audit->rules[rule][i] == RULE_KEPT && is_credible(walk, broken))
                fault_raise(*broken);
            if (broken->kind)
                audit->rules[rule][i] = RULE_NOT_FOLLOWED;
            else if (walk->tested[rule][i] && audit->rules[rule][i] == RULE_UNSEEN)
                audit->rules[rule][i] = RULE_KEPT;
        }
}

void tag_audit(struct tag_audit *audit, const struct ledger *ledger)
{
    if (ledger->highest == 0)
        return;
    const unsigned char *heap = (unsigned char *)rig_heap_start(ledger->rig);
    struct walk walk = {.audit = audit,
                        .ledger = ledger,
                        .first = heap + ledger->lowest,
                        .end = heap + rig_heap_size(ledger->rig)};
    if (!audit->guessed)
        audit->format = guess_format(&walk);
    audit->guessed = true;
    walk.format = audit->format;
    if (!walk.format || ledger->lowest < walk.format->width)
        return;

    audit->chain_before = audit->chain;
    audit->chain = walk.chain = &chains[audit->chain == chains];
    walk.chain->count = 0;
    walk.chain->header_width = walk.format->width;
    test_live_blocks(&walk);
    if (audit->rules[RULE_CHAIN][0] != RULE_NOT_FOLLOWED)
        test_chain(&walk);
    test_lists(&walk);
    audit->blocks_visited += ledger->cell_count + walk.chain->count;
    judge(audit, &walk);
}
