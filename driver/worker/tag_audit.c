#include "driver/worker/tag_audit.h"

#include "driver/worker/fault.h"

/* Smaller free blocks often do without a footer or a second link. */
enum { SMALLEST_FULL_BLOCK = 32, END_MARKER_ROOM = 16, LINKS = 2 };

struct walk {
    const struct tag_format *format;
    const struct ledger *ledger;
    const unsigned char *first, *end; /* the lowest payload so far, and the break */
    bool tested[TAG_RULES];
    struct fault broken[TAG_RULES];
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

static void test(struct walk *walk, enum tag_rule rule, bool holds, struct fault fault)
{
    walk->tested[rule] = true;
    if (!holds && !walk->broken[rule].kind) {
        fault.kind = FAULT_TAGS;
        fault.value = rule;
        walk->broken[rule] = fault;
    }
}

static bool header_suits(const struct walk *walk, const struct block *block)
{
    uint64_t header = header_of(walk, block->start), size = tag_size(walk->format, header);
    return (header & 1) && size >= block->size + walk->format->width &&
           size <= (size_t)(walk->end - block->start) + walk->format->width;
}

static void test_footer(struct walk *walk, enum tag_rule rule, const unsigned char *payload,
                        struct fault fault)
{
    uint64_t header = header_of(walk, payload), size = tag_size(walk->format, header);
    const unsigned char *footer = payload + size - 2 * walk->format->width;
    fault.address = (uintptr_t)footer;
    fault.found = read_tag(walk->format, footer);
    fault.expected = header;
    test(walk, rule, tag_size(walk->format, fault.found) == size && !((fault.found ^ header) & 1),
         fault);
}

static void test_live_blocks(struct walk *walk)
{
    for (size_t cell = 0; cell < walk->ledger->cell_count; cell++) {
        const struct block *block = &walk->ledger->blocks[cell];
        if (!block->live || !block->size)
            continue;
        struct fault fault = fault_in_block(FAULT_TAGS, block);
        fault.address = (uintptr_t)block->start - walk->format->width;
        fault.found = header_of(walk, block->start);
        bool suits = header_suits(walk, block);
        test(walk, RULE_HEADER, suits, fault);
        if (suits)
            test_footer(walk, RULE_USED_FOOTER, block->start, fault);
    }
}

/* Could `payload` start a free block? A block that was merged away fails on its footer. */
static bool looks_free(const struct walk *walk, const unsigned char *payload)
{
    uint64_t header = header_of(walk, payload), size = tag_size(walk->format, header);
    size_t width = walk->format->width;
    return !(header & 1) && size >= 2 * width && size <= (size_t)(walk->end - payload) + width &&
           (size < SMALLEST_FULL_BLOCK ||
            tag_size(walk->format, read_tag(walk->format, payload + size - 2 * width)) == size);
}

static void test_links(struct walk *walk, const unsigned char *payload, struct fault fault)
{
    for (size_t i = 0; i < LINKS; i++) {
        const unsigned char *target;
        memcpy(&target, payload + i * sizeof target, sizeof target);
        if ((uintptr_t)target < (uintptr_t)walk->first - walk->format->width ||
            (uintptr_t)target >= (uintptr_t)walk->end - END_MARKER_ROOM)
            continue;
        fault.address = (uintptr_t)(payload + i * sizeof target);
        fault.found = (uintptr_t)target;
        /* A link may name a block by its payload or by its header. */
        test(walk, RULE_LINK,
             (target >= walk->first && looks_free(walk, target)) ||
                 looks_free(walk, target + walk->format->width),
             fault);
    }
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
        uint64_t header = header_of(walk, payload), size = tag_size(walk->format, header);
        struct fault fault = {.block = NO_OP,
                              .block_address = (uintptr_t)payload,
                              .address = (uintptr_t)payload - width,
                              .found = header};
        bool sound = size >= 2 * width && size <= (size_t)(walk->end - payload) + width;
        if (sound && !(header & 1) && !ledger_is_free(ledger, payload, (size_t)size - width)) {
            const struct block *covered = ledger_find(ledger, (uintptr_t)payload, (size_t)size);
            fault.block = covered ? covered->op : NO_OP;
            sound = false;
        }
        test(walk, RULE_CHAIN, sound, fault);
        if (!sound)
            return;
        if (!(header & 1) && size >= SMALLEST_FULL_BLOCK) {
            test_footer(walk, RULE_FREE_FOOTER, payload, fault);
            test_links(walk, payload, fault);
        }
        payload += size;
    }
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

void tag_audit(struct tag_audit *audit, const struct ledger *ledger)
{
    if (ledger->highest == 0)
        return;
    const unsigned char *heap = (unsigned char *)rig_heap_start(ledger->rig);
    struct walk walk = {
        .ledger = ledger, .first = heap + ledger->lowest, .end = heap + rig_heap_size(ledger->rig)};
    if (!audit->guessed)
        audit->format = guess_format(&walk);
    audit->guessed = true;
    walk.format = audit->format;
    if (!walk.format || ledger->lowest < walk.format->width)
        return;

    test_live_blocks(&walk);
    test_chain(&walk);
    for (int rule = 0; rule < TAG_RULES; rule++) {
        if (walk.broken[rule].kind && audit->rules[rule] == RULE_KEPT)
            fault_raise(walk.broken[rule]);
        if (walk.tested[rule] && audit->rules[rule] == RULE_UNSEEN)
            audit->rules[rule] = walk.broken[rule].kind ? RULE_NOT_FOLLOWED : RULE_KEPT;
    }
}
