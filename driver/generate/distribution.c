#include "driver/generate/distribution.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"

enum {
    LOG_ONE = 1 << 16, /* logarithms and exponents are in fixed point */
    WEIGHT_BITS = 48,
    STEPS = 16, /* a power law is flat over 1/STEPS of a value */
};

struct parser {
    struct range allowed;
    struct distribution *distribution;
    struct arena *arena;
    struct error *error;
};

static void reserve(struct parser *p, size_t count)
{
    p->distribution->ranges = arena_allocate(p->arena, count, sizeof(struct range));
    p->distribution->totals = arena_allocate(p->arena, count, sizeof(uint64_t));
}

static void add_range(struct distribution *distribution, struct range range, uint64_t weight)
{
    size_t at = distribution->count++;
    distribution->ranges[at] = range;
    distribution->totals[at] = weight + (at ? distribution->totals[at - 1] : 0);
}

static bool parse_range(struct parser *p, const struct node *node, const char *text,
                        struct range *range)
{
    char *low = arena_format(p->arena, "%s", text), *dots = strstr(low, "..");
    const char *high = dots ? dots + 2 + strspn(dots + 2, " ") : low;
    if (dots)
        *dots = '\0';
    if (!text_to_size(low, &range->low) || !text_to_size(high, &range->high) ||
        range->low > range->high)
        return node_fail(node, p->error,
                         "expected a number, or a rising range such as 16..4K, found `%.80s`",
                         text);
    if (range->low < p->allowed.low || range->high > p->allowed.high)
        return node_fail(node, p->error, "`%.80s` must lie within %" PRIu64 "..%" PRIu64, text,
                         p->allowed.low, p->allowed.high);
    return true;
}

static bool parse_range_node(struct parser *p, const struct node *node, struct range *range)
{
    if (node->kind != NODE_SCALAR)
        return node_fail(node, p->error, "%s: expected a number, or a range such as 16..4K",
                         node->key);
    return parse_range(p, node, node->text, range);
}

static bool parse_uniform(struct parser *p, const struct node *node)
{
    struct range range = {0};
    if (!parse_range_node(p, node, &range))
        return false;
    reserve(p, 1);
    add_range(p->distribution, range, 1);
    return true;
}

static bool parse_histogram(struct parser *p, const struct node *node)
{
    if (node->kind != NODE_MAP || node->child_count == 0)
        return node_fail(node, p->error, "histogram: expected weights such as {16: 5, 17..64: 1}");
    reserve(p, node->child_count);
    for (size_t i = 0; i < node->child_count; i++) {
        const struct node *bin = &node->children[i];
        struct range range = {0};
        uint64_t weight = 0;
        if (!parse_range(p, bin, bin->key, &range) ||
            !node_integer(bin, 1, MAX_WEIGHT, &weight, p->error))
            return false;
        add_range(p->distribution, range, weight);
    }
    return true;
}

/* Each squaring of the mantissa yields one more bit. */
static int64_t log2_fixed(uint64_t x)
{
    int whole = 63 - __builtin_clzll(x);
    int64_t log = (int64_t)whole * LOG_ONE;
    uint64_t mantissa = x << (63 - whole);
    for (int64_t bit = LOG_ONE / 2; bit; bit /= 2) {
        uint128 square = (uint128)mantissa * mantissa;
        bool carried = square >> 127;
        log += carried ? bit : 0;
        mantissa = (uint64_t)(square >> (carried ? 64 : 63));
    }
    return log;
}

/* Good to 16 bits; 0 for a negative logarithm. */
static uint64_t exp2_fixed(int64_t log)
{
    if (log < 0)
        return 0;
    uint64_t top = UINT64_C(1) << log / LOG_ONE, x = top;
    for (uint64_t bit = top / 2; bit > top / LOG_ONE; bit /= 2)
        x |= log2_fixed(x | bit) <= log ? bit : 0;
    return x;
}

