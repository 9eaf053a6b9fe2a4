#include "driver/worker/payload.h"

#include <string.h>

/* The period is prime, so data that moved by a header's size or a power of two does not match. */
enum { PERIOD = 8191, CHECKED_HEAD = PAYLOAD_CHECKED_WHOLE, CHECKED_TAIL = 1 << 16 };

static unsigned char pattern[2 * PERIOD];
static const unsigned char zeros[PERIOD];

struct span {
    size_t from, to;
};

void payload_prepare(void)
{
    uint32_t state = 1;
    for (size_t i = 0; i < PERIOD; i++) {
        state = state * 1664525 + 1013904223;
        /* Never 0, 0xff or a small number: the bytes that a stray tag or link is mostly made of. */
        pattern[i] = pattern[i + PERIOD] = (unsigned char)(0x80 + (state >> 16) % 0x7f);
    }
}

uint16_t payload_phase(size_t op)
{
    return (uint16_t)(op * 67 % PERIOD);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t most(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t tail_start(const struct block *block)
{
    return block->size > CHECKED_HEAD + CHECKED_TAIL ? block->size - CHECKED_TAIL : CHECKED_HEAD;
}

/* The next checked bytes of [from, to), at most a period long; empty if there are none. */
static struct span next_span(const struct block *block, size_t from, size_t to)
{
    if (from < CHECKED_HEAD)
        to = least(to, CHECKED_HEAD);
    else
        from = most(from, tail_start(block));
    return (struct span){from, from < to ? least(to, from + PERIOD) : from};
}

static const unsigned char *pattern_at(const struct block *block, size_t offset)
{
    return pattern + (block->phase + offset) % PERIOD;
}

unsigned char payload_expected(const struct block *block, size_t offset)
{
    return *pattern_at(block, offset);
}

void payload_fill(const struct block *block, size_t from)
{
    /* A realloc moves the tail, also onto bytes that were not checked before. */
    from = most(least(from, tail_start(block)), block->slots * sizeof(void *));
    while (from < block->size) {
        struct span span = next_span(block, from, block->size);
        memcpy(block->start + span.from, pattern_at(block, span.from), span.to - span.from);
        from = span.to;
    }
}

static size_t first_difference(const struct block *block, size_t from, size_t to, bool from_zero)
{
    while (from < to) {
        struct span span = next_span(block, from, to);
        const unsigned char *expected = from_zero ? zeros : pattern_at(block, span.from);
        if (memcmp(block->start + span.from, expected, span.to - span.from) != 0) {
            while (block->start[span.from] == *expected++)
                span.from++;
            return span.from;
        }
        from = span.to;
    }
    return INTACT;
}

size_t payload_first_change(const struct block *block, size_t from, size_t to)
{
    return first_difference(block, most(from, block->slots * sizeof(void *)), to, false);
}

size_t payload_first_nonzero(const struct block *block, size_t to)
{
    return first_difference(block, 0, to, true);
}

uint32_t reference_digest(const struct block *block, size_t slot)
{
    uintptr_t target;
    memcpy(&target, block->start + slot * sizeof target, sizeof target);
    uint64_t mixed = (uint64_t)target * (2 * slot + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(mixed >> 32 ^ mixed);
}

bool references_intact(const struct block *block)
{
    uint32_t digest = 0;
    for (size_t slot = 0; slot < block->slots; slot++)
        digest ^= reference_digest(block, slot);
    return digest == block->references;
}
