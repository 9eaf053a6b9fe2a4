#include "reports/explain.h"

#include <math.h>

#include "reports/format.h"
#include "reports/grid.h"
#include "reports/heap_sketch.h"

enum { BAR_WIDTH = 20, LEAST_WIDTH_FOR_BARS = 80, WIDEST_PROSE = 100 };

struct page {
    FILE *out;
    struct arena arena;
    int width;
    bool colour;
};

static void print_heading(struct page *page, const char *text)
{
    fputc('\n', page->out);
    print_toned(page->out, text, TONE_STRONG, page->colour);
    fputc('\n', page->out);
}

static void print_prose(struct page *page, const char *lead, const char *text)
{
    print_wrapped(page->out, lead, text, page->width < WIDEST_PROSE ? page->width : WIDEST_PROSE);
}

/*
 * In tenths of a percent, summing to exactly 1000. The payload is rounded as utilization is
 * everywhere else, and the others by their largest remainders.
 */
static void round_shares(const struct anatomy *anatomy, int tenths[HEAP_PARTS])
{
    double remainders[HEAP_PARTS];
    int left = 1000;
    for (int part = 0; part < HEAP_PARTS; part++) {
        double exact = 1000 * ((double)anatomy->parts[part] / (double)anatomy_heap(anatomy));
        tenths[part] = (int)(part == PART_PAYLOAD ? rint(exact) : exact);
        remainders[part] = exact - tenths[part];
        left -= tenths[part];
    }
    for (; left > 0; left--) {
        int largest = PART_PADDING;
        for (int part = largest + 1; part < HEAP_PARTS; part++)
            if (remainders[part] > remainders[largest])
                largest = part;
        tenths[largest]++;
        remainders[largest]--;
    }
}

static void print_parts(struct page *page, const struct anatomy *anatomy, size_t alignment)
{
    const char *meanings[HEAP_PARTS] = {
        "what was asked for",
        arena_format(&page->arena, "rounding up to %zu bytes", alignment),
        arena_format(&page->arena, "tags: about %s a block",
                     size_text(anatomy->overhead_per_block).text),
        "free, or used later",
        "never used",
    };
    int tenths[HEAP_PARTS];
    round_shares(anatomy, tenths);
    print_heading(page, arena_format(&page->arena, "The heap of %s at the peak payload (line %lu)",
                                     size_text(anatomy_heap(anatomy)).text, anatomy->peak_line));
    for (int part = 0; part < HEAP_PARTS; part++) {
        bool inferred = part == PART_OVERHEAD || part == PART_HOLES;
        fprintf(page->out, "  %-8s %c %10s %5.1f%%  ", heap_part_name((enum heap_part)part),
                inferred ? '*' : ' ', size_text(anatomy->parts[part]).text, tenths[part] / 10.0);
        if (page->width >= LEAST_WIDTH_FOR_BARS) {
            for (int i = 0; i < BAR_WIDTH; i++)
                fputs(tenths[part] * BAR_WIDTH >= 1000 * i + 500 ? "█" : " ", page->out);
            fputs("  ", page->out);
        }
        fprintf(page->out, "%s\n", meanings[part]);
    }
    print_prose(page, "  * ",
                "Inferred from how closely the allocator packs its blocks; the sum of the two is "
                "measured. Tags that fit in the padding count as padding.");
}

static void print_growths(struct page *page, const struct anatomy *anatomy)
{
    print_heading(page, "The ops that grew the heap most");
    if (anatomy->growth_count == 0) {
        fputs("  None: the heap had its final size from the start.\n", page->out);
        return;
    }
    fprintf(page->out, "  %8s %10s %10s %13s\n", "line", "request", "grew by", "largest hole");
    for (size_t i = 0; i < anatomy->growth_count; i++) {
        const struct growth *growth = &anatomy->growths[i];
        fprintf(page->out, "  %8lu %10s %10s %13s", growth->line, size_text(growth->request).text,
                size_text(growth->grew_by).text, size_text(growth->largest_hole).text);
        print_toned(page->out, growth->hole_would_fit ? "  would fit" : "", TONE_BAD, page->colour);
        fputc('\n', page->out);
    }
    print_prose(
        page, "  ",
        arena_format(
            &page->arena, "The heap grew at %s op%s. A hole would have fitted at %s of them.",
            format_count(anatomy->total_growths).text, plural(anatomy->total_growths),
            anatomy->needless_growths ? format_count(anatomy->needless_growths).text : "none"));
}

static void print_advice(struct page *page, const struct anatomy *anatomy, double utilization)
{
    print_heading(page, "What would gain the most");
    if (anatomy->advice_count == 0)
        fputs("  No change was found that would add a point of utilization.\n", page->out);
    for (size_t i = 0; i < anatomy->advice_count; i++) {
        const struct advice *advice = &anatomy->advice[i];
        print_prose(page, arena_format(&page->arena, "  %zu. ", i + 1),
                    arena_adopt(&page->arena, text_printable(advice->text)));
        fprintf(page->out, "     Gain: up to about %.0f point%s, for %.0f%% utilization.\n",
                100 * advice->gain, plural((size_t)lrint(100 * advice->gain)),
                100 * (utilization + advice->gain));
    }
}

void report_explanation(FILE *out, const struct allocator_result *allocator,
                        const struct trace_result *trace, int width, bool colour)
{
    struct page page = {.out = out, .width = width, .colour = colour};
    const struct anatomy *anatomy = trace->anatomy;
    char *title = arena_format(&page.arena, "%s on %s", allocator->name, trace->name);
    print_toned(out, arena_adopt(&page.arena, text_printable(title)), TONE_STRONG, colour);
    fputc('\n', out);
    if (anatomy->parts[PART_PAYLOAD] == 0) {
        fputs("The trace allocates no bytes, so there is nothing to explain.\n", out);
    } else {
        print_prose(
            &page, "",
            arena_format(&page.arena, "Utilization is %s. The ceiling at %zu-byte alignment is %s.",
                         format_number(AS_SHARE, trace->utilization).text, allocator->alignment,
                         format_number(AS_SHARE, trace->ceiling).text));
        print_parts(&page, anatomy, allocator->alignment);
        print_heading(&page, "Heap and payload over time");
        sketch_timeline(out, anatomy, width);
        print_heading(&page, "Where the payload lies: address against time");
        sketch_map(out, anatomy, width);
        print_growths(&page, anatomy);
        print_advice(&page, anatomy, trace->utilization);
    }
    arena_release(&page.arena);
}