static struct range step_from(uint64_t low, struct range whole)
{
    uint64_t high = low + low / STEPS;
    return (struct range){low, high < whole.high ? high : whole.high};
}

/* The logarithm of: the step's width * (twice its middle) ^ -exponent. */
static int64_t log_weight(struct range step, int64_t exponent)
{
    return log2_fixed(step.high - step.low + 1) -
           exponent * log2_fixed(step.low + step.high) / LOG_ONE;
}

static bool parse_power_law(struct parser *p, const struct node *node, const struct node *power)
{
    struct range whole = {0};
    double given = 2;
    p->allowed.low = p->allowed.low ? p->allowed.low : 1;
    if (!parse_range_node(p, node, &whole) || !node_number(power, 0, 10, &given, p->error))
        return false;
    int64_t exponent = (int64_t)(given * LOG_ONE), heaviest = INT64_MIN; /* an exact product */

    size_t count = 0;
    for (uint64_t low = whole.low; low <= whole.high; low = step_from(low, whole).high + 1) {
        int64_t log = log_weight(step_from(low, whole), exponent);
        heaviest = log > heaviest ? log : heaviest;
        count++;
    }
    reserve(p, count);
    for (uint64_t low = whole.low; low <= whole.high; low = step_from(low, whole).high + 1) {
        struct range step = step_from(low, whole);
        int64_t log = log_weight(step, exponent) - heaviest + (int64_t)WEIGHT_BITS * LOG_ONE;
        add_range(p->distribution, step, exp2_fixed(log));
    }
    return true;
}

static bool parse_multiple(struct parser *p, const struct node *node)
{
    uint64_t *multiple = &p->distribution->multiple_of;
    return !node || (node_size(node, multiple, p->error) &&
                     ((*multiple >= 1 && *multiple <= 1 << 20) ||
                      node_fail(node, p->error, "multiple_of must lie within 1..1M")));
}

static bool parse_map(struct parser *p, const struct node *node)
{
    static const char *const keys[] = {"uniform",     "power_law", "exponent", "histogram",
                                       "multiple_of", "per_phase", NULL};
    const struct node *uniform = node_get(node, "uniform"), *law = node_get(node, "power_law"),
                      *bins = node_get(node, "histogram"), *power = node_get(node, "exponent");
    if (!node_expect_keys(node, keys, p->error) ||
        !parse_multiple(p, node_get(node, "multiple_of")) ||
        !node_flag(node_get(node, "per_phase"), &p->distribution->per_phase, p->error))
        return false;
    if (!!uniform + !!law + !!bins != 1)
        return node_fail(node, p->error, "%s: expected one of uniform, power_law and histogram",
                         node->key);
    if (power && !law)
        return node_fail(power, p->error, "only a power_law has an exponent");
    return uniform ? parse_uniform(p, uniform)
           : law   ? parse_power_law(p, law, power)
                   : parse_histogram(p, bins);
}

bool distribution_parse(const struct node *node, struct range allowed, uint64_t usual,
                        struct distribution *distribution, struct arena *arena, struct error *error)
{
    struct parser p = {allowed, distribution, arena, error};
    *distribution = (struct distribution){.multiple_of = 1};
    if (node)
        return node->kind == NODE_MAP ? parse_map(&p, node) : parse_uniform(&p, node);
    reserve(&p, 1);
    add_range(distribution, (struct range){usual, usual}, 1);
    return true;
}

uint64_t distribution_draw(const struct distribution *distribution, uint64_t *random)
{
    const struct range *range = distribution->ranges;
    size_t count = distribution->count;
    if (count > 1)
        range += weighted_index(distribution->totals, count,
                                random_below(random, distribution->totals[count - 1]));
    uint64_t value = range->low, unit = distribution->multiple_of;
    if (range->high > range->low)
        value += random_below(random, range->high - range->low + 1);
    return unit == 1 ? value : (value + unit - 1) / unit * unit;
}
